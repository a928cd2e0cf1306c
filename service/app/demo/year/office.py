"""The office's own year: clearing the desk, the digests, and two drills."""

from datetime import time, timedelta
from functools import partial
from random import Random

import sqlalchemy as sa

from service.app.demo import actors
from service.app.demo.invented import CLERK, INVENTED
from service.app.demo.timeline import Timeline
from service.app.demo.year.aftermath import record_calls, see_off
from service.core.installation import Transaction
from service.core.journal.models import Record
from service.releases import closing
from service.releases.models import Release
from service.releases.responders.drills import start_drill

_CLEARED = "Settled when the demo played a year."


def set_down(timeline: Timeline, random: Random) -> None:
    with timeline.installation.reading() as tx:
        left_open = list(tx.session.scalars(sa.select(Release.id).filter_by(closed_at=None)))
    morning = timeline.business_days(2, timeline.start, time(10))
    timeline.act(morning, partial(_clear_desk, release_ids=left_open))
    # A year of digests would take long to write, and bury all else in the sandbox's inboxes.
    timeline.worker.pause_mornings(True)
    last_week = timeline.business_days(-5, timeline.present, time(7, 30))
    timeline.at(last_week, partial(timeline.worker.pause_mornings, False))
    for month in (4, 10):
        first = timeline.calendar.at(timeline.on(month, 1), time(12))
        timeline.at(timeline.business_days(1, first, time(10)), partial(_drill, timeline, random))


def _clear_desk(tx: Transaction, release_ids: list[int]) -> None:
    """What a visitor left open would otherwise be chased all year."""
    for release_id in release_ids:
        release = tx.session.get_one(Release, release_id)
        record_calls(tx, release, _CLEARED, made=False)
        if set(closing.steps_left(tx, release)) <= {closing.ClosingStep.CONFIRMATION}:
            see_off(tx, release, _CLEARED)


def _drill(timeline: Timeline, random: Random) -> None:
    installation = timeline.installation
    with installation.writing() as tx:
        start_drill(tx, CLERK)
        reference = tx.session.scalar(sa.select(Record.reference).order_by(Record.id.desc()))
    for contact in INVENTED.contacts:
        if contact.step == 1 and contact.body in installation.town.escalation.must_acknowledge:
            reply = partial(actors.send_text, installation, contact.phone, f"ACK {reference}")
            timeline.at(tx.now + timedelta(seconds=random.randint(30, 240)), reply)
