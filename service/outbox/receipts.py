"""What providers say of a message afterwards. Receipts come late, twice and in any order."""

from dataclasses import dataclass

import sqlalchemy as sa

from service.journal import entries
from service.obligations import ledger, timers
from service.outbox import dead_ends
from service.outbox.claims import DELIVERY_FAILED, journal_event
from service.outbox.models import Attempt, Message, Status
from service.providers.sending import Channel, Fault
from service.site import Transaction

_BEFORE = (Status.QUEUED, Status.SENDING, Status.CANCELLED)
# A bounce can follow "delivered", and is then the truth. For a text or a call, which may have
# been sent twice, one delivery outweighs a failure.
_EMAIL_ORDER = (*_BEFORE, Status.SENT, Status.DELIVERED, Status.FAILED)
_PHONE_ORDER = (*_BEFORE, Status.SENT, Status.FAILED, Status.DELIVERED)


@dataclass(frozen=True)
class Receipt:
    message_id: int
    #: SENT, DELIVERED or FAILED.
    status: Status
    #: What the provider said, for people to read.
    detail: str
    fault: Fault | None = None
    provider_id: str | None = None


def apply_receipt(tx: Transaction, receipt: Receipt) -> None:
    """Moves the message forward only, so that every order of arrival ends the same way."""
    message = tx.session.get(Message, receipt.message_id) if receipt.message_id < 2**31 else None
    if not message:
        return
    said = {
        "message_id": message.id,
        "outcome": f"receipt_{receipt.status}",
        "detail": receipt.detail,
    }
    if not tx.session.scalar(sa.select(Attempt.id).filter_by(**said).limit(1)):
        tx.session.add(Attempt(**said, at=tx.now))
    order = _EMAIL_ORDER if message.channel is Channel.EMAIL else _PHONE_ORDER
    if order.index(receipt.status) <= order.index(message.status):
        return
    failed = receipt.status is Status.FAILED
    message.status, message.due_at = receipt.status, None
    message.sent_at = message.sent_at or tx.now
    message.provider_id = message.provider_id or receipt.provider_id
    message.fault, message.fault_detail = receipt.fault, receipt.detail if failed else None
    message.delivered_at = tx.now if receipt.status is Status.DELIVERED else None
    entries.append_all(tx, [journal_event(message, receipt.status, receipt.detail)])
    if failed:
        timers.set_timer(tx, message.record_id, DELIVERY_FAILED, tx.now, key=str(message.id))
    if message.delivered_at:
        dead_ends.clear(tx, message.channel, message.address, Fault.PERMANENT)
    if message.meets and (at := message.told_at):
        ledger.meet(tx, ((message.record_id, message.meets, body, at) for body in message.bodies))
