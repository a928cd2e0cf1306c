"""What the board and the digest say of complaints."""

from collections.abc import Iterable

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.obligations.flags import PendingDecision
from service.enforcement.complaints.lookup import WAITING
from service.enforcement.complaints.models import Complaint

MOST_FLAGS = 1000


def describe(tx: Transaction, ids: Iterable[int]) -> dict[int, str]:
    found = tx.session.scalars(sa.select(Complaint).where(Complaint.id.in_(list(ids))))
    return {each.id: tx.phrase("complaints", "gist", complaint=each) for each in found}


def flags(tx: Transaction) -> list[PendingDecision]:
    """Those that nobody has decided on, oldest first. A flood comes last, and so buries none."""
    query = sa.select(Complaint).where(WAITING).order_by(Complaint.in_flood, Complaint.id)
    return [
        PendingDecision(each.reference, tx.phrase("complaints", "waiting", complaint=each))
        for each in tx.session.scalars(query.limit(MOST_FLAGS))
    ]
