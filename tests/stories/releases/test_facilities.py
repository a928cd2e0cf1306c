"""The register, as DPW, a reporter at a poster and an operator meet it. All names are invented."""

import io
import re
import zipfile
from dataclasses import replace

import pytest
import sqlalchemy as sa
from pypdf import PdfReader

from service.releases import facility_matching
from service.toolkit.web.access import Role
from service.town.facilities import changes
from tests.support.town import DIESEL, MUD, assert_says, link_in, on_both_databases
from workflows.town.profile import FacilityType

pytestmark = pytest.mark.slow

FIRST = "/staff/releases/R-2027-0001"


def register(town, name="Harbor Fuel", address="7 Dock Sq", type="commercial", operator=None):
    with town.installation.writing() as tx:
        kind = FacilityType(type) if type else None
        facility = changes.add_facility(tx, "a test", name=name, type=kind, address=address)
        if operator:
            changes.add_person(
                tx, facility, "a test", name="Sam Roe", phone=operator.phone, email=operator.email
            )
    return f"/staff/facilities/{facility.id}"


def matched(town):
    query = "SELECT name FROM releases r LEFT JOIN facilities f ON f.id = facility_id ORDER BY r.id"
    return [name for (name,) in town.rows(query)]


def words_of(pdf):
    return " ".join(" ".join(p.extract_text() for p in PdfReader(io.BytesIO(pdf)).pages).split())


def ask_for_link(town, email):
    return town.browser().open("/report").follow("records").submit("E-mail me", email=email)


@on_both_databases
def test_staff_keep_the_register_and_every_change_is_journalled(town):
    desk = town.staff("/staff/facilities").follow("Add a facility")
    desk.submit("Save", name="Harbor <b>Fuel</b>", type="commercial", address="7 Dock Square")
    page = desk.url
    assert "already in the register" in desk.post_again(422).text
    desk.open(page).follow("Add a person").submit("Save", 422, name="Sam Roe", phone="12")
    desk.submit("Save", phone="(978) 555-0160").post_again()
    assert len(desk.page.select("#people li")) == 1
    desk.follow("Edit or remove").submit("Save", email="Sam@Example.org")

    town.report(facility={"name": "harbor <b>fuel</b>, inc."})
    assert town.release()["retain_until"] == "2030-03-02"
    desk.follow("Edit the facility").submit("Save", type="municipal")
    assert town.release()["retain_until"] is None
    assert_says(desk.section("#journal"), "<b>Fuel</b>", "Sam Roe", "“commercial” to “municipal”")

    for query, found in {"q=dock+sq": 1, "q=555-0160": 1, "q=%25": 0, "type=unknown": 0}.items():
        assert len(desk.open(f"/staff/facilities?{query}").page.select("#facilities li")) == found
    desk.open(page).submit("Retire")
    town.report(location="7 Dock Sq")
    assert matched(town)[1] is None
    assert "Harbor" not in desk.open("/staff/facilities").text
    assert "Harbor" in desk.open("/staff/facilities?status=retired").text
    assert not town.staff(page, Role.VIEWER).page.select("main form[method=post]")


def test_the_list_is_paged_and_keeps_its_search(town):
    for number in range(27):
        register(town, f"Shop {number:02}", "")
    register(town, "Yard")
    desk = town.staff("/staff/facilities?q=shop").follow("Next page")
    assert re.findall(r"Shop \d+|Yard", desk.text) == ["Shop 25", "Shop 26"]


@on_both_databases
def test_history_counts_a_spill_once_and_keeps_required_apart_from_requested(town):
    page = register(town)
    for _ in range(3):
        town.report(MUD, facility={"name": "Harbor Fuel"})
    desk = town.staff("/staff").follow("Log a call")
    desk.submit("Log", description=MUD, facility_name="Harbor Fuel", via="phone")
    desk.open(FIRST).submit("Link them", other="R-2027-0002")
    with town.installation.writing() as tx:
        tx.session.execute(
            sa.text(
                "UPDATE releases SET no_release_at = received_at "
                "WHERE id = (SELECT id FROM records WHERE reference = 'R-2027-0003')"
            )
        )
    town.set_time("2027-03-09 10:00")
    signed = {"signed_by": "Sam Roe", "actions_taken": "Swept"}
    town.api("POST", "/releases/R-2027-0002/confirmation", signed)

    desk = town.staff(page)
    assert desk.section("#tally").startswith("2 releases")
    assert_says(desk.section("#lateness"), "On time 0 0", "Late 0 1", "Missing 1 0")
    assert_says(desk.follow("Facilities").text, "1 missing (required)", "1 late (requested)")


def test_a_report_is_matched_on_clear_evidence_and_tells_a_stranger_nothing(town):
    sam = town.stranger("0160")
    register(town, type="industrial", operator=sam)
    stranger = town.fill_in_form(reporter_email=sam.email)
    assert "Harbor" not in stranger.text
    stranger = town.fill_in_form(facility_name="The Harbor Fuel Co.", address="203.0.113.2")
    assert not re.search("Sam|0160|R-2027-0001", stranger.text)
    town.report(facility={"name": "Harbour Fuels"})
    assert matched(town) == ["Harbor Fuel", "Harbor Fuel", None]
    assert town.release()["facility"]["type"] == "industrial"
    desk = town.staff("/staff/releases/R-2027-0003")
    assert "It may be Harbor Fuel" in desk.section("#in-register")
    assert "a similar name" in desk.follow("Set the facility").text


def test_a_name_that_comes_later_by_text_is_matched(town):
    register(town, type="municipal")
    town.reporter.text("we spilled 20 gallons of diesel at 90 Granite St")
    assert "Which company" in town.reporter.text("MINE")
    town.reporter.text("Harbor Fuel")
    assert matched(town) == ["Harbor Fuel"]
    assert town.release()["retain_until"] is None


@on_both_databases
def test_matching_costs_one_query_at_most_and_its_failure_loses_no_report(town, monkeypatch):
    register(town)
    statements = []
    sa.event.listen(
        town.installation.database.engine,
        "before_cursor_execute",
        lambda *a: statements.append(a[2]),
    )
    town.worker_is_up = False
    town.report(location="by the beach", reporter={})
    assert not [each for each in statements if "facilities" in each]
    town.report()
    assert len([each for each in statements if "facilities" in each]) == 1

    town.worker_is_up = True
    monkeypatch.setattr(facility_matching, "_CANDIDATES", sa.text("SELECT 1 FROM no_such_table"))
    town.report(facility={"name": "Harbor Fuel"})
    assert any("R-2027-0003" in text.body for text in town.fire.texts())
    assert matched(town) == [None] * 3


def test_staff_match_old_reports_correct_a_match_and_their_word_stands(town):
    town.report(facility={"name": "Town Barn"})
    town.report(facility={"name": "Town Barns"})
    town.report(facility={"name": "Net Loft", "type": "industrial"})
    register(town, "Town Barn", type="municipal")
    desk = town.staff("/staff/facilities").follow("Unmatched").submit("Match all")
    assert matched(town) == ["Town Barn", None, None]
    assert town.release()["retain_until"] is None
    desk.submit("R-2027-0002 to Town Barn")
    desk.follow("Set the facility").submit("Save", facility="new").post_again()
    assert matched(town) == ["Town Barn", "Town Barn", "Net Loft"]

    desk.open(FIRST).submit("Save the facility", facility="none")
    assert town.release()["retain_until"] == "2030-03-02"
    town.report(MUD, location="")
    desk.open("/staff/facilities/unmatched").submit("Match all")
    assert "R-2027-0001" not in desk.text
    desk.open(f"{FIRST}/facility?q=loft")
    desk.submit(
        "Save", facility=desk.page.select_one("label:-soup-contains('Loft') input")["value"]
    )
    assert matched(town)[0] == "Net Loft"
    assert town.release()["facility"]["type"] == "industrial"


@on_both_databases
def test_a_merge_moves_everything_and_old_posters_and_names_keep_working(town):
    sam = town.stranger("0160")
    old = register(town, "Old Harbor Oil", "2 Pier Ave", None, sam)
    register(town, type="industrial")
    town.report(facility={"name": "Old Harbor Oil"})
    desk = town.staff(old)
    poster = words_of(desk.follow("Print the poster").response.data)
    assert_says(poster, "CALL 911 FIRST", "Or text 978-555-0100", "Old Harbor Oil", "Page 1 of 3")
    path = re.search(r"/at/\w{10}", poster).group()

    desk.open(old).follow("Merge into").follow("Keep this one").submit("Merge them").post_again()
    assert desk.open(old).url != old
    assert_says(desk.text, "Sam Roe", "R-2027-0001", "was merged into this", "Merged into Harbor")
    assert town.release()["facility"]["type"] == "industrial"
    assert "Old Harbor" not in desk.open("/staff/facilities?q=old").section("#facilities")

    form = town.browser().open(path)
    assert form.page.select_one("#location")["value"] == "7 Dock Sq"
    assert "Sam" not in form.response.text
    form.submit("Send", description=DIESEL)
    town.browser().open(path).submit(
        "Send", description=MUD, facility_name="", location="40 Summer St"
    )
    town.report(facility={"name": "Old Harbor Oil"})
    assert matched(town) == ["Harbor Fuel", "Harbor Fuel", None, "Harbor Fuel"]
    assert "its poster" in desk.open("/staff/releases/R-2027-0002").section("#in-register")
    for unknown in ("/at/1", "/at/", "/at/a%00/b"):
        assert not town.browser().open(unknown).page.select_one("#facility_name").get("value")


def test_a_poster_with_no_number_to_text_says_so_and_still_fits_a_page_to_a_language(town):
    town.installation.settings = replace(town.installation.settings, twilio_from_number="")
    page = register(town, "Cape Ann Marine Supply " * 12, "1 Long Wharf Road " * 15)
    poster = words_of(town.staff(f"{page}/poster.pdf").response.data)
    assert_says(poster, "does not take reports by text", "Page 1 of 3")


def test_an_operator_gets_what_must_still_be_kept_and_nothing_of_a_bystander(town):
    sam = town.stranger("0160")
    register(town, operator=sam)
    register(town, "Net Loft", "")
    town.report(facility={"name": "Harbor Fuel"})
    town.set_time("2030-03-03 10:00")
    town.report(facility={"name": "Harbor Fuel"})
    town.fill_in_form(
        "This is Jo Neighbor next door, 978-555-0177. Diesel is running into the drain",
        location="7 Dock Sq, opposite Jo's",
        amount="ask Jo",
        reporter_name="Jo Neighbor",
        reporter_phone="978-555-0177",
    )
    town.report(facility={"name": "Net Loft"})
    signed = {"signed_by": "Sam Roe", "actions_taken": "Spread absorbent"}
    town.api("POST", "/releases/R-2030-0002/confirmation", signed)

    sam.catch_up()
    assert ask_for_link(town, sam.email).text == ask_for_link(town, "nobody@example.org").text
    link = link_in(sam.expect_email("Harbor Fuel").text)
    page = town.browser().open(link)
    assert set(re.findall(r"R-\d+-\d+", page.text)) == {"R-2030-0001", "R-2030-0002"}
    assert_says(page.text, "Mar 3, 2033", "prevent a recurrence", "written confirmation")
    archive = zipfile.ZipFile(io.BytesIO(page.follow("Download all 2").response.data))
    assert DIESEL in words_of(archive.read("R-2030-0001-record.pdf"))
    single = town.browser().open(link).follow("R-2030-0002").response.data
    for pdf in (single, archive.read("R-2030-0002-record.pdf")):
        assert_says(words_of(pdf), "diesel", "Spread absorbent", "Sam Roe")
        assert not re.search(r"\bJo\b|Neighbor|555-0177", words_of(pdf) + page.text)
    for other in ("R-2030-0003", "R-2027-0001"):
        page.open(f"{link}/{other}.pdf", 404)


@pytest.mark.parametrize("end", ["expiry", "revocation", "removal", "new address"])
def test_an_operators_link_ends(town, end):
    sam = town.stranger("0160")
    desk = town.staff(register(town, operator=sam)).submit("E-mail the records link").post_again()
    link = link_in(sam.expect_email().text)
    town.browser().open(link)
    if end == "expiry":
        town.set_time("2027-03-16 11:00")
    elif end == "revocation":
        desk.submit("Revoke the link")
    elif end == "removal":
        desk.follow("Edit or remove").submit("Remove this person").post_again()
    else:
        desk.follow("Edit or remove").submit("Save", email="other@example.org")
    assert "Ask for a new one" in town.browser().open(link, 404).text
    town.browser().open(f"{link}/records.zip", 404)


def test_asking_for_links_is_rationed_and_breaks_no_link_in_use(town, monkeypatch):
    monkeypatch.setattr("service.limits.OPERATOR_LINKS_PER_DAY", 4)
    sam, lee = town.stranger("0160"), town.stranger("0161")
    register(town, operator=sam)
    desk = town.staff(register(town, "Net Loft", operator=lee))
    for person in [sam] * 5 + [lee] * 2:
        ask_for_link(town, person.email)
        town.advance(minutes=3)
    sent = [link_in(email.text) for email in sam.emails()]
    assert (len(sent), len(set(sent)), len(lee.emails())) == (3, 1, 1)
    desk.submit("E-mail the records link")
    lee.expect_email("Net Loft")


def test_one_visitor_cannot_use_up_the_towns_links_to_records(town, monkeypatch):
    share = "service.limits.OPERATOR_LINKS_PER_NETWORK_PER_DAY"
    monkeypatch.setattr(share, 1)
    sam, lee = town.stranger("0160"), town.stranger("0161")
    register(town, operator=sam), register(town, "Net Loft", operator=lee)
    for person in (sam, lee):
        ask_for_link(town, person.email)
    assert (len(sam.emails()), len(lee.emails())) == (1, 0)
    town.client.post("/operator", data={"email": lee.email})
    town.work()
    lee.expect_email("Net Loft")


def test_a_named_party_learns_a_bystanders_details_from_no_page_form_or_finding(town):
    sam, jo = town.stranger("0160"), {"name": "Jo Nabor", "phone": "+19785550177"}
    words = "Jo Nabor here, (978) 555-0177. Diesel in the drain"
    town.report(words, location="By Jo Nabor's gate", reporter=jo | {"responsible": False})
    desk = town.staff(f"{FIRST}/correct")
    desk.submit("Save", reporter_name="Jo Neighbor", reason="Misheard")
    done = {"cleanup_done_by": "DPW", "cleanup_what": "Swept where Jo Nabor showed us"}
    desk.submit("Save the cleanup", cleanup_at="2027-03-02T10:00", **done)
    desk.submit("Name them", name="Sam Roe", phone=sam.phone)
    party = town.browser().open(link := link_in(sam.texts()[-1].body))
    seen = [party.response.text, party.follow("Add or correct").response.text]
    party.submit("Save", text="It was a hose")
    seen.append(party.follow("Confirm in writing").response.text)
    party.submit("Sign", signed_by="Sam Roe", description="A hose split", actions_taken="Swept")
    record = words_of(party.open(f"{link}/record.pdf").response.data)

    assert not re.search("Nabor|555-0177", " ".join([*seen, record]))
    assert "Diesel in the drain" not in seen[0]
    assert "Swept where […] showed us" in record
    assert "Diesel in the drain" not in record
    assert town.release()["location"] == "By Jo Nabor's gate"
