"""When a body stays silent."""

from datetime import timedelta

import pytest

from service import limits
from service.town.contacts.changes import retire
from service.town.contacts.models import Contact
from tests.support.town import CONTACTS, MUD, assert_says, link_in, on_both_databases


@on_both_databases
def test_a_silent_body_escalates_after_five_minutes_and_only_that_body(paged):
    paged.report()
    paged.fire.text("ACK")
    paged.police.text("ACK")
    paged.catch_up()
    paged.advance(minutes=4, seconds=59)
    paged.expect_silence()
    paged.advance(seconds=1)
    paged.dpw_backup.expect_text("NO ANSWER YET", "diesel", "12 Main St")
    paged.expect_silence()
    paged.dpw_backup.text("ack")
    paged.advance(hours=3)
    paged.expect_silence()


def test_after_the_last_step_it_repeats_twice_and_tells_the_administrator_and_who_answered(paged):
    paged.report()
    paged.fire.text("ACK")
    paged.police.text("ACK")
    paged.advance(minutes=9)
    paged.catch_up()
    paged.advance(minutes=1)
    paged.admin.expect_email("No answer from DPW")
    paged.fire.expect_text("DPW has NOT acknowledged R-2027-0001", "radio")
    paged.select_board.expect_nothing()
    paged.advance(hours=12)
    assert len(paged.dpw.texts()) == len(paged.dpw_backup.texts()) == 2
    paged.admin.expect_email("Paging has now stopped")
    assert "No answer from DPW" in paged.staff().section("#unanswered")


def test_an_empty_step_costs_no_time(make_town):
    town = make_town(
        contacts=CONTACTS | {"dpw": ("dpw", "0104", "sms", 2), "last": ("dpw", "0114", "sms", 7)}
    )
    town.add_contact("mute", "dpw", "0115", "", 3)
    town.report()
    town.dpw.expect_text("diesel")
    town.advance(minutes=5)
    town.last.expect_text("diesel")


def test_the_reporter_is_told_to_phone_if_fire_is_silent_for_ten_minutes(paged):
    link = link_in(paged.reporter.text("diesel in the drain"))
    paged.police.text("ACK")
    paged.advance(minutes=9)
    paged.reporter.expect_nothing()
    paged.advance(minutes=1)
    paged.reporter.expect_text("Fire has NOT yet acknowledged", "911")
    assert "Fire has not acknowledged" in paged.browser().open(link).text
    paged.fire.text("ACK")
    assert "Fire has not acknowledged" not in paged.browser().open(link).text


def test_word_that_fire_is_silent_is_withdrawn_if_fire_answers_before_it_can_be_sent(paged):
    paged.reporter.text("diesel in the drain")
    paged.twilio.fail(503, to=paged.reporter.phone)
    paged.advance(minutes=10)
    paged.fire.text("ACK")
    paged.twilio.recover()
    paged.advance(minutes=1)
    paged.reporter.expect_nothing()


def test_word_that_fire_is_silent_is_not_repeated_once_fire_has_answered(paged):
    paged.reporter.text("diesel in the drain")
    paged.reporter.catch_up()
    paged.advance(minutes=10)
    (word,) = paged.reporter.texts()
    paged.fire.text("ACK")
    paged.receipt(word, "undelivered", "30003")
    paged.advance(minutes=1)
    paged.reporter.expect_nothing()


def test_the_reporters_page_shows_sent_delivered_and_acknowledged_for_each_body(paged):
    reporter = paged.fill_in_form()
    paged.receipt(paged.police.expect_text(), "delivered")
    paged.fire.text("ACK")
    rows = [
        row.get_text() for row in reporter.open(reporter.url).page.select_one(".rows").select("li")
    ]
    for row, words in zip(rows, ["Acknowledged", "Delivered", "Sent", "Sent"], strict=True):
        assert words in row


def test_escalation_goes_on_from_where_it_was_after_downtime(paged):
    paged.report()
    paged.catch_up()
    paged.clock.instant += timedelta(hours=9)
    paged.work()
    paged.dpw_backup.expect_text("diesel")
    paged.dpw.expect_nothing()


def test_a_drill_is_marked_shows_who_answered_how_fast_and_is_no_release(paged):
    staff = paged.staff("/staff/drills").submit("Send a drill now")
    staff.post_again()
    paged.fire.expect_text("DRILL", "D-2027-0001")
    assert "drill" in paged.fire.calls()[0].twiml
    paged.advance(seconds=75)
    paged.fire.text("ACK")
    assert_says(staff.open("/staff/drills").text, "after 1 min 15 s, by fire contact", "No answer")
    paged.advance(hours=1)
    assert all("DRILL" in text.body for text in paged.twilio.texts)
    assert all("DRILL" in email.subject for email in paged.sendgrid.emails)
    assert "Drill" in paged.browser().open(link_in(paged.dpw.texts()[0].body)).text
    assert "Did not answer" in staff.follow("D-2027-0001").text
    assert paged.api("GET", "/releases") == []
    assert paged.report()["reference"] == "R-2027-0001"


@pytest.mark.slow
def test_a_monthly_drill_goes_on_a_business_day_until_it_is_turned_off(paged):
    staff = paged.staff("/staff/drills").submit("Save the schedule", day_of_month="19", at="10:00")
    paged.advance(to="2027-04-20 09:59")
    assert len(paged.select_board.texts()) == 1
    paged.advance(minutes=1)
    paged.select_board.expect_text("D-2027-0002")
    staff.submit("Save the schedule", day_of_month="")
    paged.advance(days=70)
    assert paged.select_board.texts() == []


@on_both_databases
@pytest.mark.slow
def test_thirty_reports_of_one_slick_are_all_kept_and_past_the_limit_bundled(paged):
    for n in range(30):
        words = "chlorine leak at the pool" if n == 25 else "oil slick in the harbor"
        paged.stranger(f"{200 + n:04}").text(words)
        if n == 0:
            paged.select_board.expect_text("R-2027-0001")
        paged.advance(seconds=5)
    paged.advance(minutes=1)
    assert len(paged.api("GET", "/releases")) == 30
    texts = [text.body for text in paged.select_board.texts()]
    summaries = [text for text in texts if text.startswith("SUMMARY")]
    assert (len(texts) - len(summaries), len(summaries)) == (limits.FLOOD_OVERALL, 2)
    assert any(text.startswith("HAZARDOUS spill R-2027-0026") for text in texts)
    emailed = " ".join(email.text for email in paged.select_board.emails())
    assert all(f"R-2027-{n:04}" in emailed for n in range(1, 31))
    assert paged.obligation("immediate_notice", "police", "R-2027-0027")["state"] == "met"
    assert "978-555-0226" in paged.browser().open(link_in(summaries[1])).text

    paged.fire.text("ACK S-2027-0002")
    assert paged.stages("R-2027-0027")["fire"] == "acknowledged"
    assert "S-2027-0002" in paged.staff("/staff/releases/R-2027-0027").follow("S-2027-0002").text


@pytest.mark.slow
def test_one_noisy_sender_delays_nobody_else(paged):
    for n in range(25):
        paged.fill_in_form(f"oil {n}", "198.51.100.9")
    assert len(paged.select_board.texts()) == limits.FLOOD_PER_SENDER
    assert paged.stages("R-2027-0025")["fire"] == "sending"
    paged.fill_in_form("gasoline on Broadway")
    paged.select_board.expect_text("gasoline")
    paged.advance(minutes=1)
    assert sum("SUMMARY of 22" in text.body for text in paged.select_board.texts()) == 1


def test_token_callers_are_exempt_from_flood_control(town):
    for _ in range(12):
        town.report()
    assert len(town.select_board.texts()) == 12


def test_behind_a_proxy_senders_are_told_apart_by_their_forwarded_address(make_town):
    town = make_town(SPILLWIRE_PUBLIC_URL="https://town.example")
    for n in range(5):
        headers = {"X-Forwarded-For": f"198.51.100.{n}"}
        town.client.post("/report", data={"description": "oil"}, headers=headers)
    town.work()
    assert len(town.select_board.texts()) == 5


def test_a_snow_day_moves_an_open_deadline_and_its_reminders_and_never_back(town):
    town.set_time("2027-03-02 22:30")
    town.report(MUD)
    town.report(MUD, notified_at="2027-03-01T10:00", reporter={})
    town.api("POST", "/releases/R-2027-0002/confirmation", {"signed_by": "Pat"})
    staff = town.staff("/staff/calendar").submit("Enter it", day="2027-03-04", reason="Snow")
    assert town.release()["confirmation_due"] == "2027-03-08"
    assert town.release("R-2027-0002")["confirmation_due"] == "2027-03-04"
    town.reporter.catch_up()
    town.advance(to="2027-03-03 12:00")
    town.reporter.expect_text("Mon Mar 8")
    town.reporter.catch_up()
    town.advance(to="2027-03-05 08:59")
    town.reporter.expect_nothing()
    town.advance(minutes=1)
    town.reporter.expect_text("Mon Mar 8")
    staff.submit("Remove")
    assert town.release()["confirmation_due"] == "2027-03-08"
    assert (
        "moved from Fri Mar 5, 2027 to Mon Mar 8, 2027"
        in staff.open("/staff/releases/R-2027-0001").text
    )


def test_a_contact_retired_in_the_middle_of_an_alert_is_stepped_over(paged):
    last = paged.add_contact("last", "dpw", "0124", "sms", 3)
    paged.report()
    with paged.installation.writing() as tx:
        retire(tx, tx.session.get(Contact, paged.dpw_backup.contact_id), "a test")
    paged.advance(minutes=5)
    last.expect_text("diesel")
    paged.dpw_backup.expect_nothing()
