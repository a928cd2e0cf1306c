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


@dataclass(frozen=True)
class SendResult:
    message_id: int
    at: datetime
    provider_id: str | None = None
    error: SendError | None = None


def is_waiting(tx: Transaction, channels: Collection[Channel]) -> bool:
    parameters = {"now": tx.now, "channels": list(channels)}
    return tx.session.connection().scalar(_ANY_DUE, parameters) is not None


def claim(tx: Transaction, channel: Channel, most: int, due_by: datetime) -> list[Row]:
    """Urgent rows first. A row whose lease has run out is taken again."""
    connection = tx.session.connection()
    rows = connection.execute(_DUE, {"channel": channel, "due_by": due_by, "most": most}).all()
    for row in rows:
        if row.withdrawn:
            connection.execute(_CANCEL, {"message_id": row.id})
    claimed = [row for row in rows if not row.withdrawn]
    if claimed:
        connection.execute(_CLAIM, {"ids": [row.id for row in claimed], "until": tx.now + LEASE})
    return claimed


def is_withdrawn(tx: Transaction, message_id: int) -> bool:
    return bool(tx.session.scalar(sa.select(Message.withdrawn).filter_by(id=message_id)))


def renew(tx: Transaction, message_ids: Collection[int]) -> None:
    tx.session.connection().execute(_RENEW, {"ids": list(message_ids), "until": tx.now + LEASE})


def record(tx: Transaction, results: Sequence[SendResult]) -> None:
    connection = tx.session.connection()
    found = connection.execute(_CURRENT, {"ids": [result.message_id for result in results]})
    rows = {row.id: row for row in found}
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
    connection.execute(_NEW_ATTEMPT, attempts)
    if changes:
        connection.execute(_CHANGE, changes)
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


_m = Message.__table__.c
_among = _m.id.in_(sa.bindparam("ids", expanding=True))
_update = sa.update(Message.__table__)
_ANY_DUE = (
    sa.select(_m.id)
    .where(
        _m.channel.in_(sa.bindparam("channels", expanding=True)), _m.due_at <= sa.bindparam("now")
    )
    .limit(1)
)
_DUE = (
    sa.select(
        *_m["id", "channel", "address", "subject", "text", "urgent", "attachment_ids", "withdrawn"]
    )
    .where(_m.channel == sa.bindparam("channel"), _m.due_at <= sa.bindparam("due_by"))
    .order_by(_m.urgent.desc(), _m.id)
    .limit(sa.bindparam("most"))
)
_CURRENT = sa.select(
    *_m["id", "record_id", "cause", "channel", "recipient", "bodies", "meets", "urgent"],
    *_m["status", "attempts", "withdrawn", "fault"],
).where(_among)
_CLAIM = _update.where(_among).values(
    status=Status.SENDING, due_at=sa.bindparam("until"), attempts=_m.attempts + 1
)
_RENEW = _update.where(_among, _m.status == Status.SENDING).values(due_at=sa.bindparam("until"))
_CHANGE = _update.where(_m.id == sa.bindparam("message_id"))
_CANCEL = _CHANGE.values(status=Status.CANCELLED, due_at=None)
_NEW_ATTEMPT = Attempt.__table__.insert()
