"""Holding back what a restored database would send about things that may be long settled."""

from collections.abc import Callable
from datetime import datetime, timedelta

import sqlalchemy as sa

from service.app import wiring
from service.app.health import watching
from service.core.installation import Installation, Transaction
from service.core.obligations import timers
from service.core.obligations.models import Timer
from service.core.obligations.timers import Due
from service.core.outbox.models import GONE_OUT, UNSENT, Message, Status
from service.core.outbox.receipts import Receipt, apply_receipt
from service.desk.board.held import hold_escalation
from service.enforcement.event_log import papers
from service.releases import confirmations
from service.releases.alerts.models import Page
from service.releases.alerts.sending import ALERT, ESCALATE
from service.releases.search import jobs as search
from service.wetlands.commission import spills_near_wetlands
from service.wetlands.permits import notifications

#: What fell due longer ago is held. Until then a repeat is better than a wait for a person.
STALE_AFTER = timedelta(minutes=30)

#: The watchers speak of the present, and search tells nobody anything.
_LEFT_TO_THE_WORKER = {
    ESCALATE,
    *(*watching.HANDLERS, *watching.MORNING_JOBS, *search.HANDLERS, *search.MORNING_JOBS),
}
_JOBS_THAT_SEND = (
    confirmations.CONFIRMED,
    *(*notifications.BACKGROUND_JOBS, *spills_near_wetlands.BACKGROUND_JOBS),
    *papers.BACKGROUND_JOBS,
)


def note_what_went(tx: Transaction, replaced: Transaction) -> None:
    """What the replaced database saw go out needs no guess."""
    waiting = sa.select(Message).where(Message.status.in_((*UNSENT, Status.HELD)))
    for message in tx.session.scalars(waiting).all():
        later = replaced.session.get(Message, message.id)
        if later and later.status in GONE_OUT:
            message.sent_at = later.sent_at
            detail = "sent before the restore"
            apply_receipt(tx, Receipt(message.id, Status.SENT, detail, None, later.provider_id))


def hold_stale(installation: Installation) -> None:
    """Overdue timers are fired, and what they write is held, so that later reminders still come."""
    with installation.writing() as tx:
        cutoff = tx.now - STALE_AFTER
        # A retry is always due soon, however old the message.
        first_due = sa.case((Message.attempts > 0, Message.created_at), else_=Message.due_at)
        _hold(tx, first_due < cutoff)
        _hold_escalations(tx, cutoff)
        recent = sa.select(Timer).where(Timer.fire_at.between(cutoff, tx.now))
        fresh = {(each.record_id, each.kind, each.key) for each in tx.session.scalars(recent)}

    def holding(tx: Transaction, due: Due, work: Callable[[], None]) -> None:
        last_id = tx.session.scalar(sa.select(sa.func.max(Message.id))) or 0
        work()
        if (due.record_id, due.kind, due.key) not in fresh:
            _hold(tx, Message.id > last_id)
            _hold_escalations(tx, cutoff)

    def handle(tx: Transaction, due: Due) -> None:
        holding(tx, due, lambda: wiring.HANDLERS[due.kind](tx, due))

    def run(installation: Installation, due: Due) -> Callable[[Transaction], None]:
        finish = wiring.BACKGROUND_JOBS[due.kind](installation, due)
        return lambda tx: holding(tx, due, lambda: finish(tx))

    handlers = dict.fromkeys(wiring.HANDLERS.keys() - _LEFT_TO_THE_WORKER, handle)
    jobs = dict.fromkeys(_JOBS_THAT_SEND, run)
    while timers.fire_timers(installation, handlers) + timers.run_jobs(installation, jobs):
        pass


def _hold(tx: Transaction, condition: sa.ColumnElement[bool]) -> None:
    waiting = sa.update(Message).where(Message.status.in_(UNSENT), ~Message.withdrawn, condition)
    tx.session.execute(waiting.values(status=Status.HELD, due_at=None))


def _hold_escalations(tx: Transaction, cutoff: datetime) -> None:
    held = sa.select(Message.record_id).filter_by(status=Status.HELD, cause=ALERT)
    is_stale = sa.or_(Page.escalate_at < cutoff, Page.alert_id.in_(held))
    running = sa.select(Page).where(Page.escalate_at.is_not(None), is_stale)
    for page in tx.session.scalars(running).all():
        hold_escalation(tx, page)
