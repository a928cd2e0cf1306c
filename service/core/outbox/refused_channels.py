"""Channels on which a provider turns down the town's own account or number, whoever is written to.

A row keeps the last sign of a refusal. Whether it still stands follows from the attempts since, so
a send costs nothing more, and time alone never clears one.
"""

from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model
from service.core.installation import Transaction
from service.core.outbox.models import IS_RELAYED, Attempt, Audience, Message, Status
from service.core.providers import twilio_codes
from service.core.providers.sending import UNFORESEEN, Channel, Fault

#: So many of the town's own addresses must fail in a row before their channel is blamed.
RUN = 3
_RUN_WITHIN = timedelta(days=90)
_RUN_AMONG = 100

#: Anyone can give a number, so only these addresses are evidence about a channel.
IS_OURS = Message.audience.in_((Audience.OFFICE, Audience.STAFF))
#: A call that rang shows that calls work, though it has told nobody.
GOT_THROUGH = (Message.status == Status.DELIVERED) | (
    (Message.status == Status.FAILED) & Message.fault_detail.in_(twilio_codes.RANG)
)
_BLAMES_THE_TOWN = (Message.fault == Fault.TECHNICAL) & (
    IS_OURS
    | ~(
        Message.fault_detail.in_(twilio_codes.DEPENDS_ON_THE_NUMBER)
        | Message.fault_detail.startswith(UNFORESEEN)
    )
)


class RefusedChannel(Model):
    __tablename__ = "refused_channels"

    channel: Mapped[Channel] = mapped_column(primary_key=True)
    detail: Mapped[str]
    #: The attempt that last showed it, and its time.
    attempt_id: Mapped[int]
    at: Mapped[datetime]
    #: When the provider took that message, if it did. Only a delivery can then show a cure.
    sent_at: Mapped[datetime | None]


def standing(tx: Transaction) -> dict[Channel, RefusedChannel]:
    return tx.once(_load)


def works(tx: Transaction, channel: Channel) -> bool:
    return channel in tx.installation.channels and channel not in standing(tx)


def is_doomed(tx: Transaction, message: Message) -> bool:
    """It is waiting or sent, on a channel whose messages are blocked once they are taken."""
    refusal = standing(tx).get(message.channel)
    if not (refusal and refusal.sent_at) or message.status is Status.DELIVERED:
        return False
    return not message.sent_at or message.sent_at >= refusal.sent_at


def note_failure(tx: Transaction, message: Message) -> RefusedChannel | None:
    """Returns the refusal of the whole channel that this failure shows, if it shows one."""
    blames_the_town = sa.exists().where(Message.id == message.id, _BLAMES_THE_TOWN)
    if tx.session.scalar(sa.select(blames_the_town)):
        detail = message.fault_detail or ""
    elif _may_be_the_sender(message) and _ends_a_run(tx, message):
        detail = tx.phrase("warnings", "run", channel=message.channel, detail=message.fault_detail)
    else:
        return None
    failures = sa.select(Attempt).filter_by(message_id=message.id, detail=message.fault_detail)
    attempt = tx.session.scalar(failures.order_by(Attempt.id.desc()).limit(1))
    if not attempt or _was_overtaken(tx, message):
        return None
    shown = {"attempt_id": attempt.id, "at": attempt.at, "sent_at": message.sent_at}
    tx.session.merge(RefusedChannel(channel=message.channel, detail=detail, **shown))
    tx.forget()
    return standing(tx).get(message.channel)


def drop_cured(tx: Transaction) -> None:
    cured = RefusedChannel.channel.not_in(list(standing(tx)))
    tx.session.execute(sa.delete(RefusedChannel).where(cured))


def _load(tx: Transaction) -> dict[Channel, RefusedChannel]:
    rows = tx.session.scalars(sa.select(RefusedChannel).order_by(RefusedChannel.channel)).all()
    return {row.channel: row for row in rows if not tx.session.scalar(sa.select(_is_cured(row)))}


def _is_cured(refusal: RefusedChannel) -> sa.ColumnElement[bool]:
    """Every report asks this, so it reads only the later attempts and the waiting messages."""
    on_it = Message.channel == refusal.channel
    its = sa.select(Message.id).where(Message.id == Attempt.message_id, on_it)
    since = sa.select(Attempt.id).where(Attempt.id > refusal.attempt_id)
    if refusal.sent_at:
        # The relay gives no receipt, so a town that has gone over to it could show no delivery.
        got_out = its.where(Message.sent_at >= refusal.sent_at, GOT_THROUGH | IS_RELAYED)
        since = since.where(got_out.exists())
    else:
        since = since.where(Attempt.outcome == Status.SENT, its.exists())
    # A restricted account takes some messages while it refuses the rest.
    waiting = sa.select(Message.id).where(on_it, Message.due_at.is_not(None), _BLAMES_THE_TOWN)
    return since.exists() & ~waiting.exists()


def _was_overtaken(tx: Transaction, message: Message) -> bool:
    """Its receipt came late, and a message sent after it has got through."""
    if not message.sent_at:
        return False
    later = sa.exists().where(
        Message.created_at >= message.created_at,
        Message.sent_at > message.sent_at,
        Message.channel == message.channel,
        GOT_THROUGH,
    )
    return bool(tx.session.scalar(sa.select(later)))


def _may_be_the_sender(message: Message) -> bool:
    """One such failure blames the message or the number. A file can fail for everyone alike."""
    if message.status is not Status.FAILED or message.attachment_ids:
        return False
    is_rejected = message.fault is Fault.REJECTED and message.fault_detail != twilio_codes.DAILY_CAP
    return is_rejected or message.fault_detail in twilio_codes.UNEXPLAINED


def _ends_a_run(tx: Transaction, message: Message) -> bool:
    """Many a town calls only Fire and Police, or Fire alone. So two addresses are a run if nobody
    else was tried since, and one refused number is if nobody else is ever called."""
    query = sa.select(Message, GOT_THROUGH).where(IS_OURS, Message.channel == message.channel)
    query = query.where(Message.created_at > tx.now - _RUN_WITHIN)
    latest = tx.session.execute(query.order_by(Message.id.desc()).limit(_RUN_AMONG)).all()
    recent = [row for row in latest if row.Message.attempts]
    run: list[Message] = []
    for each, got_through in recent:
        if got_through or (each.sent_at and not message.sent_at):
            break
        if _may_be_the_sender(each):
            run.append(each)
    if message not in run:
        return False
    failed = {each.address for each in run}
    if (message.channel, message.fault) == (Channel.VOICE, Fault.REJECTED) and all(
        each.address in failed for each, _ in latest
    ):
        return True
    tried = {each.address for each, _ in recent if each.created_at >= run[-1].created_at}
    return len(failed) >= RUN or (len(failed) > 1 and failed == tried)
