"""The Reply-To of each e-mail, which shows that whoever writes to it has had that e-mail.

It is worked out from the message and the secret key, so nothing is stored and sending costs no SQL.
"""

import hmac
import re

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Link
from service.core.journal.tokens import token_from
from service.core.outbox.models import Message, Row
from service.core.providers.sending import Channel

_TAG = re.compile(r"\+r([0-9]{1,10})-([a-z2-7]{20})@")


def reply_address(tx: Transaction, message: Message | Row) -> str:
    """The spill address with a tag after a plus sign. Empty if no e-mail is taken."""
    local, _, domain = tx.installation.settings.spill_address.partition("@")
    if not domain or message.channel is not Channel.EMAIL:
        return ""
    return f"{local.partition('+')[0]}+r{message.id}-{_token(tx, message)}@{domain}"


def message_at(tx: Transaction, address: str) -> Message | None:
    """The message that gave out that address."""
    tag = _TAG.search(address.lower())
    message = tx.find(Message, int(tag[1])) if tag else None
    return message if tag and message and hmac.compare_digest(tag[2], _token(tx, message)) else None


def is_revoked(tx: Transaction, message: Message) -> bool:
    """An e-mail whose link has leaked has leaked whole, so its reply address ends with the link."""
    ended = sa.exists().where(
        Link.record_id == message.record_id,
        Link.holder == message.address,
        Link.revoked_at > (message.sent_at or message.created_at),
    )
    return bool(tx.session.scalar(ended.select()))


def _token(tx: Transaction, message: Message | Row) -> str:
    """A restored database gives out a message's id again, to another message."""
    at = int(message.created_at.timestamp())
    return token_from(tx, f"reply {message.id} {message.record_id} {message.address} {at}")
