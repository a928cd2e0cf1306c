"""What the desk says of a release: its gist, and what staff have yet to decide about it."""

from collections.abc import Collection, Iterator

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Record
from service.core.obligations.flags import PendingDecision
from service.releases.models import UNDECIDED, Release


def describe(tx: Transaction, ids: Collection[int]) -> dict[int, str]:
    query = sa.select(
        *(Release.id, Release.description, Release.location, Release.materials),
        *(Release.amount, Release.gallons, Release.pounds, Release.reached_water),
    ).where(Release.id.in_(ids))
    return {
        row.id: tx.phrase("desk", "release_gist", release=row) for row in tx.session.execute(query)
    }


def flags(tx: Transaction) -> Iterator[PendingDecision]:
    nobody = sa.and_(Release.reporter_responsible.is_(False), Release.party_name == "")
    query = (
        sa.select(Record.reference, Release.class_doubtful, nobody)
        .join_from(Release, Record)
        .where(UNDECIDED)
        .order_by(Release.received_at)
    )
    found = tx.session.execute(query).all()
    check, name = (tx.phrase("desk", key) for key in ("doubtful", "nobody_named"))
    # A wrong class may mean that Fire was never paged, so those come first.
    yield from (PendingDecision(reference, check) for reference, doubtful, _ in found if doubtful)
    yield from (PendingDecision(reference, name) for reference, _, unnamed in found if unnamed)
