"""What was written before an outage is judged again as it leaves."""

from tests.support.town import MUD, assert_says, on_both_databases


def come_back(town, at):
    town.set_time(at)
    town.twilio.recover()
    town.worker_is_up = True
    town.work()


@on_both_databases
def test_nothing_is_texted_to_a_resident_at_two_on_a_sunday_morning(town):
    town.worker_is_up = False
    town.report(MUD)
    come_back(town, "2027-03-07 02:00")
    town.advance(to="2027-03-08 07:59")
    assert town.reporter.texts() == []
    town.advance(to="2027-03-08 12:00")
    receipt, reminder = town.reporter.texts()
    assert "has your spill report" in receipt.body and "overdue" in reminder.body


def test_a_reminder_that_twilio_would_not_take_by_closing_waits_for_the_morning(town):
    town.report(MUD)
    town.advance(to="2027-03-04 08:59")
    town.catch_up()
    town.twilio.fail(503)
    town.advance(to="2027-03-04 09:00")
    come_back(town, "2027-03-04 23:00")
    town.advance(to="2027-03-05 07:59")
    assert town.reporter.texts() == []


def test_a_warning_of_a_deadline_is_not_sent_once_the_deadline_has_passed(town):
    town.report(MUD)
    town.advance(to="2027-03-05 08:59")
    town.catch_up()
    town.twilio.fail(503)
    town.advance(to="2027-03-05 09:00")
    come_back(town, "2027-03-08 08:30")
    assert town.reporter.texts() == []
    assert "not sent, as its deadline had passed" in town.staff("/staff/releases/R-2027-0001").text
    town.advance(hours=1)
    town.reporter.expect_text("overdue")


def test_a_receipt_for_a_report_made_at_night_still_goes_at_once(town):
    town.set_time("2027-03-07 02:00")
    town.report(MUD)
    town.reporter.expect_text("has your spill report")


@on_both_databases
def test_an_alert_that_is_days_old_says_so_first_and_rings_each_phone_once(paged):
    paged.worker_is_up = False
    paged.report()
    come_back(paged, "2027-03-07 02:00")
    paged.advance(hours=2)
    late = "LATE, from 4 days ago: "
    assert paged.fire.expect_text("diesel").body.startswith(late)
    assert paged.fire.expect_email("diesel").subject.startswith(late)
    (call,) = paged.fire.calls()
    assert f">{late}" in call.twiml
    paged.fire_backup.expect_nothing()
    assert paged.reporter.texts() == []
    assert any("Paging has now stopped" in email.text for email in paged.admin.emails())
    assert "R-2027-0001" in paged.staff().section("#unanswered")
    assert late in paged.staff("/staff/releases/R-2027-0001").follow("whole timeline").text


def test_an_alert_that_is_an_hour_old_says_so_and_still_escalates(paged):
    paged.twilio.fail(503)
    paged.report()
    come_back(paged, "2027-03-02 11:30")
    assert paged.fire.texts()[0].body.startswith("LATE, from 90 minutes ago: HAZARDOUS")
    assert_says(paged.fire_backup.texts()[0].body, "LATE, from 90 minutes ago: NO ANSWER YET")


def test_an_old_report_that_turns_out_hazardous_is_fresh_news(paged):
    paged.report(MUD)
    paged.advance(days=2)
    paged.catch_up()
    paged.reporter.text("R-2027-0001 it was diesel")
    assert paged.fire.texts()[0].body.startswith("HAZARDOUS")
    paged.advance(minutes=15)
    assert all(text.body.startswith("NO ANSWER YET") for text in paged.fire_backup.texts()[:2])
    assert len(paged.fire.calls()) > 1
