"""Having whatever rests on a release looked at again: a finding, an audit or a case."""

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Entry
from service.core.obligations.timers import set_recounts

#: The subject of the recount, which `service.enforcement.evidence` makes.
EVIDENCE = "evidence"
_RESTING_ON_IT = (
    "release_exemption_found",
    "audit_requested",
    "inspected",
    "site_period_ended",
    "case_referred",
)


def review_later(tx: Transaction, release_id: int) -> None:
    """Call it after any change to a release's facts."""
    its = sa.select(Entry.record_id).filter_by(record_id=release_id)
    set_recounts(tx, EVIDENCE, its.where(Entry.kind.in_(_RESTING_ON_IT)))
