"""What the worker does about a text or call after Twilio has taken it."""

from datetime import timedelta

from click.testing import CliRunner

from service.app.cli import serve
from service.app.wiring import create_worker
from tests.support.town import CONTACTS, assert_says, on_both_databases

PAGE = "/staff/releases/R-2027-0001"


def follow_up(town, **later):
    """Let that much time pass, run one round, and return the sids that Twilio was asked about."""
    town.clock.instant += timedelta(**later)
    town.twilio.fetched.clear()
    town.worker.follow_up()
    town.work()
    return set(town.twilio.fetched)


@on_both_databases
def test_a_text_that_failed_without_a_receipt_is_found_out_and_its_notice_is_owed_again(make_town):
    town = make_town(contacts=CONTACTS | {"dpw": ("dpw", "0104", "sms", 1)})
    town.report(reporter={})
    lost, arrived, receipted = (each.expect_text() for each in (town.dpw, town.police, town.fire))
    town.twilio.statuses = {lost.sid: ("undelivered", 30005), arrived.sid: ("delivered", None)}
    town.receipt(receipted, "delivered")
    town.sendgrid.fail(500)
    silent = {text.sid for text in town.twilio.texts} - {receipted.sid}

    assert follow_up(town, seconds=100) == set()
    assert town.obligation("immediate_notice", "dpw")["state"] == "met"
    assert follow_up(town, seconds=20) == silent
    assert town.obligation("immediate_notice", "dpw")["met_at"] is None
    assert town.stages()["police"] == "delivered"
    assert len(town.dpw.calls()) == 1

    # The receipt, when it does come, is nothing new.
    town.receipt(lost, "undelivered", "30005")
    assert town.rows("SELECT count(*) FROM journal_entries WHERE kind = 'message_failed'") == [(1,)]


def test_twilio_is_asked_three_times_at_most_whatever_restarts_and_outages_come(make_town):
    town = make_town(contacts={"select_board": ("select_board", "0105", "sms", 1)})
    town.report(reporter={})
    town.worker_is_up = False
    asked = {town.select_board.expect_text().sid}

    town.twilio.fail(500, times=1)
    assert [follow_up(town, minutes=2), follow_up(town, seconds=30)] == [set(), set()]
    assert follow_up(town, seconds=30) == asked
    town.worker.stop()
    town.worker = create_worker(town.installation)
    assert follow_up(town, minutes=16) == set()
    assert follow_up(town, minutes=1) == asked
    town.twilio.fail(404, times=1)
    follow_up(town, hours=12)
    assert follow_up(town, days=1) == set()

    assert town.stages()["select_board"] == "sent"
    assert town.rows("SELECT detail FROM message_attempts WHERE outcome LIKE 'asked%'") == [
        ("queued",),
        ("queued",),
        ("Twilio has no record of it",),
    ]


def test_a_backlog_is_asked_after_a_little_at_a_time_and_an_old_one_not_at_all(town):
    for _ in range(5):
        town.report(reporter={})
    town.worker_is_up = False

    town.twilio.fail(503)
    before = town.twilio.requests
    follow_up(town, hours=1)
    assert town.twilio.requests - before == 3
    town.twilio.recover()
    assert [len(follow_up(town, seconds=s)) for s in (60, 9, 1, 10)] == [20, 0, 5, 0]
    assert follow_up(town, days=8) == set()


def test_an_acknowledgement_hangs_up_that_bodys_ringing_call_and_no_other(make_town):
    called = {key: (*row[:2], "sms voice", 1) for key, row in CONTACTS.items()}
    town = make_town(contacts=called)
    town.report(reporter={})
    offices = town.fire, town.chief, town.police, town.dpw
    fire, chief, police, dpw = (each.calls()[0] for each in offices)
    town.twilio.statuses = {police.sid: ("in-progress", None), dpw.sid: ("no-answer", None)}

    town.everyone_acknowledges()
    town.twilio.fail(500, to=town.fire.phone, times=1)
    follow_up(town)
    follow_up(town, seconds=10)
    assert town.twilio.hung_up == [fire.sid]
    town.receipt(fire, "canceled")
    assert "already acknowledged" in town.press(police, "1")
    page = town.staff(PAGE).follow("whole timeline").text
    assert page.count("hung up, as it was no longer needed") == 1 and "failed" not in page

    town.fire.text("STAND DOWN")
    follow_up(town)
    assert chief.sid in town.twilio.hung_up
    before = town.twilio.requests
    follow_up(town, seconds=30)
    assert town.twilio.requests == before


def test_a_call_that_ends_unreported_or_is_cancelled_elsewhere_has_told_nobody(paged):
    paged.report(reporter={})
    (fire,), (police,) = paged.fire.calls(), paged.police.calls()
    paged.twilio.statuses[fire.sid] = ("completed", None)
    paged.receipt(police, "canceled")
    follow_up(paged, minutes=2)
    assert_says(paged.staff(PAGE).text, "failed: the call ended", "failed: the call was cancelled")


def test_a_running_worker_hangs_up_a_call_that_was_answered_for_as_it_was_being_placed(make_town):
    town = make_town(contacts={"fire": ("fire", "0101", "sms voice", 1)})
    town.worker_is_up = False
    town.twilio.delay = 60
    town.report(reporter={})
    town.worker.start()
    town.twilio.wait_for(lambda: town.twilio.calls)
    town.fire.text("ACK")
    town.twilio.recover()
    assert town.twilio.wait_for(lambda: town.twilio.hung_up, 30) == [town.twilio.calls[0].sid]


def test_the_tick_command_follows_up_and_acts_on_what_it_learns(town, monkeypatch):
    town.report(reporter={})
    town.twilio.statuses[town.dpw.expect_text().sid] = ("undelivered", 30006)
    town.clock.instant += timedelta(minutes=2)
    monkeypatch.setattr(serve, "open_installation", lambda: town.installation)
    assert CliRunner().invoke(serve.tick).exit_code == 0
    assert len(town.dpw.calls()) == 1
