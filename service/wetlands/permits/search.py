"""Searching the filings, with those that need someone first."""

import json
from collections.abc import Sequence

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Record
from service.core.obligations.ledger import UNSETTLED
from service.core.obligations.models import Obligation
from service.enforcement.event_log.models import StoredEvent
from service.enforcement.parties.models import Party
from service.places.shapes.measuring import find_lots
from service.wetlands.permits.models import PermitFile
from workflows.wetlands.events import FileNumberAssigned
from workflows.wetlands.status import FilingStage

_MOST_WORDS = 8
#: Enough for a whole street.
_MOST_LOTS = 300
_STAGES = list(FilingStage)
_IS_PENDING = PermitFile.stage.in_(_STAGES[: _STAGES.index(FilingStage.AWAITING_DECISION) + 1])
STATES: dict[str, sa.ColumnElement[bool]] = {
    "needs_action": PermitFile.needs_action == sa.true(),
    "pending": _IS_PENDING,
    **{stage: PermitFile.stage == stage for stage in FilingStage},
}


def search(
    tx: Transaction, *, q: str | None, parcel: str | None, party: int | None, kind: str, stage: str
) -> sa.Select[PermitFile]:
    """The arguments are the fields of the search form."""
    is_overdue = sa.exists().where(
        Obligation.record_id == PermitFile.id, Obligation.due_at < tx.now, UNSETTLED
    )
    urgency = sa.case((is_overdue, 0), (STATES["needs_action"], 1), (_IS_PENDING, 2), else_=3)
    query = sa.select(PermitFile).join(Record, Record.id == PermitFile.id)
    query = query.where(*map(_mentions, (q or "").split()[:_MOST_WORDS]))
    if parcel:
        loc_ids = {parcel.upper(), *(lot.loc_id for lot in find_lots(tx, parcel, _MOST_LOTS))}
        query = query.where(sa.or_(*map(on_parcel, loc_ids)))
    if party:
        query = query.where(naming(party))
    if kind:
        query = query.where(PermitFile.kind == kind)
    if stage:
        query = query.where(STATES[stage])
    return query.order_by(urgency, PermitFile.id.desc())


def naming(party_id: int) -> sa.ColumnElement[bool]:
    return (PermitFile.applicant_id == party_id) | (PermitFile.owner_id == party_id)


def on_parcel(loc_id: str) -> sa.ColumnElement[bool]:
    """The two databases share no operator for JSON lists, but both keep this spelling."""
    return sa.cast(PermitFile.parcels, sa.Text).contains(json.dumps(loc_id), autoescape=True)


def next_deadlines(tx: Transaction, files: Sequence[PermitFile]) -> dict[int, Obligation]:
    """The soonest that is still open, by the filing's id."""
    owed = sa.select(Obligation).where(Obligation.record_id.in_([f.id for f in files]), UNSETTLED)
    return {
        row.record_id: row for row in tx.session.scalars(owed.order_by(Obligation.due_at.desc()))
    }


def _mentions(word: str) -> sa.ColumnElement[bool]:
    own = (Record.reference, PermitFile.location, PermitFile.description, PermitFile.concerns)
    named = sa.select(Party.id).where(Party.name.icontains(word, autoescape=True))
    numbered = sa.select(StoredEvent.record_id).where(
        StoredEvent.type == FileNumberAssigned.name(),
        StoredEvent.fields["file_number"].as_string().icontains(word, autoescape=True),
    )
    return sa.or_(
        *(column.icontains(word, autoescape=True) for column in own),
        PermitFile.applicant_id.in_(named),
        PermitFile.owner_id.in_(named),
        PermitFile.id.in_(numbered),
    )
