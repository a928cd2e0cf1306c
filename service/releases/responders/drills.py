"""Drills: a marked test alert that pages and escalates like a real one, and is no release."""

from collections.abc import Sequence
from datetime import time, timedelta

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.idempotency import Once
from service.core.journal.records import open_record, town_record
from service.core.obligations import timers
from service.core.obligations.ledger import business_calendar
from service.core.obligations.timers import Due
from service.core.outbox import refused_channels
from service.core.outbox.queue import Route
from service.core.providers.sending import Channel
from service.releases.alerts import sending
from service.releases.alerts.briefing import Briefing
from service.releases.responders.models import DrillSchedule
from service.town.contacts import directory
from workflows.releases.escalation import next_drill_at

DRILL = "drill"
DRILL_DUE = "drill_due"
#: A drill that downtime has put off by more than this waits a day, and is not sent at 3 a.m.
_LATEST = timedelta(hours=1)


def start_drill(tx: Transaction, actor: str, once: Once | None = None) -> None:
    if once and once.earlier_record_id(tx):
        return
    record = open_record(tx, DRILL, "D")
    if once:
        once.remember(tx, record.id)
    entries.append(tx, record.id, "drill_started", actor)
    briefing = Briefing(
        reference=record.reference, hazard_class=DRILL, reported_at=tx.now, description=""
    )
    alert = sending.open_alert(tx, record.id, briefing, meets=None)
    bodies = tx.town.with_copies(tx.town.immediate_notice.to)
    sending.page(tx, alert, bodies)
    sending.send_alert(tx, alert, _proofs(tx, bodies), alert.first_round)


def _proofs(tx: Transaction, bodies: Sequence[str]) -> list[Route]:
    """One route on each channel that is relied on or refused, and that no first step uses."""
    wanted = {*directory.channels_relied_on(tx), *refused_channels.standing(tx)}
    wanted -= {route.channel for route in directory.alert_routes(tx, bodies)}
    steps = (step for body in bodies for step in directory.on_duty(tx, body).values())
    people = [person for step in steps for person in step]
    asked = [route for person in people for route in person.routes]
    found: dict[Channel, Route] = {}
    for route in asked + [route for person in people for route in person.spare]:
        found.setdefault(route.channel, route)
    return [route for channel, route in found.items() if channel in wanted]


def schedule(tx: Transaction) -> DrillSchedule | None:
    return tx.session.scalar(sa.select(DrillSchedule))


def set_schedule(tx: Transaction, when: tuple[int, time] | None, actor: str) -> None:
    tx.session.execute(sa.delete(DrillSchedule))
    if when:
        tx.session.add(DrillSchedule(day_of_month=when[0], at=when[1]))
    entries.append(tx, town_record(tx).id, "drill_schedule_set", actor, when=when)
    _arm(tx)


def run_scheduled(tx: Transaction, due: Due) -> None:
    if tx.now - due.fire_at < _LATEST:
        start_drill(tx, entries.SYSTEM)
        _arm(tx)
    elif planned := schedule(tx):
        calendar = business_calendar(tx)
        at = calendar.at(calendar.add(tx.today, 1), planned.at)
        timers.set_timer(tx, due.record_id, DRILL_DUE, at)


def _arm(tx: Transaction) -> None:
    if planned := schedule(tx):
        at = next_drill_at(tx.now, planned.day_of_month, planned.at, business_calendar(tx))
        timers.set_timer(tx, town_record(tx).id, DRILL_DUE, at)
    else:
        timers.clear_timers(tx, town_record(tx).id, DRILL_DUE)
