"""Keeping who complained from the staff who need not know, when a complaint is a release too."""

from collections.abc import Iterable

import sqlalchemy as sa
from flask import g, has_request_context

from service.core.installation import Transaction
from service.toolkit.web.access import RESPONDERS

#: By name, since complaints are a layer above.
_COMPLAINTS = sa.table("complaints", sa.column("id"), sa.column("release_id", sa.Integer))
FROM_COMPLAINTS = sa.select(_COMPLAINTS.c.release_id)


def may_know_complainants() -> bool:
    """Responders must be able to call back. A caller without a role is held to its link."""
    role = g.get("role") if has_request_context() else None
    return role is None or role in RESPONDERS


def complained_of(tx: Transaction, record_ids: Iterable[int]) -> set[int]:
    """Those that are complaints, or came in as one."""
    ids = set(record_ids)
    query = sa.select(_COMPLAINTS).where(sa.or_(*(each.in_(ids) for each in _COMPLAINTS.c)))
    return ids & {each for row in tx.session.execute(query) for each in row}


def is_withheld(tx: Transaction, *record_ids: int) -> bool:
    """Whether any of these has a complainant whom the caller may not know."""
    return not may_know_complainants() and bool(complained_of(tx, record_ids))
