"""The ration of messages to addresses that were typed into any public form."""

from datetime import timedelta

import sqlalchemy as sa

from service import limits
from service.core.installation import Transaction
from service.core.outbox.models import Audience, Message
from service.releases.models import Correspondent


def may_write(tx: Transaction, address: str) -> bool:
    disowned = sa.select(Correspondent.id).where(
        Correspondent.address == address,
        Correspondent.disowned_at > tx.now - timedelta(days=limits.DISOWNED_DAYS),
    )
    today = tx.session.scalars(
        sa.select(Message.address).where(
            Message.audience == Audience.TYPED, Message.created_at > tx.now - timedelta(days=1)
        )
    ).all()
    to_this_one = sum(_mailbox(each) == _mailbox(address) for each in today)
    return (
        len(today) < limits.TYPED_MESSAGES_PER_DAY
        and to_this_one < limits.TYPED_MESSAGES_PER_ADDRESS_PER_DAY
        and not tx.session.scalar(disowned.limit(1))
    )


def _mailbox(address: str) -> str:
    """pat+1@ and p.at@ commonly reach the same person as pat@."""
    local, at, domain = address.partition("@")
    return local.partition("+")[0].replace(".", "") + at + domain if at else address
