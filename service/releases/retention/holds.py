"""Legal holds. While one stands, nothing under it is disposed of or said to be free to discard."""

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.models import Record
from service.core.migrations import triggers
from service.releases.retention import leave_to_discard
from service.releases.retention.models import Disposal, Hold
from service.town.facilities.lookup import facility_record, surviving
from service.town.facilities.models import Facility

PLACED, LIFTED = "hold_placed", "hold_lifted"

_OVER_RECORD = sa.select(Hold).where(sa.text(triggers.holds_over(":record_id"))).order_by(Hold.id)


def holds_over(tx: Transaction, record_id: int) -> list[Hold]:
    """By the very condition that the database's trigger applies."""
    return list(tx.session.scalars(_OVER_RECORD, {"record_id": record_id}))


def standing_holds(tx: Transaction) -> list[Hold]:
    query = sa.select(Hold).where(Hold.lifted_at.is_(None)).order_by(Hold.id.desc())
    return list(tx.session.scalars(query))


def place_hold(tx: Transaction, on: Record | Facility, reason: str, actor: str) -> Hold:
    """Each matter has a hold of its own, so that lifting one leaves the others standing."""
    if isinstance(on, Record):
        on = tx.session.scalar(sa.select(Facility).filter_by(record_id=on.id)) or on
    if isinstance(on, Facility):
        target = {"facility_id": surviving(tx, on).id}
    elif tx.session.get(Disposal, on.id):
        raise Refusal("hold_pages.disposed_of", reference=on.reference)
    else:
        target = {"record_id": on.id}
    same = sa.select(Hold).filter_by(**target, reason=reason, lifted_at=None)
    if hold := tx.session.scalar(same):
        return hold
    hold = Hold(**target, reason=reason, placed_by=actor, placed_at=tx.now)
    tx.session.add(hold)
    tx.session.flush()
    entries.append(tx, _journal_of(tx, hold), PLACED, actor, reason=reason)
    leave_to_discard.take_back(tx)
    return hold


def hold_apart(tx: Transaction, record: Record, actor: str) -> None:
    """Before a release leaves its facility, so that only lifting a hold ever ends one."""
    for hold in holds_over(tx, record.id):
        if hold.facility_id:
            place_hold(tx, record, hold.reason, actor)


def lift_hold(tx: Transaction, hold: Hold, reason: str, actor: str) -> None:
    if hold.lifted_at:
        raise Refusal("hold_pages.already_lifted")
    hold.lifted_at, hold.lifted_by, hold.lifted_because = tx.now, actor, reason
    entries.append(tx, _journal_of(tx, hold), LIFTED, actor, hold=hold.reason, reason=reason)


def _journal_of(tx: Transaction, hold: Hold) -> int:
    if hold.record_id:
        return hold.record_id
    return facility_record(tx, surviving(tx, tx.session.get_one(Facility, hold.facility_id))).id
