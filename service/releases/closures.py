"""Days on which the offices were shut, and the open deadlines that they move."""

from datetime import date

import sqlalchemy as sa

from service.errors import Refusal
from service.journal import entries
from service.journal.records import town_record
from service.obligations.ledger import UNSETTLED, business_calendar
from service.obligations.models import Closure, Obligation
from service.releases import notices
from service.releases.clocks import settle
from service.releases.models import Release
from service.site import Transaction


def add_closure(tx: Transaction, day: date, reason: str, actor: str) -> None:
    if not business_calendar(tx).is_business_day(day):
        raise Refusal("The offices are already closed on that day.", field="day")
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
    unsettled = Release.id.in_(sa.select(Obligation.record_id).where(UNSETTLED))
    for release in tx.session.scalars(sa.select(Release).where(unsettled)).all():
        if not release.urgent_since:
            notices.notify(tx, release)
        settle(tx, release)
