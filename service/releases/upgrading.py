"""Giving records from before schema 0006 the copy of the rules that newer ones keep."""

import msgspec
import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Record
from service.releases.models import Release


def complete_old_records(tx: Transaction) -> None:
    """They take the first profile that they meet. A migration cannot do it, for it has none."""
    connection, is_old = tx.session.connection(), Record.calendar.is_(None)
    agencies = {"agencies": msgspec.to_builtins(tx.town.agencies)}
    old = sa.select(Release.id, Release.stored_terms).join(Release.record).where(is_old)
    for release_id, terms in connection.execute(old).all():
        its = sa.update(Release).filter_by(id=release_id)
        connection.execute(its.values(stored_terms=agencies | terms))
    connection.execute(sa.update(Record).where(is_old).values(calendar=tx.town.stored_calendar))
