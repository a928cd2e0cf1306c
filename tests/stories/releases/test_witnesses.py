"""Who is shown a reporter: not the person accused, a wrong number, or staff who need not know."""

import io
import re

import pytest
from PIL import Image
from pypdf import PdfReader

from service.releases.search import index
from service.toolkit.web.access import Role
from service.town.accounts.actions import create_token
from service.town.facilities.changes import add_facility
from tests.support.town import assert_says, link_in, on_both_databases
from tests.support.ways import words_on_every_page

PAGE = "/staff/releases/R-2027-0001"
WORDS = "20 gallons of diesel in the drain. I'm Maria, I live next door at 7 Elm St"
HER = {"reporter_name": "Maria Silva", "reporter_email": "ms@example.org"}
PIN = "42.65123,-70.62456,10"
WHO = r"Maria|Silva|ms@example|555\W?0177|42\.651|70\.624"
WITNESS = rf"{WHO}|next door|7 Elm|my porch"


def words_in(browser):
    pages = PdfReader(io.BytesIO(browser.response.data)).pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())


def photo(color):
    Image.new("RGB", (16, 16), color).save(file := io.BytesIO(), "JPEG")
    return io.BytesIO(file.getvalue()), "a.jpg"


def pages_of(town, link):
    paths = ("", "/details", "/confirm", "/prevention", "/call-back")
    pages = [town.browser().open(link + path).response.text for path in paths]
    return " ".join((*pages, words_in(town.browser().open(f"{link}/record.pdf"))))


@pytest.mark.slow
def test_the_person_accused_gets_nothing_that_the_witness_wrote_or_sent(town):
    maria = town.fill_in_form(WORDS, **HER, pin=PIN, photos=[photo("red")])
    hers = maria.open(maria.url).page.select_one(".photos img")["src"].rpartition("/")[2]
    maria.follow("Add or correct").submit("Save", text="I can see it from my porch")
    maria.follow("Confirm in writing").submit(
        "Sign", signed_by="M. Silva", actions_taken="my porch", prevention="my porch"
    )
    signed = maria.open(maria.url).page.select_one("a:-soup-contains('.pdf')")["href"]
    sam = town.stranger("0160")
    town.staff(PAGE).submit("Name them", name="Harbor Fuel", phone=sam.phone)
    status = sam.text("STATUS")
    party = town.browser().open(link := link_in(status))

    assert_says(party.text, "diesel", "20 gal", "Someone else reported this")
    party.client.post(f"{link}/details", data={"reporter_responsible": "yes"})
    texts = [text for body in ("CONFIRM", "Swept", "SKIP") for text in sam.text_for_replies(body)]
    assert not re.search(WITNESS, f"{pages_of(town, link)} {status} {texts}")
    assert not party.page.select(".photos img")
    for file_id in (hers, signed.rpartition("/")[2]):
        town.browser().open(f"{link}/files/{file_id}", 404)

    own = {"text": "It was a hose", "location": "The pump", "photos": [photo("blue")]}
    party.follow("Add or correct").submit("Save", **own)
    party.open(f"{link}/confirm")
    party.submit("Sign", signed_by="Sam Roe", description="A hose split", actions_taken="Swept")
    assert_says(party.open(link).text, "It was a hose", "The pump", "Signed by Sam Roe")
    assert len(party.page.select(".photos img")) == 1
    paper = words_in(party.follow("confirmation-2.pdf"))
    assert_says(paper, "Amended", "A hose split", "The pump")
    assert not re.search(WITNESS, paper + pages_of(town, link))


@pytest.mark.slow
@pytest.mark.parametrize("address", ["7 Elm Street", "9 Wharf Rd"])
def test_a_chasing_letter_gives_the_place_only_if_it_is_the_partys_own(town, address):
    town.fill_in_form(WORDS, **HER, location="7 Elm St", reporter_responsible="no")
    staff = town.staff(PAGE).submit("Name them", name="Harbor Fuel", address=address)
    letter = words_in(staff.submit("Print a chasing letter"))
    seen = letter + pages_of(town, link_in(letter))
    assert ("7 Elm" in seen) == ("Elm" in address)
    assert not re.search(f"{WHO}|next door", seen)


@pytest.mark.slow
@on_both_databases
def test_a_wrong_number_never_learns_who_reported_whatever_it_presses(town):
    wrong = town.stranger("0159")
    words = "20 gallons of diesel in the drain. Call Maria on 978-555-0177"
    maria = town.fill_in_form(words, **HER, reporter_phone=wrong.phone, pin=PIN)
    maria.follow("Confirm in writing")
    maria.submit("Sign", signed_by="Maria Silva", actions_taken="Maria Silva swept")
    page = town.browser().open(link := link_in(wrong.texts()[0].body)).submit("Yes, it was me")

    assert_says(page.text, "diesel in the drain", "Signed by the reporter")
    paper = words_in(page.follow("confirmation.pdf"))
    texts = [
        text for body in ("STATUS", "CONFIRM", "SKIP") for text in wrong.text_for_replies(body)
    ]
    assert "swept" in paper and "swept" in str(texts)
    assert not re.search(WHO, f"{pages_of(town, link)} {paper} {texts}")
    assert_says(maria.open(maria.url).text, "Maria Silva", "ms@example.org", "Open the map")


def test_the_reporter_confirms_on_another_device_and_signs_her_true_words(town):
    town.fill_in_form(WORDS, **HER, reporter_phone=town.reporter.phone, pin=PIN)
    page = town.browser().open(link := link_in(town.reporter.texts()[0].body))
    assert "Who has been told" in page.text
    page.follow("Confirm in writing").submit("Sign", signed_by="Maria Silva", actions_taken="Swept")

    assert town.obligation("confirmation")["state"] == "met"
    assert town.rows("SELECT description FROM confirmations") == [(WORDS,)]
    assert "Signed by Maria Silva" in page.text
    assert "Signed by Maria Silva" in words_in(page.open(f"{link}/record.pdf"))


def test_a_mistyped_address_is_not_shown_to_the_holder_of_the_other(town):
    wrong = town.stranger("0159")
    town.fill_in_form(reporter_phone=wrong.phone, reporter_email="ms@example")
    link = link_in(wrong.texts()[0].body)
    assert "Put it right" in town.browser().open(link).text
    assert not re.search(WHO, pages_of(town, link))


@pytest.mark.slow
@on_both_databases
@pytest.mark.parametrize("role", [Role.VIEWER, Role.CONSERVATION, Role.RESPONDER])
def test_only_the_desk_and_responders_learn_who_complained(town, role):
    maria = town.stranger("0177")
    her = {"name": "Maria Silva", "phone": maria.phone, "email": "ms@example.org"}
    form = town.browser().open("/complain")
    form.submit("Send", description="Diesel is going in the drain", wants_texts="yes", **her)
    town.receipt(maria.texts()[0], "undelivered", 30003)
    maria.text("R-2027-0001 can you call me?")
    town.staff(f"{PAGE}/correct").submit("Save", reporter_name="Maria Sylva", reason="Misspelt")
    with town.installation.writing() as tx:
        index.catch_up(tx)
        token = {"Authorization": f"Bearer {create_token(tx, role, role, 'a test')}"}
    staff, may_know = town.staff(PAGE, role), role is Role.RESPONDER

    assert "555-0177" in town.fire.texts()[0].body
    paths = (PAGE, "/staff/exports/releases.csv", "/staff")
    shown = [staff.open(path).response.text for path in paths]
    shown[0] += words_on_every_page(staff.open(PAGE))
    shown += [
        str(town.api("GET", p, headers=token)) for p in ("/releases", "/releases/R-2027-0001")
    ]
    found = [bool(re.search(WHO, each)) for each in shown]
    assert found[:2] + found[3:] == [may_know] * 4 and found[2] <= may_know
    for words, count in (("maria", may_know), ("555-0177", may_know), ("diesel", 1)):
        assert len(town.api("GET", f"/releases?q={words}", headers=token)) == count


@pytest.mark.slow
def test_conservation_gets_no_evidence_pack_that_names_a_complainant(town):
    for words in ("Diesel is going in the drain", "Leaves were raked in the drain last fall"):
        town.browser().open("/complain").submit("Send", description=words, name="Maria Silva")
    town.report()
    staff = town.staff(f"{PAGE[:-1]}2", Role.CONSERVATION)
    token = {"csrf_token": staff.page.select_one("[name=csrf_token]")["value"]}
    for reference, status in {"R-2027-0001": 403, "Q-2027-0002": 403, "R-2027-0002": 200}.items():
        with staff.client.post(f"/staff/records/{reference}/evidence", data=token) as response:
            assert response.status_code == status
    assert "names someone who complained" in staff.open(PAGE).follow("Copies").text
    assert not re.search(WHO, words_in(staff.submit("public-records copy")))


@pytest.mark.slow
def test_a_letter_to_a_facility_does_not_name_its_witness_nor_after_a_renaming(town):
    with town.installation.writing() as tx:
        add_facility(tx, "a test", name="Harbor Fuel", type=None, address="9 Wharf Rd")
    town.fill_in_form(WORDS, **HER, facility_name="Harbor Fuel")
    letter = words_in(town.staff(PAGE).submit("Print a chasing letter", letter_address="PO Box 7"))
    link = link_in(letter)
    town.browser().open(f"{link}/details").submit("Save", facility_name="Another firm")
    assert "Harbor Fuel PO Box 7" in letter
    assert not re.search(WITNESS, letter + pages_of(town, link))
