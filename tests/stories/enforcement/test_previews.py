"""A paper is read before it is signed, and prints only what was written for it."""

import io

import pytest

from service.enforcement.cases.lookup import case_or_404
from service.enforcement.cases.papers import PAPERS, paper_for, papers_of
from tests.service.enforcement.test_cases_api import Docket
from tests.stories.enforcement.test_case_papers import text_of
from tests.stories.enforcement.test_cases import CASE, commissioner, count
from tests.support.town import assert_says, on_both_databases

ORDER = {"kind": "monitoring", "requirements": "Test the <b>outfall</b>"}
PRIVATE = "Robin Nextdoor complained"


@pytest.fixture
def case(town):
    town.set_time("2027-10-18 10:00")
    return Docket(town, description=PRIVATE)


@pytest.fixture
def desk(town, case):
    return commissioner(town)


def kept_words(town):
    with town.installation.reading() as tx:
        return [str(each.frozen.calls) for each in papers_of(tx, case_or_404(tx, "C-2027-0001"))]


def test_an_order_is_shown_first_and_is_not_signed_if_it_has_changed_since(town, desk):
    desk.open(f"{CASE}/enter/order_issued")
    assert "Sign and issue" not in desk.text
    desk.submit("Read it before signing", **ORDER)
    assert_says(desk.section("#preview"), "Test the <b>outfall</b>", "12 Main St", "Ada Vane")
    assert count(town, "events") == 0

    town.staff(f"{CASE}/correct").submit("Save", location="9 Elm St")
    assert "no longer as you read it" in desk.submit("Sign and issue", 422).text
    assert "9 Elm St" in desk.section("#preview")
    desk.submit("Sign and issue", 422, requirements="Test it weekly")
    assert count(town, "events") == 0

    desk.submit("Sign and issue").post_again()
    (kept,) = kept_words(town)
    assert_says(kept, "9 Elm St", "Test it weekly")


def test_the_draft_of_a_ticket_says_where_to_appear_and_that_it_is_not_signed(town, case, desk):
    case.enter("violation_observed", "10-15")
    desk.open(f"{CASE}/enter/ticket_issued").submit("Read it", 422, appear_at="")
    assert "Fill in “Where to appear”" in desk.text
    desk.open(f"{CASE}/enter/ticket_issued").submit("Read it").submit("Open it as a PDF")
    words = text_of(desk.response.data)
    assert "Where to appear The clerk's office, Gloucester District Court, 197 Main" in words
    assert words.count("NOT SIGNED") == 3
    assert count(town, "events") == 1


@on_both_databases
def test_reading_a_suspension_opens_no_case_and_tells_nobody(town):
    desk = commissioner(town).follow("Emergency suspension")
    desk.submit("Read it", risk="Solvent", location="3 Dock Sq", violator_name="Gull Auto")
    assert_says(desk.section("#preview"), "Case C-2027-0001", "Solvent", "Gull Auto")
    assert (count(town, "cases"), count(town, "parties")) == (0, 0)
    town.dpw.expect_nothing()
    Docket(town)
    assert "Case C-2027-0002" in desk.submit("Sign and suspend", 422).section("#preview")
    assert "Access suspended" in desk.submit("Sign and suspend").section("#state")
    assert count(town, "cases") == 2


def test_no_description_note_or_inspection_reaches_another_paper(town, case):
    wetlands = Docket(town, violation="wetland_altered", description=PRIVATE)
    visit = {"inspector": "Lee", "ground": "no_entry", "findings": f"Visit: {PRIVATE}"}
    fine = {"days": ["2027-05-03"], "provisions": [{"of": "bylaw", "cited": "9A"}], "amount": "50"}
    steps = {
        "violation_observed": {"through": "2027-05-04"},
        "inspected": visit,
        "access_suspended": {"risk": "Solvent"},
        "suspension_lifted": {},
        "violation_notice_issued": {"findings": "Suds"},
        "order_issued": ORDER | {"deadline": "2027-06-01"},
        "order_extended": {"deadline": "2027-07-01"},
        "ticket_issued": {"days": ["2027-05-03"]},
        "criminal_referral": {},
        "town_work_completed": {"amount": "900"},
        "cost_notice_sent": {},
        "cost_notice_received": {"proof": PRIVATE},
        "lien_certified": {},
        "lien_released": {},
        "referred": {"to": "counsel"},
    }
    for name, fields in steps.items():
        on = "05-03" if name == "violation_observed" else "10-18" if "lien" in name else "05-04"
        case.enter(name, on, note=PRIVATE, **fields)
    wetlands.enter("inspected", "05-03", **visit)
    wetlands.enter("fine_imposed", "05-04", note=PRIVATE, **fine)
    drawn = {}
    with town.installation.reading() as tx:
        for file in (case_or_404(tx, f"C-2027-000{n}") for n in (1, 2)):
            for each in papers_of(tx, file):
                words = str(paper_for(tx, file, each.item.entry).calls)
                drawn[type(each.item.entry.event)] = words
    assert drawn.keys() == PAPERS.keys()
    leaks = {kind.name(): words.count(PRIVATE) for kind, words in drawn.items() if PRIVATE in words}
    assert leaks == {"inspected": 1}, "Only its own report prints an inspection's findings."
    assert not any(PRIVATE in text for (text,) in town.rows("SELECT text FROM messages"))


def test_going_back_never_says_entered_of_what_was_not(town, case):
    desk = town.staff(f"{CASE}/enter/note").submit("Enter it", note="Called them")
    url, posted = desk.posted
    desk.posted = url, posted | {"papers": (io.BytesIO(b"%PDF-1"), "letter.pdf")}
    assert "without these files" in desk.post_again(422).text

    late = town.staff(f"{CASE}/events/1/void")
    case.void(1)
    assert "Yours was not saved" in late.submit("Void it", 422, reason="Another reason").text
    desk.posted = url, posted
    assert "Entered as event 2" in desk.post_again().post_again().text
    assert count(town, "events") == 2
