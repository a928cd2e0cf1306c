"""Days on which the offices were shut, and the open deadlines that they move."""

from datetime import date

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.models import Record
from service.core.journal.records import town_record
from service.core.obligations.ledger import UNSETTLED, business_calendar
from service.core.obligations.models import Closure, Obligation
from service.core.obligations.timers import set_timer
from service.releases import notices
from service.releases.deadlines import sync_deadlines
from service.releases.models import Release
from workflows.releases.duties import AGENCY_CALL


def recount_timer(record_kind: str) -> str:
    """Fires on each record of this kind that has an open deadline, when the calendar changes.

    A release is recounted on the spot, since its notice may be about to go. Any other feature
    gives `wiring` a handler for this timer.
    """
    return f"recount_{record_kind}"


def add_closure(tx: Transaction, day: date, reason: str, actor: str) -> None:
    if not business_calendar(tx).is_business_day(day):
        raise Refusal("release_refusals.offices_closed", field="day")
    tx.session.add(Closure(day=day, reason=reason))
    entries.append(tx, town_record(tx).id, "closure_added", actor, day=day, reason=reason)
    _recount(tx)


def remove_closure(tx: Transaction, day: date, actor: str) -> None:
    """A deadline that it lengthened stays as it was given."""
    if closure := tx.session.get(Closure, day):
        tx.session.delete(closure)
        entries.append(tx, town_record(tx).id, "closure_removed", actor, day=day)
        _recount(tx)


def _recount(tx: Transaction) -> None:
    tx.forget()
    # A call to an agency is timed in hours, and those that nobody records pile up over the years.
    movable = sa.select(Obligation.record_id).where(UNSETTLED, Obligation.kind != AGENCY_CALL)
    for release in tx.session.scalars(sa.select(Release).where(Release.id.in_(movable))).all():
        if not release.urgent_since:
            notices.notify(tx, release)
        sync_deadlines(tx, release)
    others = sa.select(Record.id, Record.kind).where(
        Record.id.in_(sa.select(Obligation.record_id).where(UNSETTLED)),
        ~sa.exists().where(Release.id == Record.id),
    )
    for record_id, kind in tx.session.execute(others).all():
        set_timer(tx, record_id, recount_timer(kind), tx.now)
