"""The open rows of the obligations table, whatever kind of record they belong to."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import Generic, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm.interfaces import ORMOption

from service.core.installation import Transaction
from service.core.journal.models import Record
from service.core.obligations.ledger import UNSETTLED, business_calendar
from service.core.obligations.models import Obligation
from service.desk.board.record_kinds import Kinds, is_among
from workflows.common.calendar import TOWN
from workflows.common.obligations import is_past

T = TypeVar("T")


@dataclass(frozen=True)
class BoardSection(Generic[T]):
    rows: list[T]
    total: int

    @property
    def cut(self) -> bool:
        return self.total > len(self.rows)


def section_of(
    tx: Transaction, query: sa.Select[T], part: slice, *loading: ORMOption
) -> BoardSection[T]:
    rows = list(tx.session.scalars(query.options(*loading).slice(part.start, part.stop)))
    if not part.start and len(rows) < part.stop:
        return BoardSection(rows, len(rows))
    count = query.with_only_columns(sa.func.count(), maintain_column_froms=True).order_by(None)
    return BoardSection(rows, tx.session.scalar(count) or 0)


SOON_BUSINESS_DAYS = 3


class When(StrEnum):
    OVERDUE = "overdue"
    TODAY = "today"
    SOON = "soon"
    LATER = "later"


@dataclass(frozen=True)
class OpenDeadline:
    """One duty of one record. A notice that is owed to several bodies is one of these."""

    record: Record
    kind: str
    occurrences: list[str]
    required: bool
    by_town: bool
    citation: str
    due_on: date
    due_at: datetime
    #: It is due by the end of a day, and not at a time.
    all_day: bool
    #: None until it is overdue. In whole days, if it is due by the end of one.
    late: timedelta | None


def open_deadlines(
    tx: Transaction, kinds: Kinds, part: slice | None, *whens: When
) -> BoardSection[OpenDeadline]:
    """The earliest first; but of the overdue the Town's own lead, since somebody is not told."""
    by_town_first = [Obligation.owed_by != TOWN] if whens == (When.OVERDUE,) else []
    order = [*by_town_first, Obligation.due_at, Obligation.record_id, Obligation.kind]
    ranked = (
        sa.select(
            *Obligation.__table__.c["record_id", "kind", "occurrence", "position", "required"],
            *Obligation.__table__.c["owed_by", "citation", "due_on", "due_at"],
            sa.func.dense_rank().over(order_by=order).label("place"),
        )
        .where(UNSETTLED, is_among(Obligation.record_id, kinds))
        .where(sa.or_(*(_falls(tx, when) for when in whens)) if whens else sa.true())
        .subquery()
    )
    counted = sa.select(ranked, sa.func.max(ranked.c.place).over().label("total")).subquery()
    query = (
        sa.select(counted, Record)
        .join_from(counted, Record, Record.id == counted.c.record_id, isouter=True)
        .order_by(counted.c.place, counted.c.position)
    )
    if part:
        query = query.where(counted.c.place.between(part.start + 1, part.stop))

    calendar, rows = business_calendar(tx), tx.session.execute(query).all()
    owed: dict[int, OpenDeadline] = {}
    for row in rows:
        if row.place not in owed:
            all_day = row.due_at == calendar.end_of(row.due_on)
            late = tx.today - row.due_on if all_day else tx.now - row.due_at
            owed[row.place] = OpenDeadline(
                record=row.Record,
                kind=row.kind,
                occurrences=[],
                required=row.required,
                by_town=row.owed_by == TOWN,
                citation=row.citation,
                due_on=row.due_on,
                due_at=row.due_at,
                all_day=all_day,
                late=late if is_past(row.due_at, tx.now) else None,
            )
        owed[row.place].occurrences.append(row.occurrence)
    return BoardSection(list(owed.values()), rows[0].total if rows else 0)


def _falls(tx: Transaction, when: When) -> sa.ColumnElement[bool]:
    calendar, now = business_calendar(tx), tx.now.replace(microsecond=0)
    today, due_at = calendar.local_date(now), Obligation.due_at
    tonight, soon = calendar.end_of(today), calendar.end_of(calendar.add(today, SOON_BUSINESS_DAYS))
    return {
        When.OVERDUE: due_at < now,
        When.TODAY: due_at.between(now, tonight),
        When.SOON: sa.and_(due_at > tonight, due_at <= soon),
        When.LATER: due_at > soon,
    }[when]
