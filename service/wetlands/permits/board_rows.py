"""What the board and the digest say of wetlands filings."""

from collections.abc import Collection, Iterator

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.obligations.flags import PendingDecision
from service.enforcement.event_log.fields import for_the_board
from service.wetlands.permits.lookup import standing_of
from service.wetlands.permits.models import PermitFile


def describe(tx: Transaction, ids: Collection[int]) -> dict[int, str]:
    files = tx.session.scalars(sa.select(PermitFile).where(PermitFile.id.in_(list(ids))))
    return {file.id: tx.phrase("filing_gists", "gist", file=file) for file in files}


def flags(tx: Transaction) -> Iterator[PendingDecision]:
    waiting = sa.select(PermitFile).filter_by(needs_action=True).order_by(PermitFile.id)
    for file in tx.session.scalars(waiting).all():
        yield from for_the_board(tx, file.reference, standing_of(tx, file).flags)
