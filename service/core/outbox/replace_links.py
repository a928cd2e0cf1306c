"""Keeping the messages that still wait useful, when the links in them are revoked."""

import re
from collections.abc import Mapping

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.outbox.models import UNSENT, Message


def replace_tokens(tx: Transaction, fresh: Mapping[str, str]) -> None:
    """`fresh` gives each revoked token's successor."""
    for message in tx.session.scalars(sa.select(Message).where(Message.status.in_(UNSENT))):
        message.text = re.sub(r"(?<=/)\w+", lambda word: fresh.get(word[0], word[0]), message.text)
