"""DPW sees a release through: cleanup, chasing, corrections, links and closing."""

from io import BytesIO

import pytest
import sqlalchemy as sa
from PIL import Image

from service.core.journal.models import Entry
from service.places.addresses.importing import import_addresses
from service.releases.models import Release
from service.toolkit.web.access import Role
from tests.browser.printouts import words_of
from tests.support.links import tokens_sent
from tests.support.town import DIESEL, MUD, assert_says, link_in, on_both_databases

pytestmark = pytest.mark.slow

PAGE = "/staff/releases/R-2027-0001"
SMALL = "2 gallons of diesel on the pavement"
CLEANUP = {
    "cleanup_at": "2027-03-02T10:00",
    "cleanup_done_by": "Cape Clean",
    "cleanup_what": "Vacuumed the basin",
}


def correct(town, status=200, **typed):
    desk = town.staff(f"{PAGE}/correct")
    return desk.submit("Save the correction", status, reason="Seen on site", **typed)


def post(desk, action, status=200, **fields):
    """For a form that the page no longer offers, as from a tab left open."""
    token = desk.page.select_one("[name=csrf_token]")["value"]
    desk.posted = f"{PAGE}/{action}", fields | {"csrf_token": token}
    return desk.post_again(status)


def closed_release(town):
    town.reporter.text(f"{SMALL} at 12 Main St")
    town.everyone_acknowledges()
    desk = town.staff(PAGE).submit("Waive it", why="The Town's own truck")
    desk.submit("Save the cleanup", **CLEANUP).submit("Close the release")
    town.advance(minutes=30)
    town.catch_up()
    return desk


def test_a_release_closes_only_when_nothing_is_owed_and_its_retention_runs_on(town):
    town.worker_is_up = False
    town.report()
    desk = post(town.staff(PAGE), "close", 422)
    assert_says(
        desk.section(".alert-danger:has(ul)"),
        *("notice has not gone", "waiting for an answer", "call is not recorded", "waive it"),
    )
    town.worker_is_up = True
    town.work()
    town.everyone_acknowledges()
    desk.open(PAGE).submit("The call was made").submit("Waive it", why="The Town's own truck")
    town.reporter.expect_text("no longer asked")
    assert "No cleanup is recorded" in desk.submit("Close the release", 422).text
    desk.submit("Close the release", close_reason="It had washed away").post_again()
    assert_says(desk.section("#state"), "Closed Tue Mar 2", "no cleanup was recorded", "2030")
    assert desk.text.count("Closed: “It had washed away”") == 1
    assert town.obligation("retention")["state"] == "open"
    assert "already acknowledged" in town.fire.text("ACK 1")

    desk.submit("Reopen the release", 422).submit("Reopen the release", reopen_reason="A smell")
    assert_says(desk.text, "To do now", "Reopened: A smell")
    town.expect_silence()


def test_worse_news_reopens_a_closed_release_and_pages_but_thanks_do_not(town):
    desk = closed_release(town)
    town.reporter.text("Thank you")
    assert "R-2027-0001" in town.reporter.text("STATUS")
    assert "Closed" in desk.open(PAGE).section("h1")
    town.expect_silence()

    page = town.browser().open(link_in(town.reporter.text("STATUS")) + "/details")
    page.submit("Save", text="It is more like 200 gallons of diesel")
    town.fire.expect_text("HAZARDOUS", "200 gal")
    assert_says(desk.open(PAGE).text, "Reopened: worse news came", "waiting for an answer")


def test_a_raised_class_or_a_new_duty_reopens_a_closed_release(town):
    town.report(MUD, reporter={"responsible": False})
    desk = town.staff(PAGE).submit("Send the notices now").open(PAGE)
    desk.submit("Close the release", close_reason="Rain took it")
    assert "something is owed again" in desk.submit("Name them", name="Tern Builders").text
    desk.submit("Waive it", why="Gone").submit("Close the release", close_reason="Again")
    assert "its class was raised" in desk.submit("Save the class", hazard_class="hazardous").text
    assert "Open" in desk.section("h1")


def test_cleanup_has_possible_times_can_be_corrected_and_is_printed_as_staffs_finding(town):
    town.report()
    town.advance(hours=3)
    desk = town.staff(PAGE, Role.RESPONDER)
    boom = {"containment_done_by": "Engine 1", "containment_what": "Boomed the outfall"}
    for at, why in [("2027-03-03T09:00", "in the future"), ("2026-03-02T10:00", "90 days")]:
        desk.submit("Save the containment", 422, containment_at=at, **boom)
        assert_says(desk.text, why, "Boomed the outfall")
    desk.submit("Save the containment", containment_at="2027-03-02T10:30").post_again()
    assert desk.text.count("Containment recorded") == 1
    assert "before it was contained" in desk.submit("Save the cleanup", 422, **CLEANUP).text
    desk.submit("Save the cleanup", cleanup_at="2027-03-02T12:00")
    stale = town.staff(PAGE).follow("Correct the cleanup")
    desk.submit("Save the cleanup", cleanup_done_by="Ann Clean")
    stale.submit("Save the cleanup", cleanup_at="2027-03-02T12:15")
    assert_says(stale.section("#work"), "10:30 AM, by Engine 1", "12:15 PM, by Ann Clean")
    printed = words_of(desk.open(f"{PAGE}/record.pdf").response.data)
    assert_says(printed, "finding of Town staff", "Ann Clean", "operator's statement")
    stale.submit("Withdraw the finding of cleanup", reason="The wrong spill")
    assert "Cleaned up" not in stale.section("#work") and "“The wrong spill”" in stale.text


def test_notes_are_shown_together_but_never_to_the_reporter_and_staff_add_photos(town):
    town.report()
    town.fire.text("ACK 1 boom is out")
    desk = town.staff(PAGE).submit("Save the note", note="Left a <b>voicemail").post_again()
    town.advance(hours=1)
    desk.post_again()
    assert desk.follow("Notes (3)").section("#notes").count("Left a <b>voicemail") == 2
    assert "boom is out" in desk.section("#notes")
    assert "Choose at least one photo" in desk.submit("Add the photos", 422).text
    photo = BytesIO()
    Image.new("RGB", (40, 30), "gray").save(photo, "JPEG")
    desk.submit("Add the photos", photos=(BytesIO(photo.getvalue()), "drain.jpg"))
    assert len(desk.open(PAGE).page.select(".photos img")) == 1
    assert "voicemail" not in town.browser().open(link_in(town.reporter.texts()[0].body)).text
    assert not town.staff(PAGE, Role.VIEWER).page.select("main form[method=post]")


def test_staff_remind_at_once_and_once_and_within_the_cap_on_a_typed_address(town):
    town.fill_in_form(MUD, reporter_phone=town.reporter.phone)
    town.catch_up()
    desk = town.staff(PAGE).submit("Remind them now")
    assert "queued for 978-555-0150" in desk.text
    assert "no second one" in desk.post_again().text
    town.reporter.expect_text("written confirmation", "R-2027-0001")
    town.advance(minutes=11)
    desk.post_again()
    town.reporter.expect_text("written confirmation")
    town.advance(minutes=11)
    assert "Nobody can be reached, so nothing was sent" in desk.post_again(422).text
    town.reporter.expect_nothing()


@on_both_databases
def test_a_correction_that_names_a_hazard_pages_and_the_first_report_stays(town):
    town.report(MUD)
    town.advance(minutes=1)
    desk = correct(town, description=DIESEL, location="3 Dock Square")
    town.police.expect_text("HAZARDOUS", "diesel", "20 gal", "3 Dock Square")
    assert "raised its class to hazardous" in desk.text
    desk.follow("whole timeline")
    assert_says(desk.section("#corrections"), f"Was: {MUD}", "Was: 12 Main St", "Seen on site")
    assert "nothing was changed" in desk.post_again().text
    assert_says(words_of(desk.open(f"{PAGE}/record.pdf").response.data), MUD, "Town's correction")

    town.everyone_acknowledges()
    assert "still hazardous" in correct(town, description=MUD).text
    town.fire.expect_text("CORRECTION", "hazardous")
    town.staff(PAGE).submit("Save the class", hazard_class="nonhazardous", reason="Only mud")
    assert "raised its class" in correct(town, materials="mud\ngas").text


def test_a_correction_to_water_tells_those_now_owed_and_a_typo_raises_nothing(town):
    town.add_contact("harbor", "harbormaster", "0120", "sms", 1)
    town.report(SMALL)
    town.everyone_acknowledges()
    correct(town, reached_water="yes")
    town.harbor.expect_text("HAZARDOUS", "in drain/water")
    town.fire.expect_text("CORRECTION", "It has reached a drain")
    town.staff(PAGE).submit("Save the class", hazard_class="nonhazardous", reason="It was tea")
    assert "still nonhazardous" in correct(town, description=f"{SMALL} by the gate").text


def test_the_map_follows_a_corrected_place_and_shows_linked_reports(town):
    rows = b"address,lat,lon\n12 Main Street,42.655,-70.62\n90 Main Street,42.659,-70.62"
    import_addresses(town.installation, rows, "a test")
    town.report(location="behind the shed")
    town.report(location="90 Main St")
    assert "This place is not located" in town.staff(PAGE).section("#map")
    desk = correct(town, location="12 Main St").submit("Link them", other="R-2027-0002")
    assert_says(desk.section("#map"), "This report", "Linked report", "12 Main Street")
    assert desk.page.select_one("#map svg a")["href"].endswith("R-2027-0002")


def test_a_corrected_notice_moves_the_deadline_and_bad_values_are_refused(town):
    town.report(MUD, amount="200 gallons")
    for typed, why in [
        ({"notified_at": "2027-03-02T10:03"}, "after the report was entered"),
        ({"gallons": "nan"}, "Enter a number above zero"),
        ({"gallons": "20"}, "says 200 gallons"),
        ({"description": " "}, "cannot be left empty"),
    ]:
        assert why in correct(town, 422, **typed).text
    desk = correct(town, via="phone", notified_at="2027-02-24T09:00", amount="20 gal")
    assert_says(desk.text, "Required of the reporter", "Overdue since Mon Mar 1")
    assert "Was: 200" in town.staff(PAGE).follow("whole timeline").text
    assert town.obligation("confirmation")["due"] == "2027-03-01"
    assert town.stages()["dpw"] == "sent"


def test_a_corrected_number_cuts_off_the_old_one_and_tells_the_new(town):
    old_link = link_in(town.reporter.text(f"{SMALL} at 12 Main St") + town.reporter.text("STATUS"))
    right = town.stranger("0177")
    correct(town, reporter_phone="978-555-0177")
    town.browser().open(link_in(right.expect_text("R-2027-0001").body))
    assert "withdrawn" in town.browser().open(old_link, 404).text
    assert "R-2027-0001" not in town.reporter.text("STATUS")
    town.everyone_acknowledges()
    town.advance(days=2)
    right.expect_text("written confirmation")
    town.reporter.expect_nothing()


def test_no_stale_form_and_no_retelling_undoes_a_correction(town):
    town.report("200 gallons of diesel ran into the catch basin")
    link = link_in(town.reporter.texts()[0].body)
    details, confirm = (town.browser().open(f"{link}/{page}") for page in ("details", "confirm"))
    stale = town.staff(f"{PAGE}/correct")
    correct(town, description=SMALL, location="3 Dock Square", reached_water="no")

    details.submit("Save", text="We have put pads down")
    confirm.submit("Sign", 422, signed_by="Pat Doe", actions_taken="Pads")
    assert "changed after you opened" in confirm.text
    confirm.submit("Sign")
    stale.submit("Save the correction", reporter_name="Pat Doe", reason="Spelling")
    assert_says(stale.section("dl.facts"), "3 Dock Square", "2 gallons", "Not reached", "Pat Doe")
    assert town.rows("SELECT gallons FROM releases") == [(2,)]

    stale.open(f"{PAGE}/correct")
    correct(town, location="5 Dock Square")
    stale.submit("Save the correction", 422, location="7 Dock Square", reason="Map")
    assert_says(stale.text, "Someone else changed this", "5 Dock Square")
    assert "Now: 7 Dock Square" in stale.submit("Save the correction").follow("whole timeline").text


def test_a_revoked_link_is_dead_its_holder_gets_one_fresh_and_no_token_is_shown(town):
    town.fill_in_form(reporter_email=town.reporter.email)
    leaked = link_in(town.fire.expect_text("diesel").body)
    town.catch_up()
    desk = town.staff(PAGE).submit("Print a chasing letter", letter_address="PO Box 7").open(PAGE)
    desk.follow("Private links")
    assert_says(desk.section("#links"), "The browser that sent", "chasing letter", "The reporter")
    assert not any(token in desk.response.text for token in tokens_sent(town))

    desk.submit("fresh link: fire contact 978-555-0101")
    assert "already revoked" in desk.post_again().text
    assert "replying ACK" in town.browser().open(leaked, 404).text
    town.browser().open(link_in(town.fire.expect_text("withdrawn").body)).submit("cknowledge")
    desk.submit("fresh link: The reporter")
    town.browser().open(link_in(town.reporter.expect_email("new private link").text))
    desk.submit("Revoke: Whoever").follow("Private links")
    assert "chasing letter" not in desk.section("#links .rows")
    assert "Choose one of the links" in post(desk, "revoke-link", 422, link="x").text


def test_an_alert_that_is_waiting_when_its_link_is_revoked_goes_with_a_live_one(town):
    town.worker_is_up = False
    town.report()
    town.staff(PAGE).submit("Revoke: fire contact 978-555-0101")
    town.worker_is_up = True
    town.work()
    assert "diesel" in town.browser().open(link_in(town.fire.expect_text("diesel").body)).text


def test_a_disposed_release_is_a_stub_on_which_every_action_is_refused(town):
    town.report()
    desk = town.staff(PAGE)
    with town.installation.writing() as tx:
        tx.session.execute(sa.update(Release).values(disposed_at=tx.now))
        length = tx.session.scalar(sa.select(sa.func.count(Entry.at)))
    for action in ("notes", "close", "remind", "send-now", "letter.pdf", "waiver"):
        post(desk.open(PAGE), action, 422, note="x", why="x")
        assert "nothing more can be done" in desk.text
    town.api("POST", "/releases/R-2027-0001/confirmation", {"signed_by": "x"}, status=422)
    assert "Only this stub is left" in desk.open(f"{PAGE}/correct").text
    assert town.rows("SELECT count(*) FROM journal_entries") == [(length,)]
