"""The outbox's side of a send: claiming rows under a lease, and recording what came of them.

Both work in batches, in SQLAlchemy Core, so that a burst costs few commits.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.tokens import with_tokens
from service.core.obligations import ledger, timers
from service.core.outbox import pacing, queue
from service.core.outbox.models import UNSENT, Attempt, Message, Rank, Row, Status
from service.core.outbox.office_hours import decent_hour
from service.core.outbox.reply_addresses import reply_address
from service.core.providers.sending import Channel, Fault, SendError

#: Short, since it is how long a frozen worker keeps an alert from the others. A live one renews it.
LEASE = timedelta(seconds=8)
#: The timer that hands a failed message, by its id, to the features.
DELIVERY_FAILED = "delivery_failed"

#: An urgent message that goes later than this says so first.
_LATE_AFTER = timedelta(minutes=10)
#: A reply or a notice that has waited longer than this waits for office hours, as paperwork does.
_AWAITED_FOR = timedelta(hours=1)
_RETRY_SECONDS = (2, 5, 10, 20, 30, 60)
_LONGEST_WAIT_SECONDS = 300
_LONGEST_URGENT_WAIT_SECONDS = 30

_messages = Message.__table__


@dataclass(frozen=True)
class Claim:
    row: Row
    subject: str
    text: str
    reply_to: str


@dataclass(frozen=True)
class SendResult:
    message_id: int
    at: datetime
    provider_id: str | None = None
    error: SendError | None = None


def waiting_on(tx: Transaction, channels: Collection[Channel], due_by: datetime) -> set[Channel]:
    due = sa.select(Message.channel).where(Message.channel.in_(channels), Message.due_at <= due_by)
    return set(tx.session.scalars(due.distinct()))


def claim(
    tx: Transaction, room: Mapping[Channel, int], due_by: datetime, in_hand: Collection[int]
) -> list[Claim]:
    """In order of rank, and at Twilio's pace. A row whose lease has run out is taken again."""
    rows: list[Row] = []
    for channel, most in room.items():
        due = _messages.select().where(Message.channel == channel, Message.due_at <= due_by)
        due = due.where(Message.id.not_in(in_hand)) if in_hand else due
        found = tx.session.execute(due.order_by(Message.rank, Message.id).limit(most)).all()
        rows += pacing.admit(tx, channel, [row for row in found if not _set_aside(tx, row)])
    if not rows:
        return []
    leased = _update([row.id for row in rows]).values(due_at=tx.now + LEASE)
    tx.session.execute(leased.values(status=Status.SENDING, attempts=Message.attempts + 1))
    claims = []
    texts = with_tokens(tx, [row.text for row in rows], [row.address for row in rows])
    for row, text in zip(rows, texts, strict=True):
        preface = _preface(tx, row)
        subject = row.subject and preface + row.subject
        claims.append(Claim(row, subject, preface + text, reply_address(tx, row)))
    return claims


def _set_aside(tx: Transaction, row: Row) -> bool:
    """Whether a message may go is decided as it leaves, which may be days after it was written."""
    is_untrue = row.expires_at and row.expires_at < tx.now
    if is_untrue:
        entries.append_all(tx, [journal_event(row, "expired")])
    if is_untrue or row.withdrawn:
        tx.session.execute(_update([row.id]).values(status=Status.CANCELLED, due_at=None))
        return True
    is_stale = row.rank in (Rank.REPLY, Rank.NOTICE) and tx.now - row.created_at > _AWAITED_FOR
    if (is_stale or row.rank == Rank.PAPERWORK) and (at := decent_hour(tx, row.channel)) > tx.now:
        tx.session.execute(_update([row.id]).values(status=Status.QUEUED, due_at=at))
        return True
    return False


def _preface(tx: Transaction, row: Row) -> str:
    news_at = row.news_at or row.created_at
    if not (row.preface or (row.urgent and tx.now - news_at > _LATE_AFTER)):
        return ""
    preface = queue.lateness(tx, news_at, row.language)
    tx.session.execute(_update([row.id]).values(preface=preface))
    return preface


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
        if error:
            pacing.refund(tx, row)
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


def journal_event(message: Row | Message, status: str, detail: str = "") -> entries.NewEntry:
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
