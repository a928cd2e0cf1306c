"""Catching up, as the real commands do it and after a real restore."""

from datetime import UTC, datetime

import pytest

from tests.service.app.test_after_a_restore import Disaster
from tests.support.processes import Worker, run
from tests.support.town import DIESEL, assert_says, on_both_databases

pytestmark = pytest.mark.slow


def receive(town, sender):
    town.twilio.receive(sender, DIESEL, datetime.now(UTC), error_code=11200)


def test_tick_pages_a_text_that_came_while_nothing_ran(town):
    receive(town, town.reporter.phone)
    run(town.environ, "tick")
    town.fire.expect_text("LATE", "diesel")


@on_both_databases
def test_two_workers_file_and_answer_each_missed_text_once(town):
    senders = [f"+1978555016{number}" for number in range(4)]
    for sender in senders:
        receive(town, sender)

    def replies():
        return sorted(text.to for text in town.twilio.texts if "LATE reply" in text.body)

    with Worker(town.environ), Worker(town.environ):
        town.twilio.wait_for(lambda: len(replies()) >= len(senders), timeout=30)
    assert replies() == senders and town.rows("SELECT count(*) FROM releases") == [(4,)]


def test_a_restore_brings_back_the_texts_since_its_backup_and_no_others(town, tmp_path, make_town):
    def text(person, body):
        sid = town.twilio.receive(person.phone, body, town.clock.now()).sid
        person.text(body, MessageSid=sid)
        town.advance(hours=9)
        town.worker.catch_up()

    disaster = Disaster(town, tmp_path, make_town, None)
    text(town.reporter, DIESEL)
    disaster.back_up()
    text(town.stranger("0160"), "Chlorine leak at 3 Broadway")
    text(town.fire, "NO RELEASE 2")
    town = disaster.restore(hours=1)
    assert town.worker.catch_up() == 2
    town.work()
    assert_says(" ".join(each.body for each in town.fire.texts()), "LATE", "chlorine")
    assert town.rows("SELECT no_release_at FROM releases") == [(None,), (None,)]
