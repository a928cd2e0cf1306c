"""A party's wetlands filings, as applicant and as owner."""

import sqlalchemy as sa

from service.core.installation import Transaction
from service.enforcement.parties.models import Party
from service.wetlands.permits import deadlines
from service.wetlands.permits.models import PermitFile
from service.wetlands.permits.search import naming


def history_of(tx: Transaction, party: Party) -> list[PermitFile]:
    query = sa.select(PermitFile).where(naming(party.id)).order_by(PermitFile.id.desc())
    return list(tx.session.scalars(query))


def sync_deadlines(tx: Transaction, party: Party) -> None:
    """A merge can show that the owner was the applicant all along, and is owed no notice."""
    for file in history_of(tx, party):
        deadlines.sync_deadlines(tx, file)
