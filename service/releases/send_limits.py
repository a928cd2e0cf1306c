"""How often Spillwire writes to an address that was typed into any public form."""

from datetime import timedelta

import sqlalchemy as sa

from service import limits
from service.core.installation import Transaction
from service.core.outbox.models import Audience, Message
from service.core.outbox.quotas import Quota
from service.releases.models import Correspondent


def may_write(tx: Transaction, address: str) -> bool:
    disowned = sa.select(Correspondent.id).where(
        Correspondent.address == address,
        Correspondent.disowned_at > tx.now - timedelta(days=limits.DISOWNED_DAYS),
    )
    in_all, for_each = limits.TYPED_MESSAGES_PER_DAY, limits.TYPED_MESSAGES_PER_ADDRESS_PER_DAY
    quota = Quota(timedelta(days=1), in_all, for_each, _mailbox)
    typed = sa.select(Message.address).filter_by(audience=Audience.TYPED)
    is_used_up = quota.is_used_up(tx, address, typed, Message.created_at)
    return not is_used_up and not tx.session.scalar(disowned.limit(1))


def _mailbox(address: str) -> str:
    """pat+1@ and p.at@ commonly reach the same person as pat@."""
    local, at, domain = address.partition("@")
    return local.partition("+")[0].replace(".", "") + at + domain if at else address
