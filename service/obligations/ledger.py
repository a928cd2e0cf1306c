"""Keeps the obligations table equal to what the rules say."""

from collections.abc import Iterable, Sequence
from datetime import datetime

import sqlalchemy as sa

from service.journal import entries
from service.journal.models import Record
from service.obligations.models import Closure, Obligation
from service.site import Transaction
from workflows.calendar import BusinessCalendar
from workflows.obligations import Duty

UNSETTLED = sa.and_(
    Obligation.met_at.is_(None), Obligation.waived_at.is_(None), Obligation.cancelled_at.is_(None)
)


def business_calendar(tx: Transaction) -> BusinessCalendar:
    return tx.once(load_calendar)


def load_calendar(tx: Transaction) -> BusinessCalendar:
    return tx.town.calendar(tx.session.scalars(sa.select(Closure.day)))


def obligations_of(tx: Transaction, record_id: int) -> list[Obligation]:
    # `meet` and `reconcile` write behind the session's back, so its copies are refreshed.
    query = sa.select(Obligation).where(Obligation.record_id == record_id).order_by(Obligation.id)
    return list(tx.session.scalars(query.execution_options(populate_existing=True)))


def reconcile(tx: Transaction, record_id: int, duties: Sequence[Duty]) -> list[Obligation]:
    """Add, update and cancel rows until they match. A corrected fact needs no other code."""
    rows = {(row.kind, row.occurrence): row for row in obligations_of(tx, record_id)}
    added = []
    for duty in duties:
        if row := rows.pop((duty.kind, duty.occurrence), None):
            _update(tx, row, duty)
        else:
            added.append({"record_id": record_id, **vars(duty)})
    for row in rows.values():
        was_met = row.met_at and row.met_at <= tx.now
        if not (was_met or row.cancelled_at):
            row.cancelled_at = tx.now
    if added:
        tx.session.connection().execute(Obligation.__table__.insert(), added)
    return obligations_of(tx, record_id)


def _update(tx: Transaction, row: Obligation, duty: Duty) -> None:
    # On the same basis only the calendar can have changed. That may lengthen a deadline that is
    # still open, but never shortens one, nor turns what came late into what came on time.
    recounted = row.basis != duty.basis
    lengthened = duty.due_at > row.due_at and not row.met_at
    if recounted or lengthened:
        if duty.due_on != row.due_on:
            entries.append(
                tx,
                row.record_id,
                "deadline_moved",
                entries.SYSTEM,
                obligation=row.kind,
                occurrence=row.occurrence,
                was=row.due_on,
                due=duty.due_on,
            )
        row.due_on, row.due_at, row.basis = duty.due_on, duty.due_at, dict(duty.basis)
    row.owed_by, row.required, row.citation = duty.owed_by, duty.required, duty.citation
    row.met_at, row.waived_at, row.cancelled_at = duty.met_at, duty.waived_at, None


def meet(tx: Transaction, met: Iterable[tuple[int, str, str, datetime]]) -> None:
    """Mark (record, kind, occurrence) as met at an instant, in bulk, as messages go out."""
    first: dict[tuple[int, str, str], datetime] = {}
    for record_id, kind, occurrence, at in met:
        first.setdefault((record_id, kind, occurrence), at)
    rows = [
        {"of": record_id, "what": kind, "which": occurrence, "at": at}
        for (record_id, kind, occurrence), at in first.items()
    ]
    if rows:
        tx.session.connection().execute(_MEET, rows)


_MEET = (
    sa.update(Obligation.__table__)
    .where(
        Obligation.record_id.in_(
            sa.select(Record.id).where(
                sa.or_(Record.id == sa.bindparam("of"), Record.bundled_in == sa.bindparam("of"))
            )
        ),
        Obligation.kind == sa.bindparam("what"),
        Obligation.occurrence == sa.bindparam("which"),
        Obligation.met_at.is_(None),
    )
    .values(met_at=sa.bindparam("at"))
)
