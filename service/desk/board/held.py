"""What a restore has held back, and sending or discarding it.

It may have gone out already, or be about something long settled. Only a person can tell.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.models import Record
from service.core.obligations import timers
from service.core.obligations.models import Timer
from service.core.outbox import queue
from service.core.outbox.models import Message, Status
from service.desk.board.open_deadlines import BoardSection, section_of
from service.desk.board.record_kinds import Kinds, is_among
from service.releases.alerts import escalation, sending
from service.releases.alerts.models import Alert, Page

#: A timer that never fires stands for each page that would have escalated. Its key is the body.
_ESCALATION_HELD = "escalation_held"
_NEVER = datetime(9000, 1, 1, tzinfo=UTC)

HELD_MESSAGES = sa.select(Message).filter_by(status=Status.HELD).order_by(Message.id)
HELD_PAGES = (
    sa.select(Page)
    .join(Timer, sa.and_(Timer.record_id == Page.alert_id, Timer.key == Page.body))
    .join(Alert, Alert.id == Page.alert_id)
    .where(Timer.fire_at == _NEVER, Timer.kind == _ESCALATION_HELD, Alert.ended_at.is_(None))
    .where(Page.acknowledged_at.is_(None), Page.escalate_at.is_(None))
    .order_by(Page.position)
)


@dataclass(frozen=True)
class HeldRow:
    record: Record
    messages: list[Message]
    pages: list[Page]


def hold_escalation(tx: Transaction, page: Page) -> None:
    page.escalate_at = None
    timers.set_timer(tx, page.alert_id, _ESCALATION_HELD, _NEVER, key=page.body)
    sending.arm(tx, tx.session.get_one(Alert, page.alert_id))


def held(tx: Transaction, kinds: Kinds, part: slice) -> BoardSection[HeldRow]:
    """Alerts first, and the newest of them first."""
    ids = sa.union_all(
        HELD_MESSAGES.with_only_columns(Message.record_id).order_by(None),
        HELD_PAGES.with_only_columns(Page.alert_id).order_by(None),
    )
    if not (record_ids := set(tx.session.scalars(ids))):
        return BoardSection([], 0)
    query = sa.select(Record).where(Record.id.in_(record_ids), is_among(Record.id, kinds))
    is_alert = sa.exists().where(Alert.id == Record.id)
    found = section_of(tx, query.order_by(is_alert.desc(), Record.id.desc()), part)
    return BoardSection([_held_for(tx, record) for record in found.rows], found.total)


def decide(
    tx: Transaction, record: Record, chosen: Collection[str], actor: str, *, send: bool
) -> int:
    """`chosen` has messages' ids and pages' bodies. Returns how many of them were still held."""
    row = _held_for(tx, record)
    messages = [each for each in row.messages if str(each.id) in chosen]
    pages = [each for each in row.pages if each.body in chosen]
    if not (messages or pages):
        return 0
    for page in pages:
        tx.session.delete(tx.session.get_one(Timer, (record.id, _ESCALATION_HELD, page.body)))
    if send:
        _send(tx, messages, pages)
    else:
        queue.cancel(tx, record.id, Message.id.in_([each.id for each in messages]))
    what = {"message_ids": [each.id for each in messages], "bodies": [each.body for each in pages]}
    entries.append(tx, record.id, "held_sent" if send else "held_discarded", actor, **what)
    return len(messages) + len(pages)


def _send(tx: Transaction, messages: list[Message], pages: list[Page]) -> None:
    for message in messages:
        message.status, message.due_at = Status.QUEUED, tx.now
    tx.wakes.add(tx.installation.messages_waiting)
    paged = {body for each in messages if each.cause == sending.ALERT for body in each.bodies}
    for page in pages:
        page.escalate_at = tx.now + timedelta(minutes=tx.town.escalation.step_minutes)
    if pages:
        # Whoever is paged only now has the usual time to answer.
        silent = [page for page in pages if page.body not in paged]
        escalation.climb(tx, tx.session.get_one(Alert, pages[0].alert_id), silent)


def _held_for(tx: Transaction, record: Record) -> HeldRow:
    messages = tx.session.scalars(HELD_MESSAGES.where(Message.record_id == record.id))
    pages = tx.session.scalars(HELD_PAGES.where(Page.alert_id == record.id))
    return HeldRow(record, list(messages), list(pages))
