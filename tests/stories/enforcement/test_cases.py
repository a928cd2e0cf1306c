"""DPW works a case in its pages, without JavaScript. All names are invented."""

import io
from datetime import date

import pytest
import sqlalchemy as sa
from PIL import Image

from service.enforcement.event_log.fields import EventWords, fields_of
from service.enforcement.signers.mandates import appoint_commissioner
from service.toolkit.web.access import Role
from service.town.accounts.models import User
from tests.support.town import assert_says
from workflows.enforcement.events import EVENTS, FINES

CASE = "/staff/cases/C-2027-0001"


def commissioner(town):
    desk = town.staff("/staff/cases")
    with town.installation.writing() as tx:
        user_id = tx.session.scalar(sa.select(User.id).filter_by(email=desk.email))
        appoint_commissioner(
            tx, user_id, bylaw="Chapter 290", name="Ada Vane", from_on=date(2027, 1, 1), actor="t"
        )
    return desk


def open_case(desk, status=200, **typed):
    usual = {"violation": "discharge", "location": "12 Main St", "violator_name": "Gull Auto"}
    return desk.open("/staff/cases/new").submit("Open the case", status, **usual | typed)


def take(desk, step, button="Enter it", status=200, **typed):
    """Take a step that the case's page offers as a natural next one."""
    offered = {each.get_text(): each["href"] for each in desk.page.select("#steps a")}
    if "Read it before entering" in desk.open(offered[step]).text and status == 200:
        return desk.submit("Read it before entering", **typed).submit(button)
    return desk.submit(button, status, **typed)


def count(town, table):
    return town.rows(f"SELECT count(*) FROM {table}")[0][0]


@pytest.mark.slow
def test_the_offered_steps_lead_from_a_sighting_to_a_released_lien(town):
    town.set_time("2027-10-18 10:00")
    desk = commissioner(town)
    open_case(desk, violation="connection", owner_name="Cove <b>Trust</b>", on="2027-04-01")
    desk.post_again()
    assert (count(town, "cases"), count(town, "events")) == (1, 1)
    assert_says(desk.section("#particulars"), "Gull Auto", "Cove <b>Trust</b>", "§ 290-6B")

    order = {"on": "2027-04-02", "kind": "elimination", "requirements": "Cap the floor drain"}
    take(desk, "Issue an order", "Read it before signing", 422, **order)
    assert_says(desk.text, "must state its deadline", "Cap the floor drain", "Ada Vane")
    desk.submit("Read it before signing", deadline="2027-04-20").submit("Sign and issue")
    assert "The order has not been served" in town.staff().section("main")
    take(desk, "Record service of the order", on="2027-04-02", by="by_hand")

    items = {"items-0-description": "Excavator", "items-0-amount": "$9,500"}
    take(desk, "Enter the Town's work and costs", "Add more rows", on="2027-05-03", **items)
    desk.submit("Enter it", 422, **{"items-5-amount": "500", "items-5-administrative": "yes"})
    assert "Fill in “Item” in row 6" in desk.text
    desk.submit("Enter it", **{"items-5-description": "Staff time"})
    take(desk, "Record sending the notice of costs", on="2027-06-01")
    take(desk, "Record receipt of the notice of costs", on="2027-06-04")
    assert_says(desk.section("#costs"), "Staff time (administrative) $500.00", "Tue Jul 6, 2027")
    desk.follow("Statement as of any date")
    assert_says(desk.section("#lines"), "$10,000.00 × 14% × 73 days ÷ 365", "$10,280.00")
    page, _, event = desk.page.select_one("#lines a")["href"].partition("#")
    assert "Excavator" in desk.open(page).section(f"#{event}")
    assert "Owed $10,000.00" in desk.open(f"{CASE}/statement?as_of=2027-08-06").text
    assert "on the calendar" in desk.open(f"{CASE}/statement?as_of=2027-02-30", 422).text

    take(desk.open(CASE), "Certify the lien", parcel="12-34")
    take(desk, "Record a payment", status=422, amount="10.001")
    assert "fraction of a cent" in desk.text
    desk.submit("Enter it", amount="10,280").post_again()
    assert "Owed $0.00" in desk.section("#balance")
    assert "Overpaid" not in desk.text
    take(desk, "Release the lien")
    take(desk, "Record that it has ended", on="2027-05-03")
    take(desk, "Decide against a ticket", note="The costs are enough")
    take(desk, "Close the case", note="Paid in full")
    assert "Closed" in desk.section("#state")


def test_a_ticket_shows_its_fines_before_it_is_signed_and_voiding_frees_its_days(town):
    town.set_time("2027-05-19 10:00")
    desk = commissioner(town)
    open_case(desk, on="2027-05-03", through="2027-05-06").follow("Issue a ticket")
    assert_says(desk.section("#days"), "May 3, 2027: $100.00 (over 15 days old) Tue May 4")
    assert "$900.00" in desk.section("#fine")
    desk.submit("Work out the fines again", days=["2027-05-04", "2027-05-05"])
    assert "$300.00" in desk.section("#fine")
    assert count(town, "events") == 1
    desk.submit("Read it before signing").submit("Sign and issue").post_again()
    assert_says(desk.text, "Entered as event 2: Ticket issued, for $300.00")
    assert_says(desk.section("#tickets"), "May 5, 2027 No. 2 $200.00", "Wed Jun 9, 2027")

    open_case(desk, violator_name="", violator_known="1", on="2027-05-18")
    assert "C-2027-0001" in desk.section("#histories")
    assert "$300.00" in desk.follow("Issue a ticket").section("#fine")
    desk.open(f"{CASE}/correct")
    desk.submit("Save", 422, violator_known="", violator_name="Someone Else")
    assert "was signed against Gull Auto" in desk.text

    desk.open(CASE).follow("Void event 2").submit("Void it", 422)
    desk.submit("Void it", reason="Wrong days")
    assert "Wrong days" in desk.follow("The whole file").section("#event-2")
    assert desk.page.select("#event-2 .text-decoration-line-through")
    assert "$900.00" in desk.follow("Issue a ticket").section("#fine")


def test_no_role_issues_without_authority_and_a_refused_suspension_opens_no_case(town):
    admin = town.staff("/staff/cases", Role.ADMIN).follow("Emergency suspension")
    assert "You cannot sign this" in admin.text
    typed = {"risk": "Solvent is running to the harbor", "location": "3 Dock Sq"}
    admin.submit("Read it before signing", 422, violator_name="Gull Auto", **typed)
    assert (count(town, "cases"), count(town, "parties")) == (0, 0)

    desk = commissioner(town).follow("Emergency suspension")
    desk.submit("Read it before signing", **typed).submit("Sign and suspend").post_again()
    assert (count(town, "cases"), count(town, "events")) == (1, 1)
    assert "Access suspended" in desk.section("#state")
    assert "Ada Vane" in desk.section("#event-1")
    desk.open("/staff/cases/suspend").submit("Read it", 422, case="C-2027-0001", risk="Again")
    assert "has been suspended since" in desk.text

    admin.open(f"{CASE}/enter/violation_notice_issued").submit("Read it", 422, findings="Solvent")
    viewer = town.staff(CASE, Role.VIEWER)
    assert not viewer.page.select("#steps, #step-words, #file .btn")
    viewer.open(f"{CASE}/enter/note", 403)
    assert count(town, "events") == 1


def test_an_inspection_keeps_its_papers_and_its_photos_lose_their_hidden_data(town):
    desk = open_case(town.staff("/staff/cases")).open(f"{CASE}/enter/inspected")
    (exif := Image.Exif())[0x010F] = "SecretCam"
    Image.new("RGB", (40, 30)).save(photo := io.BytesIO(), "JPEG", exif=exif)
    found = {"inspector": "Lee", "ground": "no_entry", "findings": "Suds at the outfall"}
    desk.submit("Enter it", 422, papers=(io.BytesIO(b"<script>"), "lab.pdf"), **found)
    assert "lab.pdf cannot be kept" in desk.text
    desk.submit("Enter it", 422, papers=[(io.BytesIO(b"%PDF-"), "a.pdf") for _ in range(11)])
    assert "takes 10 files" in desk.text
    papers = [(io.BytesIO(photo.getvalue()), "../pipe.jpeg"), (io.BytesIO(b"%PDF-1"), "lab.pdf")]
    sample = {"samples-0-taken_from": "Outfall 7", "samples-0-tested_for": "surfactants"}
    desk.submit("Enter it", papers=papers, **sample)
    assert_says(
        desk.section("#event-1"), "Outfall 7, tested for surfactants", "lab.pdf", "No entry"
    )
    kept = desk.follow("pipe.jpg").response
    assert kept.mimetype == "image/jpeg"
    assert b"SecretCam" in photo.getvalue()
    assert b"SecretCam" not in kept.data

    desk.open(f"{CASE}/enter/exemption_found?letter=K&rests_on=N-1").submit("Enter it", 422)
    assert "Choose an answer for “Its own conditions are met”" in desk.text
    desk.submit("Enter it", conditions_met="yes", significant_contributor="no")
    assert_says(desk.section("#event-2"), "K. Dechlorinated", "N-1", "pollutantNo")
    assert "No violation" in desk.section("#state")


def test_cases_are_found_by_words_party_violation_and_state_and_namesakes_are_pointed_out(town):
    desk = town.staff("/staff/cases")
    open_case(desk, 422, on="2027-03-03")
    assert "is in the future" in desk.text
    open_case(desk, violator_address="1 Pier Ave", owner_is_violator="y")
    open_case(desk, violation="obstruction", location="9 Mill Ln", violator_address="2 High St")
    assert_says(desk.section("#histories"), "The same name is on file", "1 Pier Ave")
    desk.follow("Correct the particulars").submit("Save", description="100% blocked")
    desk.follow("Close the case").submit("Enter it", note="Cleared")

    for query, numbers in {
        "q=gull": "21",
        "q=pier+main": "1",
        "q=%25": "2",
        "party=1": "1",
        "violation=obstruction": "2",
        "state=open": "1",
        "state=closed&party=1": "",
        "page=2": "",
    }.items():
        rows = desk.open(f"/staff/cases?{query}").page.select("#cases a.fw-semibold")
        assert "".join(row.get_text()[-1] for row in rows) == numbers, query
    desk.open("/staff/cases?party=99", 422)


def test_every_event_has_a_form_that_asks_for_each_of_its_fields_in_words(town):
    desk = open_case(town.staff("/staff/cases"))
    for name, event_type in EVENTS.items():
        if name == "approval_found" or event_type in FINES:
            desk.open(f"{CASE}/enter/{name}", 404)
            continue
        desk.open(f"{CASE}/enter/{name}")
        words = EventWords(town.installation.renderer, name)
        for field in (each for each in fields_of(event_type) if each.name != "provisions"):
            assert desk.page.find(id=field.name), (name, field.name)
            assert words.label(field.name) not in ("On", "At", "To", "By", "How"), name
