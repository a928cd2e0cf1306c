"""What providers say of a message afterwards. Receipts come late, twice and in any order."""

from dataclasses import dataclass, replace
from typing import Self

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.obligations import ledger, timers
from service.core.outbox import blocked_addresses
from service.core.outbox.claims import DELIVERY_FAILED, journal_event
from service.core.outbox.models import UNSENT, Attempt, Message, Status
from service.core.providers.sending import Channel, Fault, News

_BEFORE = (Status.HELD, Status.QUEUED, Status.SENDING, Status.CANCELLED)
# A bounce can follow "delivered", and is then the truth. For a text or a call, which may have
# been sent twice, one delivery outweighs a failure. Only a call can be cancelled once it is sent.
_ORDERS = {
    Channel.EMAIL: (*_BEFORE, Status.SENT, Status.DELIVERED, Status.FAILED),
    Channel.SMS: (*_BEFORE, Status.SENT, Status.FAILED, Status.DELIVERED),
    Channel.VOICE: (
        Status.HELD,
        *UNSENT,
        Status.SENT,
        Status.CANCELLED,
        Status.FAILED,
        Status.DELIVERED,
    ),
}


@dataclass(frozen=True)
class Receipt:
    message_id: int
    status: Status
    #: What the provider said, for people to read.
    detail: str
    fault: Fault | None = None
    provider_id: str | None = None
    #: Where the provider says that the message went, if it says.
    address: str = ""

    @classmethod
    def of(
        cls, message_id: int, news: News, provider_id: str | None = None, address: str = ""
    ) -> Self:
        return cls(message_id, Status(news.fate), news.detail, news.fault, provider_id, address)


def apply_receipt(tx: Transaction, receipt: Receipt) -> Message | None:
    """Keep the receipt. Returns its message, unless it is a repeat or is for none of ours."""
    message = tx.find(Message, receipt.message_id)
    # Ids are given out again after a restore, and by a trial installation on the same account.
    if not message or receipt.address.lower() not in ("", message.address.lower()):
        return None
    if receipt.status is Status.CANCELLED and not message.withdrawn:
        receipt = replace(receipt, status=Status.FAILED, fault=Fault.TEMPORARY)
    outcome = f"receipt_{receipt.status}"
    said = {"message_id": message.id, "outcome": outcome, "detail": receipt.detail}
    is_repeat = tx.session.scalar(sa.select(Attempt.id).filter_by(**said).limit(1))
    if not is_repeat:
        tx.session.add(Attempt(**said, at=tx.now))
    _advance(tx, message, receipt)
    is_held_up = receipt.fault and receipt.status is message.status is Status.SENT
    if is_held_up and not is_repeat:
        message.fault, message.fault_detail = receipt.fault, receipt.detail
        timers.set_timer(tx, message.record_id, DELIVERY_FAILED, tx.now, key=str(message.id))
    return None if is_repeat else message


def _advance(tx: Transaction, message: Message, receipt: Receipt) -> None:
    """Forward only, so that every order of arrival ends the same way."""
    order = _ORDERS[message.channel]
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
        blocked_addresses.clear(tx, message.channel, message.address, Fault.PERMANENT)
    if message.meets and (at := message.told_at):
        ledger.meet(tx, ((message.record_id, message.meets, body, at) for body in message.bodies))
