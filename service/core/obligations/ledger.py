"""Keeps the obligations table equal to what the rules say."""

from collections.abc import Iterable, Sequence
from datetime import datetime

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.models import Record
from service.core.obligations.models import Closure, Obligation
from workflows.common.calendar import BusinessCalendar, kept_calendar
from workflows.common.obligations import Duty

UNSETTLED = sa.and_(
    Obligation.met_at.is_(None), Obligation.waived_at.is_(None), Obligation.cancelled_at.is_(None)
)


def business_calendar(tx: Transaction) -> BusinessCalendar:
    return tx.once(_load_calendar)


def calendar_of(tx: Transaction, record: Record) -> BusinessCalendar:
    """For counting a record's deadlines, which a changed profile must not move. Closures do."""
    assert record.calendar
    return kept_calendar(record.calendar, business_calendar(tx).closures)


def _load_calendar(tx: Transaction) -> BusinessCalendar:
    return tx.town.calendar(tx.session.connection().scalars(sa.select(Closure.day)))


def obligations_of(tx: Transaction, record_id: int) -> list[Obligation]:
    return tx.once(_load, record_id)


def _load(tx: Transaction, record_id: int) -> list[Obligation]:
    query = sa.select(Obligation).filter_by(record_id=record_id).order_by(Obligation.position)
    return list(tx.session.scalars(query.execution_options(populate_existing=True)))


def reconcile(
    tx: Transaction, record_id: int, duties: Sequence[Duty], *, voidable: bool = False
) -> list[Obligation]:
    """Add, update and cancel rows until they match. A corrected fact needs no other code.

    A row that was met stays met, unless the fact that opened it is `voidable` and never happened.
    """
    rows = obligations_of(tx, record_id)
    unmatched = {(row.kind, row.occurrence): row for row in rows}
    for duty in duties:
        if row := unmatched.pop((duty.kind, duty.occurrence), None):
            _update(tx, row, duty)
        else:
            rows.append(Obligation(record_id=record_id, position=len(rows), **vars(duty)))
            tx.session.add(rows[-1])
    for row in unmatched.values():
        if not row.cancelled_at and (voidable or not row.met_at_by(tx.now)):
            row.cancelled_at = tx.now
    return rows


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
    """Mark (record, kind, occurrence) as met at an instant. The first to meet it stands."""
    rows = [dict(zip(("of", "what", "which", "at"), each, strict=True)) for each in met]
    is_spoken_for = sa.or_(Record.id == sa.bindparam("of"), Record.bundled_in == sa.bindparam("of"))
    update = (
        sa.update(Obligation.__table__)
        .where(Obligation.record_id.in_(sa.select(Record.id).where(is_spoken_for)))
        .filter_by(kind=sa.bindparam("what"), occurrence=sa.bindparam("which"), met_at=None)
    )
    if rows:
        tx.forget()
        tx.session.connection().execute(update.values(met_at=sa.bindparam("at")), rows)
