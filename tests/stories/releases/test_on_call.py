"""Three officers take turns at Fire's first step. It is Tuesday, March 2, at 10 AM."""

import icalendar
import pytest
import sqlalchemy as sa

from service.app.health import doctor
from service.toolkit.web.access import Role
from tests.support.imports import import_contacts
from tests.support.town import CONTACTS, assert_says, link_in, on_both_databases

OFFICERS = {
    "ann": ("fire", "0121", "sms email", 1),
    "bo": ("fire", "0122", "sms", 1),
    "cy": ("fire", "0123", "sms", 1),
}


@pytest.fixture
def town(make_town):
    others = {key: row for key, row in CONTACTS.items() if key != "fire"}
    return make_town(contacts=others | OFFICERS)


def start(town, **typed):
    chief = town.staff("/staff/rotations", Role.RESPONDER).follow("Fire")
    chief.submit("Start the rotation", member_ids=ids(town.ann, town.bo, town.cy), **typed)
    return chief


@pytest.fixture
def chief(town):
    chief = start(town)
    town.catch_up()
    return chief


def ids(*people):
    return [str(each.contact_id) for each in people]


def paged(town):
    """Which officers a new report reaches."""
    town.catch_up()
    town.report()
    told = [name for name in OFFICERS if getattr(town, name).texts()]
    for person in (*(getattr(town, name) for name in told), town.police, town.dpw):
        person.text("ACK ALL")
    town.catch_up()
    return told


def turns(chief):
    rows = chief.open("/staff/rotations/1").page.select("#turns tbody strong")
    return [row.get_text().removesuffix(" contact") for row in rows[:4]]


def away(town, person, stand_in=""):
    page = town.staff(f"/staff/contacts/{person.contact_id}")
    page.submit("Save the absence", first_on="2027-03-02", last_on="2027-03-04", stand_in=stand_in)


def everywhere(town):
    """What each page that speaks of the cover says, and the doctor."""
    pages = ("contacts", "contacts/on-duty", "rotations", "rotations/1")
    desk = town.staff()
    with town.installation.reading() as tx:
        found = " ".join(each.words(town.installation) for each in doctor.findings(tx, []))
    return [found, *(desk.open(f"/staff/{page}").text for page in pages)]


@on_both_databases
def test_a_chief_sets_one_up_in_one_form_and_each_officer_is_told_once_as_they_come_on(town):
    chief = town.staff("/staff/rotations", Role.RESPONDER).follow("Fire")
    offered = [each["value"] for each in chief.page.select("[name=member_ids] [selected]")]
    assert offered == ids(town.ann, town.bo, town.cy)
    chief.submit("Start the rotation", member_ids=offered).post_again()
    assert "ann contact is on call now, until Mon Mar 8, 2027, 8:00 AM" in chief.text
    assert turns(chief) == ["ann", "bo", "cy", "ann"]
    town.ann.expect_text("You are on call for Fire (step 1) until Mar 8 8:00 AM")
    town.advance(to="2027-03-08 07:59")
    town.bo.expect_nothing()
    town.advance(minutes=1)
    town.bo.expect_text("until Mar 15 8:00 AM")
    town.ann.expect_nothing()
    assert paged(town) == ["bo"]


def test_a_rotation_adds_no_statement_to_a_reports_way(town):
    def statements():
        town.worker_is_up, seen = False, []
        engine = town.installation.database.engine
        note = lambda *event: seen.append(event[2])  # noqa: E731
        sa.event.listen(engine, "before_cursor_execute", note)
        town.report()
        sa.event.remove(engine, "before_cursor_execute", note)
        return seen

    town.report()
    before = statements()
    start(town).submit("Save the cover", taker=ids(town.bo))
    assert len(statements()) == len(before)
    assert sum("rotations" in each or "FROM contacts" in each for each in before) == 1


@pytest.mark.slow
def test_a_drill_pages_whoever_is_on_call(town, chief):
    chief.open("/staff/drills").submit("Send a drill now")
    town.ann.expect_text("DRILL")
    town.bo.expect_nothing()


@pytest.mark.parametrize(
    ("typed", "error"),
    [
        ({"member_ids": ["5", "5"]}, "at least two people"),
        ({"member_ids": ["5", "1"]}, "present contacts"),
        ({"member_ids": ["5", "9" * 30]}, "present contacts"),
        ({"first_on": "2027-03-02", "at": "09:00"}, "has passed"),
        ({"first_on": "2028-03-02"}, "within 31 days"),
        ({"at": "8"}, "like 8:00 AM"),
        ({"step": "²"}, "from 1 to 99"),
    ],
)
@pytest.mark.slow
def test_a_rotation_that_will_not_do_is_refused_with_its_cause(town, typed, error):
    chief = town.staff("/staff/rotations/new/fire", Role.RESPONDER)
    chief.submit("Start", 422, **{"member_ids": ids(town.cy, town.ann)} | typed)
    assert error in chief.text
    assert chief.page.select_one("[name=at]")["value"] == typed.get("at", "08:00")
    assert town.rows("SELECT * FROM rotations") == []


def test_changing_the_order_leaves_this_turn_alone_unless_asked(town, chief):
    town.advance(to="2027-03-09 10:00")
    town.catch_up()
    dee = town.add_contact("dee", "fire", "0124", "sms", 1)
    chief.open("/staff/rotations/1")
    chief.submit("Save the rotation", member_ids=ids(town.bo, dee, town.ann, town.cy))
    assert turns(chief) == ["bo", "dee", "ann", "cy"]
    chief.submit("Save the rotation", 422, member_ids=ids(dee, town.bo))
    assert "This turn belongs to bo contact" in chief.text
    town.expect_silence()
    chief.submit("Save the rotation", member_ids=ids(dee, town.bo), hands_over="yes")
    dee.expect_text("You are on call", "until Mar 15 8:00 AM")
    town.bo.expect_text("no longer on call", "The turn went to dee contact")


@pytest.mark.slow
def test_a_form_left_open_across_a_hand_over_does_not_undo_it(town, chief):
    town.advance(to="2027-03-08 09:00")
    chief.submit(
        "Save the rotation", member_ids=ids(town.ann, town.bo, town.cy), at="09:00", status=422
    )
    assert turns(chief) == ["bo", "cy", "ann", "bo"]


def test_two_turns_are_swapped_once_however_often_it_is_pressed_and_can_be_taken_back(town, chief):
    _, this, _, third, *_ = (each["value"] for each in chief.page.select("[name=one] option"))
    chief.submit("Swap them", one=this, other=third).post_again()
    assert turns(chief) == ["cy", "bo", "ann", "ann"]
    town.cy.expect_text("You are on call", "until Mar 8 8:00 AM", "By a swap")
    town.ann.expect_text("no longer on call", "cy contact")
    chief.submit("Swap them", 422, one=this, other=third)
    assert "changed hands" in chief.text
    chief.submit("Take the swap back", reason="Wrong week").post_again()
    assert turns(chief) == ["ann", "bo", "cy", "ann"]
    assert_says(chief.section("#history"), "taken back: cy contact takes", "Wrong week")
    town.ann.expect_text("You are on call")
    town.cy.expect_text("no longer on call")


@pytest.mark.slow
def test_cover_that_starts_now_at_night_tells_the_taker_at_once_and_the_other_by_day(town, chief):
    town.advance(to="2027-03-03 02:00")
    chief.submit("Save the cover", taker=ids(town.bo), end="2027-03-03T12:00")
    town.bo.expect_text("You are on call", "until Mar 3 12:00 PM")
    town.advance(to="2027-03-03 06:59")
    town.ann.expect_nothing()
    town.advance(minutes=1)
    town.ann.expect_text("no longer on call")
    town.advance(to="2027-03-03 12:00")
    town.ann.expect_text("You are on call", "until Mar 8")
    town.bo.expect_nothing()


@pytest.mark.slow
def test_a_text_that_waits_for_morning_is_dropped_if_the_swap_is_taken_back(town, chief):
    town.advance(to="2027-03-03 02:00")
    chief.submit("Save the cover", taker=ids(town.bo)).submit("Take the swap back")
    town.advance(hours=8)
    town.ann.expect_text("You are on call")


@pytest.mark.slow
def test_cover_is_refused_for_someone_away_or_for_a_time_that_is_over(town, chief):
    away(town, town.bo)
    assert "bo contact is away" in chief.submit("Save the cover", 422, taker=ids(town.bo)).text
    past = {"taker": ids(town.cy), "start": "2027-03-01T08:00", "end": "2027-03-01T09:00"}
    assert "has not passed" in chief.submit("Save the cover", 422, **past).text


@pytest.mark.parametrize(
    ("eve", "day", "at", "says"),
    [("03-13", "03-14", "02:30", "Mar 14 3:00 AM"), ("11-06", "11-07", "01:30", "Nov 7 1:30 AM")],
)
@pytest.mark.slow
def test_a_hand_over_on_the_night_the_clocks_change_is_texted_once_the_evening_before(
    town, eve, day, at, says
):
    town.set_time(f"2027-{eve} 12:00")
    start(town, days="1", first_on=f"2027-{day}", at=at)
    town.catch_up()
    town.advance(to=f"2027-{eve} 20:00")
    town.bo.expect_text(f"on call for Fire (step 1) from {says} until")
    town.advance(to=f"2027-{day} 19:59")
    for officer in (town.ann, town.bo, town.cy):
        officer.expect_nothing()
    assert paged(town) == ["bo"]


def test_after_downtime_only_whoever_is_on_call_by_then_is_told_and_not_at_night(town, chief):
    town.set_time("2027-03-16 03:00")
    town.advance(to="2027-03-16 06:59")
    town.cy.expect_nothing()
    town.advance(days=2)
    town.cy.expect_text("until Mar 22 8:00 AM")
    town.bo.expect_nothing()
    town.ann.expect_nothing()


@pytest.mark.slow
def test_a_text_that_could_not_go_during_its_turn_is_never_sent(town):
    town.twilio.fail(503)
    start(town, first_on="2027-03-02", at="10:05")
    town.advance(minutes=6)
    town.twilio.recover()
    town.advance(minutes=10)
    town.ann.expect_nothing()
    town.bo.expect_text("You are on call")


def test_an_unanswered_alert_pages_whoever_comes_on_and_either_can_answer(town):
    start(town, first_on="2027-03-02", at="10:02")
    town.report()
    town.advance(minutes=2)
    assert sum("NO ANSWER YET" in each.body for each in town.bo.texts()) == 1
    town.ann.text("ACK")
    assert town.stages()["fire"] == "acknowledged"
    town.advance(minutes=30)
    assert not any("Reply ACK" in each.body for each in town.bo.texts())


@pytest.mark.slow
def test_an_answered_spill_that_is_still_open_is_passed_on_with_its_link(town):
    start(town, first_on="2027-03-02", at="10:30")
    assert paged(town) == ["ann"]
    town.advance(minutes=30)
    (text,) = (each.body for each in town.bo.texts() if "R-2027-0001" in each.body)
    assert_says(text, "Open as you came on call", "12 Main St", "Already acknowledged")
    assert "12 Main St" in town.browser().open(link_in(text)).text
    town.advance(hours=12)
    town.bo.expect_nothing()


@pytest.mark.slow
def test_an_absence_passes_the_turn_to_the_stand_in_and_back(town, chief):
    away(town, town.ann, stand_in=town.cy.contact_id)
    town.cy.expect_text("Standing in for ann contact", "until Mar 5 12:00 AM")
    town.ann.catch_up()
    town.advance(to="2027-03-04 20:00")
    town.ann.expect_text("from Mar 5 12:00 AM until Mar 8 8:00 AM")
    assert paged(town) == ["cy"]


@pytest.mark.slow
def test_a_turn_that_falls_to_the_next_member_is_said_alike_everywhere(town, chief):
    away(town, town.ann)
    town.bo.expect_text("You are on call", "ann contact is away with no stand-in")
    for said in (*everywhere(town), town.staff(f"/staff/contacts/{town.ann.contact_id}").text):
        assert_says(said, "ann contact is away with no stand-in", "falls to bo contact from now")
    assert paged(town) == ["bo"]


def test_retiring_the_officer_on_call_tells_the_next_and_moves_nobody_elses_turn(town, chief):
    desk = town.staff(f"/staff/contacts/{town.ann.contact_id}").submit("Retire ann")
    assert "ann contact has turns on call" in desk.text
    town.bo.expect_text("You are on call", "ann contact has left")
    town.ann.expect_nothing()
    assert turns(chief) == ["bo", "bo", "cy", "bo"]
    assert all("but is retired" in said for said in everywhere(town))


@pytest.mark.slow
def test_an_import_that_removes_every_member_warns_first_and_then_tells_the_administrator(
    town, chief
):
    rows = "name,body,phone\nDispatch,fire,978-555-0130\ndpw contact,dpw,978-555-0104"
    plan = import_contacts(town.installation, rows.encode(), "the clerk", replace=True)
    assert any("ann contact has turns on call" in said for said in plan.warnings)
    town.advance(hours=3)
    town.dpw.expect_email("Nobody is on call for Fire, step 1")
    assert all("Nobody is on call for Fire" in said for said in everywhere(town))


@pytest.mark.slow
def test_an_officer_who_texted_stop_is_told_by_email_and_still_paged(town, chief):
    town.bo.text("STOP")
    town.advance(to="2027-03-08 08:00")
    town.bo.expect_email("You are on call for Fire (step 1) until Mar 15")
    town.report()
    assert town.bo.calls()


@pytest.mark.slow
def test_thanks_for_the_text_pages_nobody(town):
    start(town)
    town.ann.text("Ok thanks")
    assert town.api("GET", "/releases") == []


@pytest.mark.slow
def test_ending_a_rotation_puts_everyone_back_on_duty_and_can_be_undone(town, chief):
    chief.submit("End it")
    town.ann.expect_text("has ended")
    assert paged(town) == ["ann", "bo", "cy"]
    chief.submit("Start the rotation again")
    assert paged(town) == ["ann"]


@pytest.mark.slow
def test_a_calendar_shows_swaps_needs_no_sign_in_and_ends_when_it_is_revoked(town, chief):
    def events(url):
        calendar = icalendar.Calendar.from_ical(town.browser().open(url).response.data)
        return [(str(each["summary"]).split()[0], each.end) for each in calendar.walk("VEVENT")]

    chief.submit("Make a calendar address").post_again()
    chief.submit("Make a calendar address", whose=town.bo.contact_id)
    everyone, own = (each["value"] for each in chief.page.select("input[readonly]"))
    chief.submit("Save the cover", taker=ids(town.cy))
    assert events(everyone)[:2] == [
        ("cy", town.local("2027-03-08 08:00")),
        ("bo", town.local("2027-03-15 08:00")),
    ]
    assert {name for name, _ in events(own)} == {"bo"}
    assert not town.staff("/staff/rotations/1", Role.VIEWER).page.select("input[readonly]")
    chief.submit("Revoke this address")
    town.browser().open(everyone, 404)
    chief.submit("End it")
    assert events(own) == []


@pytest.mark.slow
def test_cover_for_part_of_a_night_tells_the_officer_when_they_are_off_and_on_again(town, chief):
    night = {"start": "2027-03-02T22:00", "end": "2027-03-03T02:00"}
    chief.submit("Save the cover", taker=ids(town.bo), **night)
    town.advance(to="2027-03-02 20:00")
    until, again = (each.body for each in town.ann.texts())
    assert_says(until, "until Mar 2 10:00 PM")
    assert_says(again, "from Mar 3 2:00 AM until Mar 8")
    town.bo.expect_text("from Mar 2 10:00 PM until Mar 3 2:00 AM")
    town.advance(days=1)
    town.ann.expect_nothing()
    town.bo.expect_nothing()


@pytest.mark.slow
def test_a_number_that_is_put_right_is_told_of_the_turn(town, chief):
    right = town.stranger("0131")
    town.staff(f"/staff/contacts/{town.ann.contact_id}").submit("Save the con", phone=right.phone)
    right.expect_text("You are on call")


@pytest.mark.slow
def test_a_turn_in_which_the_officer_is_their_own_backup_is_warned_of(town):
    backup = town.add_contact("backup", "fire", "0124", "sms", 2)
    chief = town.staff("/staff/rotations/new/fire", Role.RESPONDER)
    chief.submit("Start", member_ids=ids(backup, town.ann, town.bo, town.cy))
    assert "backup contact is at every step of Fire from now" in chief.text
