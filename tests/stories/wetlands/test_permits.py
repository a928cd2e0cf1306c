"""Conservation works a filing in its pages, without JavaScript. All names are invented."""

import io
from pathlib import Path

import pytest
from PIL import Image

from service.enforcement.event_log.fields import fields_of
from service.toolkit.web.access import Role
from tests.support.town import assert_says, on_both_databases
from workflows.wetlands.checks import events_open_to
from workflows.wetlands.events import EVENTS
from workflows.wetlands.rules import FilingKind

FILING = "/staff/permits/W-2027-0001"
MEETINGS = "/staff/wetlands/meetings"
HEIC = (Path(__file__).parents[2] / "support/data/portrait.heic").read_bytes()


def agent(town, now="2027-04-05 10:00"):
    town.set_time(now)
    return town.staff("/staff/permits", Role.CONSERVATION)


def enter_filing(desk, status=200, **typed):
    usual = {
        "kind": "permit",
        "received_on": "2027-04-01",
        "description": "Rebuild the <b>seawall</b>",
        "location": "9 Cove Ln",
        "applicant_name": "Ada Tern",
        "applicant_address": "PO Box 77",
        "applicant_email": "ada@example.org",
        "applicant_phone": "978-555-0177",
    }
    return desk.open("/staff/permits/new").submit("Enter the filing", status, **usual | typed)


def take(desk, step, status=200, **typed):
    """Take a step that the filing's page offers as a natural next one."""
    offered = {each.get_text(): each["href"] for each in desk.page.select("#steps a")}
    return finish(desk.open(offered[step]), status, **typed)


def enter(desk, type, status=200, **typed):
    return finish(desk.open(f"{FILING}/enter/{type}"), status, **typed)


def finish(desk, status, **typed):
    if status == 200 and "Read it before entering" in desk.text:
        files = {"papers": typed.pop("papers")} if "papers" in typed else {}
        return desk.submit("Read it before entering", **typed).submit("Enter it", **files)
    return desk.submit("Enter it", status, **typed)


def add_meetings(desk, *days):
    for day in days:
        desk.open(MEETINGS).submit("Add the meeting", day=day, at="19:00", place="Town Hall")


@pytest.mark.slow
def test_the_offered_steps_lead_from_a_paper_filing_to_its_certificate(town):
    desk = agent(town)
    enter_filing(desk, 422, applicant_name="", applicant_address="", parcels="nowhere")
    assert_says(desk.text, "Name the applicant", "Rebuild the <b>seawall</b>")
    plan = (io.BytesIO(b"not a plan"), "plan.pdf")
    assert "plan.pdf cannot be kept" in enter_filing(desk, 422, papers=plan).text
    enter_filing(desk, owner_name="Cove Trust").post_again()
    assert town.rows("SELECT count(*) FROM permits") == [(1,)]
    assert "Work may not start" in desk.section("#work")
    desk.follow("Correct the particulars").submit("Save the particulars", location="11 Cove Ln")
    assert_says(desk.section("#particulars"), "11 Cove Ln", "ada@example.org", "Cove Trust")

    take(desk, "Set the fee", amount="150", note="The Commission's vote")
    take(desk, "Record a payment of the fee")
    enter(desk, "documents_received", on="2027-04-02", description="Sheet 2")
    take(desk, "Mark the filing complete")
    assert_says(desk.section("#hearing"), "Must open byFri Apr 23, 2027", "No meeting on the")
    add_meetings(desk, "2027-04-21")
    desk.open(FILING).submit("Set the hearing for Wed Apr 21").post_again()
    assert town.rows("SELECT count(*) FROM events WHERE type = 'hearing_scheduled'") == [(1,)]
    take(desk, "Record the newspaper notice")
    take(desk, "Record the certified abutters list")
    take(desk, "Record the affidavit of service", served_by="Ada Tern", by="both")
    take(desk, "Record service on the owner", by="by_hand")

    town.set_time("2027-05-06 10:00")
    take(desk.open(FILING), "Close the hearing")
    assert "Decide byWed May 12, 2027" in desk.section("#hearing")
    conditions = {
        "conditions-0-text": "Hay bales first",
        "conditions-1-text": "Monitor the marsh",
        "conditions-1-lasts": "for_years",
        "conditions-1-years": "10",
    }
    take(desk, "Issue the permit", 422, on="2027-05-05", years="5", **conditions)
    assert_says(desk.text, "Choose an answer for “Manner of issue”", "Monitor the marsh")
    finish(desk, 200, by="by_hand")
    assert_says(desk.section("#work"), "Work may not start", "must be recorded")
    assert_says(desk.section("#decision"), "May 5, 2027, by hand", "Until Tue Jul 6, 2027")
    assert "until Wed May 5, 2032" in desk.section("#conditions")
    assert "Monitor the marsh For 10 years: until Tue May 5, 2037" in desk.section("#continuing")

    take(desk, "Record that the permit is recorded", recorded_at="Book 1, page 2")
    assert_says(desk.section("#work"), "Work may start", "MassDEP")
    enter(desk, "security_posted", form="bond", amount="5000", description="Bond 7")
    take(desk, "Record a yearly notice of work", time_and_place="June, north end")
    take(desk, "Record a request to renew")
    take(desk, "Renew the permit")
    assert_says(desk.section("#permit"), "May 5, 2033", "cannot be renewed again", "north end")
    desk.follow("Enter a request for a certificate").submit("Enter the filing")
    take(desk, "Mark the filing complete")
    take(desk, "Issue the certificate")
    take(desk.open(FILING), "Release security")
    assert "certified as complete" in desk.section("#work")
    assert "Released" in desk.section("#securities")
    assert "W-2027-0002" in desk.section("#certificates")
    assert "W-2027-0001 Permit application, as owner" in desk.follow("Cove Trust").text


def test_a_plan_that_staff_attach_is_kept_whole_and_a_phones_photo_is_taken(town):
    Image.new("L", (3000, 2000), "white").save(sheet := io.BytesIO(), "PNG")
    plan = sheet.getvalue()
    desk = enter_filing(agent(town), papers=(io.BytesIO(plan), "first.png"))
    enter(desk, "documents_received", description="Again", papers=(io.BytesIO(plan), "again.png"))
    visit = {"visitors": "The agent", "findings": "Wet"}
    enter(desk, "site_visited", **visit, papers=(io.BytesIO(HEIC), "marsh.heic"))
    for name in ("first.png", "again.png"):
        assert desk.open(FILING).follow(name).response.data == plan
    assert desk.open(FILING).follow("marsh.jpg").response.data.startswith(b"\xff\xd8\xff")


def test_work_is_barred_again_by_voiding_the_recording_and_by_expiry(town):
    desk = agent(town)
    enter_filing(desk)
    enter(desk, "permit_issued", by="certified_mail")
    take(desk, "Record that the permit is recorded", recorded_at="Book 1")
    desk.open(f"{FILING}/events/2/void").submit("Void it", reason="Another permit's")
    assert "Work may not start" in desk.section("#work")
    take(desk, "Record that the permit is recorded", recorded_at="Book 2")
    town.clock.instant = town.local("2030-04-06 09:00")
    viewer = town.staff(FILING, Role.VIEWER)
    assert_says(viewer.section("#work"), "Work may not start", "expired on Fri Apr 5, 2030")
    assert not viewer.page.select("a[href*='/enter/'], a[href$='/void'], a[href$='/correct']")


@on_both_databases
@pytest.mark.slow
def test_meetings_are_weighed_for_a_hearing_and_the_agenda_follows_it(town):
    desk, public = agent(town), town.browser()
    assert desk.follow("The public agenda").follow("File with").url == "/wetlands"
    add_meetings(desk, "2027-04-07", "2027-04-21", "2027-05-05")
    desk.submit("Add the meeting", 422, day="2027-04-21", at="18:00")
    assert "already a meeting" in desk.text
    enter_filing(desk, description="Not yet set for a hearing", received_on="2027-04-02")
    enter_filing(desk, kind="determination", applicant_name="Bo Skua")
    other = desk.url
    take(desk, "Mark the filing complete")
    assert_says(
        desk.section("#offers"),
        "Too soon: the newspaper’s notice had to run by Wed Mar 31",
        "must run by Tue Apr 13",
        "Too late: it is after Thu Apr 22",
    )
    desk.submit("Set the hearing for Wed Apr 21")
    public.open("/wetlands/agenda").follow("Wed Apr 21")
    assert_says(public.text, "W-2027-0002", "Bo Skua", "9 Cove Ln", "<b>seawall</b>", "7:00 PM")
    for private in ("PO Box", "example.org", "0177", "W-2027-0001"):
        assert private not in public.response.text

    desk.open(f"{MEETINGS}/2027-04-21")
    assert "W-2027-0002" in desk.section("#affected")
    desk.submit("Save the change", day="2027-04-20").post_again()
    assert desk.section("#journal").count("changed to Tue Apr 20") == 1
    assert "Moved to Tue Apr 20" in public.open("/wetlands/agenda/2027-04-21").section("#off")
    assert_says(public.section("#taken-off"), "W-2027-0002", "moved to Tue Apr 20")
    assert not public.page.select("#items")

    town.set_time("2027-04-21 09:00")
    desk.open(other).follow("Continue to Wed May 5").submit("Enter it", reasons="A soil report")
    assert "1. Hearing: W-2027-0002" in public.open("/wetlands/agenda/2027-04-20").text
    assert "Continued hearing: W-2027-0002" in public.open("/wetlands/agenda/2027-05-05").text
    public.open("/wetlands/agenda/2027-05-06", 404)

    def found(query):
        rows = desk.open(f"/staff/permits?{query}").page.select("#filings a.fw-semibold")
        return [each.get_text()[-1] for each in rows]

    enter(desk, "file_number_assigned", file_number="062-0999")
    town.set_time("2027-04-23 09:00")
    enter_filing(desk, parcels="F_1_2")
    assert (found("parcel=f_1_2"), found("parcel=F_1")) == (["3"], [])
    assert found("") == ["2", "3", "1"]
    assert found("q=skua+cove") == found("kind=determination") == found("stage=hearing_open")
    assert (found("q=skua"), found("q=062-09"), found("parcel=%25")) == (["2"], ["1"], [])


def test_an_offer_that_has_gone_stale_is_refused(town):
    desk = agent(town)
    add_meetings(desk, "2027-04-21")
    take(enter_filing(desk), "Mark the filing complete")
    town.set_time("2027-04-14 09:00")
    desk.submit("Set the hearing for Wed Apr 21")
    assert "had to run by Tue Apr 13, 2027" in desk.text
    assert_says(desk.section("#no-meeting"), "Call a special meeting between Thu Apr 22")
    desk.open(f"{MEETINGS}/2027-04-21").submit("Cancel the meeting", why="No quorum")
    assert "Cancelled" in desk.section("#meetings")


def test_every_step_has_a_form_in_words_of_its_own(town):
    desk, phrase = agent(town), town.installation.renderer.phrase
    enter_filing(enter_filing(desk), kind="determination")
    for name, event in EVENTS.items():
        number = 1 if name in events_open_to(FilingKind.PERMIT) else 2
        desk.open(f"/staff/permits/W-2027-000{number}/enter/{name}")
        assert desk.section("h1") != name.replace("_", " ").capitalize()
        assert name == "note" or phrase("fields", f"{name}.on") in desk.text
        for field in fields_of(event):
            # With no list of abutters there is nobody to tick.
            assert desk.page.select(f"#{field.name}") or field.name == "covers", (name, field.name)


@pytest.mark.slow
def test_a_determination_is_revoked_only_after_its_own_notice_and_hearing(town):
    desk = agent(town)
    add_meetings(desk, "2027-04-21")
    enter_filing(desk, kind="determination")
    enter(desk, "determination_issued", by="mail", applies="no")
    assert "No permit is needed" in desk.section("#work")
    assert "public hearing first" in enter(desk, "permit_revoked", 422, cause="A pool").text
    told = dict.fromkeys(("to_holder", "to_abutters", "to_town_boards"), "yes")
    desk.open(FILING).follow("Give notice for Wed Apr 21")
    take(desk.submit("Enter it", cause="A vernal pool", **told), "Record the newspaper notice")
    assert "modify or revoke: W-2027-0001" in desk.follow("The public agenda for that day").text
    town.set_time("2027-04-22 09:00")
    take(desk.open(FILING), "Record the hearing to modify or revoke")
    take(desk, "Revoke it", cause="A vernal pool")
    assert_says(desk.section("#work"), "Work may not start", "revoked on Thu Apr 22")
