"""The conversation after a first text."""

import pytest

from service.core.errors import Refusal
from tests.support.imports import import_facilities
from tests.support.town import assert_says, link_in, on_both_databases

PAGE = "/staff/releases/R-2027-0001"
REGISTER = b"""Facility;Type;Address;Contact;Phone
Harbor Fuel;Industrial;3 T Wharf;Pat Doe;(978) 555-0150
"""


def count(town):
    return len(town.api("GET", "/releases"))


@on_both_databases
def test_it_asks_only_for_what_is_missing_one_question_at_a_time(town):
    pat = town.reporter
    first = pat.text("diesel spill")
    assert first.endswith("Where is it? Give an address or a landmark.") and first.count("?") == 1
    town.fire.expect_text("diesel")
    assert "How much" in pat.text("behind the fish shack")
    town.fire.expect_text("UPDATE", "behind the fish shack")
    assert "MINE or SAW" in pat.text("15")
    town.fire.expect_text("UPDATE", "15 gal")
    assert "Which company" in pat.text("mine")
    last = pat.text("Harbor Fuel")
    assert "?" not in last and "CONFIRM" in last
    assert town.fire.texts() == [] and pat.text("thanks!") == ""
    release = town.release()
    assert (release["location"], release["gallons"]) == ("behind the fish shack", 15)
    assert (release["facility"]["name"], release["reporter"]["responsible"]) == (
        "Harbor Fuel",
        True,
    )
    assert count(town) == 1


def test_a_text_that_says_it_all_is_asked_only_whose_it_is(town):
    first = town.reporter.text("I just saw 5 gallons of paint spill at 8 Broadway")
    assert first.count("?") == 1 and first.endswith("Reply MINE or SAW.")
    assert "?" not in town.reporter.text("SAW")
    assert town.release()["confirmation_due"] is None


def test_answers_are_taken_in_any_order(town):
    pat = town.reporter
    pat.text("oil spill")
    pat.text("saw it")
    pat.text("about 2 drums")
    pat.text("12 Main St")
    release = town.release()
    assert (release["location"], release["gallons"]) == ("12 Main St", 110)
    assert release["reporter"]["responsible"] is False and count(town) == 1


def test_a_company_with_oil_in_its_name_raises_no_alarm_and_a_home_keeps_no_record(town):
    for person, answer in ((town.reporter, "Cape Oil Co"), (town.stranger("0160"), "home")):
        person.text("we spilled 3 gallons of milk at 4 Main St")
        assert "Which company" in person.text("mine")
        person.text(answer)
    town.police.expect_nothing()
    assert town.release()["facility"]["name"] == "Cape Oil Co"
    assert town.release("R-2027-0002")["retain_until"] is None


@pytest.mark.parametrize(
    "more", ["there is hydraulic oil in it too", "a drum of zorbex is leaking as well"]
)
def test_a_follow_up_that_reveals_a_hazard_raises_the_class_at_once(town, more):
    town.reporter.text("mud spilled at 4 Main St")
    town.police.expect_nothing()
    assert town.reporter.text(more).startswith("Phone dispatch now")
    town.police.expect_text("R-2027-0001")
    assert count(town) == 1


@pytest.mark.parametrize(
    ("second", "minutes", "reports"),
    [
        ("paint spilled at 30 Broadway", 0, 2),
        ("another spill here, more diesel", 0, 2),
        ("SPILL diesel again", 0, 2),
        ("diesel leaking at 30 Broadway", 45, 2),
        ("more diesel", 7 * 60, 2),
        ("the diesel is now running down Broadway", 5, 1),
        ("spill is bigger than I thought", 5, 1),
        ("sorry, it is gasoline, at 14 Main St", 5, 1),
        ("diesel spill at 12 Main St", 0, 1),
    ],
)
def test_only_a_clearly_new_spill_is_a_new_report(town, second, minutes, reports):
    town.reporter.text("diesel spill at 12 Main St")
    town.clock.instant = town.local(f"2027-03-02 {10 + minutes // 60}:{minutes % 60:02}")
    town.reporter.text(second)
    assert count(town) == reports


def test_a_long_text_that_arrives_as_three_out_of_order_stays_one_report(town):
    parts = [
        "(3/3) and I will be here until six if anyone wants me",
        "(1/3) Our truck lost a lot of diesel at 12 Main St and",
        "(2/3) some paint from the load spilled on Broadway",
    ]
    for part in parts:
        town.reporter.text(part)
    assert count(town) == 1
    assert_says(town.staff(PAGE).text, *parts)


def test_a_text_that_is_no_report_alerts_nobody_until_its_sender_replies_spill(town):
    assert_says(town.reporter.text("hi"), "Nobody was alerted", "reply SPILL")
    town.expect_silence()
    assert_says(town.staff().section("#other-texts"), "978-555-0150", "hi")
    assert_says(town.reporter.text("Spill"), "R-2027-0001", "Where is it?")
    town.police.expect_text("UNKNOWN", "hi")
    assert "What spilled" in town.reporter.text("9 Granite St")


def test_status_gives_the_state(town):
    assert "no such report" in town.reporter.text("status")
    town.reporter.text("20 gallons of diesel at 12 Main St")
    town.fire.text("ack")
    assert_says(
        town.reporter.text("STATUS"),
        "R-2027-0001: hazardous",
        "Fire: acknowledged",
        "Police: sent",
        "due Fri Mar 5",
    )
    assert count(town) == 1


@on_both_databases
def test_someone_with_no_browser_does_it_all_by_text(town):
    pat = town.reporter
    first = pat.text("we spilled 20 gallons of diesel at 12 Main St")
    assert_says(first, "MassDEP 1-888-304-1133 within 2 hours")
    town.everyone_acknowledges()
    town.advance(to="2027-03-04 09:00")
    pat.expect_text("Reply CONFIRM")
    town.catch_up()
    assert "contain it" in pat.text("Confirm")
    assert "happen again" in pat.text("Put pads on the diesel and swept up")
    assert_says(pat.text("Replaced the hose"), "diesel, 20 gal", "swept up", "the hose", "SIGN")
    assert_says(pat.text("SIGN Pat Doe"), "is received", "on site until")
    assert town.chief.expect_email("Pat Doe").attachments
    assert town.release()["confirmation"]["prevention"] == "Replaced the hose"
    assert town.obligation("confirmation")["state"] == "met" and count(town) == 1
    assert "already confirmed" in pat.text("CONFIRM")


def test_a_new_spill_in_the_middle_of_confirming_is_not_taken_for_an_answer(town):
    town.reporter.text("we spilled mud at 12 Main St")
    town.reporter.text("CONFIRM")
    assert "R-2027-0002" in town.reporter.text("gasoline leaking at 30 Broadway")
    assert "CONFIRM 2 for R-2027-0002" in town.reporter.text("confirm")
    assert "No written" in town.stranger("0177").text("CONFIRM 1")


def test_days_later_saw_still_ends_the_chase(town):
    town.reporter.text("mud all over Main St")
    town.advance(days=2)
    assert "MINE or SAW" in town.reporter.text("not mine")
    town.reporter.text("SAW")
    assert town.release()["confirmation_due"] is None and count(town) == 1


def test_a_registered_number_fills_in_its_facility(town):
    assert import_facilities(town.installation, REGISTER, "a test").counts["added"] == 1
    assert import_facilities(town.installation, REGISTER, "a test").counts["unchanged"] == 1
    assert "How much" in town.reporter.text("diesel leak")
    town.fire.expect_text("3 T Wharf")
    release = town.release()
    assert release["facility"] == {"name": "Harbor Fuel", "type": "industrial"}
    assert release["reporter"]["name"] == "Pat Doe"


def test_a_bad_row_of_facilities_is_named_and_nothing_changes(town):
    with pytest.raises(Refusal, match=r"(?i)row 3.*castle"):
        import_facilities(town.installation, REGISTER + b"Keep;castle;;;\n", "a test")
    assert town.rows("SELECT * FROM facilities") == []


@pytest.mark.slow
def test_an_auto_reply_answers_no_question_and_starts_no_loop(town):
    town.reporter.text("oil spill")
    assert town.reporter.text("Auto-reply: I can't talk right now, I will get back to you") == ""
    assert town.release()["location"] is None
    replies = [town.reporter.text(f"Ticket {n} has been received by our team") for n in range(40)]
    assert replies[-15:] == [""] * 15 and count(town) == 1
    assert "R-2027-0002" in town.stranger("0160").text("I'm driving and there is oil all over 127")


def test_fire_gets_the_guide_number_and_responders_see_the_advice(town):
    town.report()
    fire = town.fire.expect_text("ERG guide 128").body
    assert "ERG" not in town.police.expect_text().body
    page = town.browser().open(link_in(fire)).text
    assert_says(page, "May also be required", "1-888-304-1133", "12:00 PM", "1-800-424-8802")


def test_an_unknown_amount_says_call_to_be_safe_and_mud_needs_no_call(town):
    assert "call to be safe: MassDEP" in town.reporter.text("heating oil on the driveway")
    assert "MassDEP" not in town.stranger("0160").text("mud on the driveway")


def test_the_two_hour_clock_runs_until_the_call_is_recorded(town):
    reporter = town.fill_in_form()
    town.everyone_acknowledges()
    town.advance(hours=2, seconds=1)
    assert "Call to MassDEP" in town.staff().section("#overdue")
    reporter.open(reporter.url).submit("The call was made", 422, at="2027-03-09T10:00")
    reporter.submit("The call was made", at="2027-03-02T11:15", remark="RTN 3-0001")
    assert_says(reporter.text, "Called", "RTN 3-0001", "due by Sat May 1, 2027")
    assert town.obligation("agency_call", "massdep")["state"] == "met"


def test_staff_can_record_that_no_call_is_needed(town):
    town.report()
    town.staff(PAGE).submit("No call is needed", remark="All inside the bund")
    assert town.obligation("agency_call", "massdep")["state"] == "waived"
