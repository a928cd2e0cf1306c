"""The outbox's side of a send: claiming rows under a lease, and recording what came of them.

Both work in batches, in SQLAlchemy Core, so that a burst costs few commits.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.obligations import ledger, timers
from service.core.outbox.models import UNSENT, Attempt, Message, Status
from service.core.providers.sending import Channel, Fault, SendError

LEASE = timedelta(seconds=30)
#: The timer that hands a failed message, by its id, to the features.
DELIVERY_FAILED = "delivery_failed"

_RETRY_SECONDS = (2, 5, 10, 20, 30, 60)
_LONGEST_WAIT_SECONDS = 300
_LONGEST_URGENT_WAIT_SECONDS = 30

Row = sa.Row[*tuple[Any, ...]]
_messages = Message.__table__


@dataclass(frozen=True)
class SendResult:
    message_id: int
    at: datetime
    provider_id: str | None = None
    error: SendError | None = None


def is_waiting(tx: Transaction, channels: Collection[Channel]) -> bool:
    due = sa.select(Message.id).where(Message.channel.in_(channels), Message.due_at <= tx.now)
    return tx.session.scalar(due.limit(1)) is not None


def claim(tx: Transaction, channel: Channel, most: int, due_by: datetime) -> list[Row]:
    """Urgent rows first. A row whose lease has run out is taken again."""
    due = _messages.select().where(Message.channel == channel, Message.due_at <= due_by)
    rows = tx.session.execute(due.order_by(Message.urgent.desc(), Message.id).limit(most)).all()
    if withdrawn := [row.id for row in rows if row.withdrawn]:
        tx.session.execute(_update(withdrawn).values(status=Status.CANCELLED, due_at=None))
    if claimed := [row for row in rows if not row.withdrawn]:
        leased = _update([row.id for row in claimed]).values(due_at=tx.now + LEASE)
        tx.session.execute(leased.values(status=Status.SENDING, attempts=Message.attempts + 1))
    return claimed


def is_withdrawn(tx: Transaction, message_id: int) -> bool:
    return bool(tx.session.scalar(sa.select(Message.withdrawn).filter_by(id=message_id)))


def renew(tx: Transaction, message_ids: Collection[int]) -> None:
    sending = _update(message_ids).where(Message.status == Status.SENDING)
    tx.session.execute(sending.values(due_at=tx.now + LEASE))


def _update(message_ids: Collection[int]) -> sa.Update:
    return _messages.update().where(Message.id.in_(message_ids))


def record(tx: Transaction, results: Sequence[SendResult]) -> None:
    connection = tx.session.connection()
    found = _messages.select().where(Message.id.in_(result.message_id for result in results))
    rows = {row.id: row for row in connection.execute(found)}
    changes, attempts, events, met = [], [], [], []
    for result in results:
        row, error = rows[result.message_id], result.error
        outcome, detail = (error.fault, str(error)) if error else (Status.SENT, result.provider_id)
        attempts.append(
            {"message_id": row.id, "at": result.at, "outcome": outcome, "detail": detail or ""}
        )
        if row.status not in UNSENT:
            continue  # A receipt, or another worker, got here first.
        status = _status_after(row, error)
        changes.append(
            {
                "message_id": row.id,
                "status": status,
                "due_at": _retry_at(row, result) if status is Status.QUEUED else None,
                "sent_at": None if error else result.at,
                "provider_id": result.provider_id,
                "fault": error.fault if error else None,
                "fault_detail": str(error) if error else None,
            }
        )
        if status in (Status.SENT, Status.FAILED):
            events.append(journal_event(row, status, str(error or "")))
        if status is Status.SENT and row.meets and row.channel is not Channel.VOICE:
            met += [(row.record_id, row.meets, body, result.at) for body in row.bodies]
        if error and error.fault not in (Fault.TEMPORARY, row.fault):
            timers.set_timer(tx, row.record_id, DELIVERY_FAILED, tx.now, key=str(row.id))
    connection.execute(sa.insert(Attempt), attempts)
    if changes:
        each = _messages.update().where(Message.id == sa.bindparam("message_id"))
        connection.execute(each, changes)
    ledger.meet(tx, met)
    entries.append_all(tx, events)


def journal_event(message: Row | Message, status: Status, detail: str = "") -> entries.NewEntry:
    details = {
        "message_id": message.id,
        "cause": message.cause,
        "channel": message.channel,
        "recipient": message.recipient,
        "bodies": message.bodies,
        "detail": detail,
    }
    return entries.NewEntry(message.record_id, f"message_{status}", entries.SYSTEM, details)


def _status_after(row: Row, error: SendError | None) -> Status:
    if not error:
        return Status.SENT
    if error.fault not in (Fault.TEMPORARY, Fault.TECHNICAL):
        return Status.FAILED
    return Status.CANCELLED if row.withdrawn else Status.QUEUED


def _retry_at(row: Row, result: SendResult) -> datetime:
    """There is no last try: a notice that can still go must go."""
    seconds = _RETRY_SECONDS[min(row.attempts, len(_RETRY_SECONDS)) - 1]
    asked = result.error.wait_seconds if result.error else 0
    longest = _LONGEST_URGENT_WAIT_SECONDS if row.urgent else _LONGEST_WAIT_SECONDS
    return result.at + timedelta(seconds=min(max(seconds, asked), longest))
