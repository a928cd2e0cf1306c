"""A disposal's reach into e-mail that is not on the record, and quotes what we wrote about it."""

import re
from collections.abc import Collection

import sqlalchemy as sa

from service.core.installation import Transaction
from service.releases.inbound_sms.models import InboundText


def erase_quotations(tx: Transaction, reference: str, holders: Collection[int], gone: str) -> None:
    """In e-mail that is on no record, or on one of the `holders`. Who sent it, and when, stays."""
    names_it = re.compile(rf"{reference}(?!\d)").search
    quoting = sa.select(InboundText).where(
        InboundText.record_id.is_(None) | InboundText.record_id.in_(holders),
        sa.cast(InboundText.mail, sa.Text).contains(reference),
    )
    for row in tx.session.scalars(quoting).all():
        if row.mail and names_it(f"{row.mail['subject']} {row.mail['whole_text']}"):
            row.mail = row.mail | {"subject": gone, "whole_text": gone, "files": []}
            row.body, row.original = gone if names_it(row.body) else row.body, None
