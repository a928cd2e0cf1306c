"""What the board and the digest say of notices and requests."""

from collections.abc import Iterable

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.obligations.flags import PendingDecision
from service.enforcement.exemptions.lookup import IS_WAITING
from service.enforcement.exemptions.models import Exemption


def describe(tx: Transaction, ids: Iterable[int]) -> dict[int, str]:
    found = tx.session.scalars(sa.select(Exemption).where(Exemption.id.in_(list(ids))))
    return {each.id: tx.phrase("exemptions", "gist", exemption=each) for each in found}


def flags(tx: Transaction) -> list[PendingDecision]:
    """Requests that await a decision, the soonest to begin first."""
    if not tx.town.exemptions:
        return []
    query = sa.select(Exemption).where(IS_WAITING).order_by(Exemption.first_on, Exemption.id)
    return [
        PendingDecision(
            each.reference, tx.phrase("exemptions", "waiting", exemption=each, today=tx.today)
        )
        for each in tx.session.scalars(query)
    ]
