"""The imports that have been made."""

import sqlalchemy as sa

from service.core.installation import Transaction
from service.releases.models import ImportedRow, LogImport


def loaded(tx: Transaction) -> list[tuple[LogImport, int]]:
    """Newest first, each with the number of its spills that have not been withdrawn."""
    left = sa.select(sa.func.count()).where(ImportedRow.import_id == LogImport.id)
    query = sa.select(LogImport, left.scalar_subquery()).where(LogImport.imported_at.is_not(None))
    return [(log, count) for log, count in tx.session.execute(query.order_by(LogImport.id.desc()))]


def summary(tx: Transaction) -> str:
    counts = [count for _, count in loaded(tx) if count]
    return tx.phrase("history", "summary", counts=counts) if counts else ""
