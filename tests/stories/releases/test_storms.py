"""Many spills at once, on a number that Twilio drains at three segments a second."""

from datetime import timedelta

import pytest

from service.app.wiring import create_worker
from service.core.errors import Refusal
from service.core.journal.records import town_record
from service.core.outbox import queue
from service.core.outbox.models import Audience, Rank
from service.core.outbox.queue import Draft, Route, Words
from service.core.providers.sending import Channel
from service.core.settings import read_settings
from tests.support.town import DIESEL, LADDER, assert_says, on_both_databases
from workflows.common.text import TWO_SEGMENTS, segments, septets


@pytest.fixture
def slow(make_town):
    return make_town(TWILIO_SEGMENTS_PER_SECOND="3", contacts=LADDER)


def left_in_order(town, channel="sms"):
    """(address, seconds after the first) of each message that has gone."""
    with town.installation.reading() as tx:
        found = [
            message
            for (record_id,) in town.rows("SELECT id FROM records")
            for message in queue.messages_of(tx, record_id)
            if message.channel == channel and message.sent_at
        ]
    found.sort(key=lambda each: each.sent_at)
    return [(m.address, (m.sent_at - found[0].sent_at).total_seconds()) for m in found]


def storm(town, spills=10):
    town.worker_is_up = False
    for number in range(spills):
        town.report(location=f"{number + 1} Main St")
    town.worker_is_up = True


def queue_reminders(town, count):
    with town.installation.writing() as tx:
        routes = (
            Route(Channel.SMS, f"+1978556{n:04d}", "a resident", Audience.REPORTER)
            for n in range(count)
        )
        drafts = (Draft(route, Words("Please confirm."), rank=Rank.PAPERWORK) for route in routes)
        queue.enqueue(tx, town_record(tx).id, "reminder", drafts)


def pulse(town, worker=None):
    """What a running worker does four times a second."""
    dispatcher = (worker or town.worker)._dispatcher
    dispatcher.step()
    dispatcher.drain(claiming=False)


@on_both_databases
def test_in_a_storm_fire_hears_first_then_those_who_must_answer_and_replies_last(slow):
    storm(slow, 4)
    slow.work()
    order = [address for address, _ in left_in_order(slow)]
    assert order[:4] == [slow.fire.phone] * 4
    assert set(order[4:16]) == {slow.chief.phone, slow.police.phone, slow.dpw.phone}
    assert order[16:] == [slow.select_board.phone] * 4 + [slow.reporter.phone] * 4


def test_texts_and_calls_leave_as_fast_as_twilio_sends_them_and_no_faster(slow):
    storm(slow, 4)
    slow.work()
    drained = sum(segments(text.body) for text in slow.twilio.texts) / 3
    assert drained - 2 < left_in_order(slow)[-1][1] < drained
    calls = left_in_order(slow, "voice")
    assert [address for address, _ in calls] == [slow.fire.phone] * 4 + [slow.police.phone] * 4
    assert 5 <= calls[-1][1] <= 7


def test_one_report_on_a_quiet_line_goes_all_at_once(slow):
    began = slow.clock.now()
    slow.reporter.text(f"{DIESEL} at 12 Main St")
    assert (len(slow.twilio.texts), len(slow.twilio.calls), slow.clock.now()) == (5, 2, began)


@on_both_databases
def test_an_alert_overtakes_a_mornings_reminders(slow):
    slow.worker_is_up = False
    queue_reminders(slow, 300)
    for _ in range(8):
        pulse(slow)
        slow.clock.sleep(0.25)
    ahead = len(slow.twilio.texts)
    assert 6 <= ahead <= 8
    slow.report()
    pulse(slow)
    assert [text.to for text in slow.twilio.texts[ahead:]] == [slow.fire.phone]


@on_both_databases
def test_two_workers_keep_one_pace(slow):
    second = create_worker(slow.installation)
    queue_reminders(slow, 50)
    for _ in range(8):
        pulse(slow)
        pulse(slow, second)
        slow.clock.sleep(0.25)
    second.stop()
    assert 6 <= len(slow.twilio.texts) <= 8


def test_texts_that_twilio_refused_take_up_no_time_on_the_line(slow):
    slow.twilio.fail(503)
    slow.worker_is_up = False
    slow.report()
    pulse(slow)
    slow.twilio.recover()
    slow.report()
    pulse(slow)
    assert len(slow.twilio.texts) == 6


def test_a_clock_that_is_set_back_does_not_stop_the_line(slow):
    slow.report()
    slow.catch_up()
    slow.clock.instant -= timedelta(hours=1)
    began = slow.clock.now()
    slow.report()
    assert len(slow.police.texts()) == 1 and slow.clock.now() == began


@pytest.mark.parametrize("typed", ["0", "-3", "fast", "nan", "inf", "3/s"])
def test_a_pace_that_is_no_number_is_refused(typed):
    with pytest.raises(Refusal, match="TWILIO_SEGMENTS_PER_SECOND"):
        read_settings({"TWILIO_SEGMENTS_PER_SECOND": typed})


def test_an_all_clear_that_is_still_waiting_never_follows_the_alert_that_replaces_it(town):
    town.reporter.text(f"{DIESEL} at 12 Main St")
    town.catch_up()
    town.worker_is_up = False
    town.fire.text("STAND DOWN")
    town.advance(seconds=5)
    town.worker_is_up = True
    town.reporter.text("it is now 500 gallons and on fire")
    assert not any("stood down" in text.body for text in town.police.texts())
    assert town.twilio.texts[5:]


def flood(town, *texts):
    """Ten reports use up the town's allowance of single pages. The texts follow them."""
    for some, first in (([f"{DIESEL} at 12 Main St"] * 10, 200), (texts, 210)):
        town.catch_up()
        town.worker_is_up = False
        for number, words in enumerate(some, first):
            town.stranger(f"{number:04d}").text(words)
        town.worker_is_up = True
        town.work()
    return town.fire.texts()


def test_a_flood_never_holds_a_hazard_that_nobody_has_been_told_of(town):
    smells = ["something smelly is leaking into the drain"] * 3
    (text,) = flood(town, *smells, "chlorine leak at 4 Pool Rd", "chlorine leak at 4 Pool Rd")
    assert_says(text.body, "HAZARDOUS", "chlorine", "4 Pool Rd")


def test_a_flood_never_holds_people_in_danger_or_a_far_larger_spill(town):
    hurt = "diesel leak at 40 Pool Rd, two men collapsed"
    texts = flood(town, hurt, hurt, "3000 gallons of diesel spilled at 1 Wharf Rd")
    assert sorted("collapsed" in text.body for text in texts) == [False, True]
    assert any("3,000 gal" in text.body for text in texts)


def test_a_held_report_is_paged_the_moment_that_it_names_a_new_hazard(town):
    assert flood(town, "something smelly is leaking into the drain at 4 Pool Rd") == []
    town.stranger("0210").text("it is chlorine")
    assert_says(town.fire.texts()[0].body, "HAZARDOUS", "chlorine", "4 Pool Rd")


@pytest.mark.slow
def test_a_summary_leads_with_the_gravest_and_gives_every_place_whole(town):
    places = [f"{number} South Street Extension" for number in range(101, 117)]
    smells = [f"something smelly is leaking into the drain at {place}" for place in places]
    assert flood(town, *smells, "30 gal of diesel spilled at 9 Wharf Rd") == []
    town.advance(minutes=1)
    texts = sorted((text.body for text in town.fire.texts()), key=lambda t: "SUMMARY" not in t)
    assert texts[0].partition("AM: ")[2].startswith("R-2027-0027 diesel, 9 Wharf Rd, 30 gal")
    assert_says(texts[0], "ACK S1", "more")
    assert_says(" ".join(texts), *(place.removesuffix(" Extension") for place in places))
    assert all(septets(text) <= TWO_SEGMENTS and "..." not in text for text in texts)

    town.advance(minutes=5)
    assert not any("continued" in text.body for text in town.fire.texts())
