"""What is late, what is due, what failed and what is new."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Generic, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import joinedload, selectinload

from service.obligations.ledger import UNSETTLED, business_calendar
from service.obligations.models import Obligation
from service.outbox.models import UNSENT, Message, Status
from service.paging.models import Alert, Page
from service.providers.sending import Channel, Fault
from service.releases.models import Release
from service.site import Transaction
from service.texts.answering import AUTOMATIC, NO_REPORT
from service.texts.models import InboundText

T = TypeVar("T")

SOON_BUSINESS_DAYS = 3
RECENT = timedelta(days=7)
_MOST_ROWS = 100


@dataclass(frozen=True)
class Section(Generic[T]):
    rows: list[T]
    #: There are more than are shown.
    cut: bool


@dataclass
class Owed:
    """One duty of one release. A notice that is owed to several bodies is one row."""

    release: Release
    kind: str
    required: bool
    due_on: date
    due_at: datetime
    bodies: list[str]


@dataclass(frozen=True)
class Board:
    unanswered: Section[Alert]
    overdue: Section[Owed]
    due_soon: Section[Owed]
    undelivered: Section[Message]
    new: Section[Release]
    other_texts: Section[InboundText]


def build_board(tx: Transaction) -> Board:
    calendar, now = business_calendar(tx), tx.now.replace(microsecond=0)
    soon = calendar.end_of(calendar.add(calendar.local_date(now), SOON_BUSINESS_DAYS))
    waiting = sa.or_(
        Message.fault.is_not(None),
        Message.channel.not_in(tx.site.channels),
        Message.due_at < now - timedelta(minutes=1),
    )
    # A call that rang out is the escalation's business, and is shown there.
    rang_out = sa.and_(Message.channel == Channel.VOICE, Message.fault == Fault.TEMPORARY)
    undelivered = sa.or_(
        sa.and_(Message.status == Status.FAILED, Message.created_at > now - RECENT, ~rang_out),
        sa.and_(Message.status.in_(UNSENT), waiting),
    )
    silent = Alert.pages.any(sa.and_(Page.must_acknowledge, Page.acknowledged_at.is_(None)))
    return Board(
        unanswered=_section(
            tx,
            sa.select(Alert)
            .where(Alert.opened_at > now - RECENT, Alert.ended_at.is_(None), silent)
            .order_by(Alert.opened_at.desc()),
        ),
        overdue=_owed(tx, Obligation.due_at < now),
        due_soon=_owed(tx, Obligation.due_at.between(now, soon)),
        undelivered=_section(
            tx,
            sa.select(Message)
            .options(joinedload(Message.record))
            .where(undelivered)
            .order_by(Message.urgent.desc(), Message.id.desc()),
        ),
        new=_section(
            tx,
            sa.select(Release)
            .options(selectinload(Release.confirmations))
            .where(Release.received_at > now - RECENT)
            .order_by(Release.received_at.desc(), Release.id.desc()),
        ),
        other_texts=_section(
            tx,
            sa.select(InboundText)
            .where(InboundText.outcome.in_((NO_REPORT, AUTOMATIC)), InboundText.at > now - RECENT)
            .order_by(InboundText.at.desc()),
        ),
    )


def _section(tx: Transaction, query: sa.Select[T]) -> Section[T]:
    rows = list(tx.session.scalars(query.limit(_MOST_ROWS + 1)))
    return Section(rows[:_MOST_ROWS], len(rows) > _MOST_ROWS)


def _owed(tx: Transaction, when: sa.ColumnElement[bool]) -> Section[Owed]:
    # The Town's own notices first: somebody has not been told.
    order = (
        Obligation.owed_by != "town",
        Obligation.due_at,
        Obligation.record_id,
        Obligation.position,
    )
    found = _section(tx, sa.select(Obligation).where(UNSETTLED, when).order_by(*order))
    ids = {row.record_id for row in found.rows}
    releases = {r.id: r for r in tx.session.scalars(sa.select(Release).where(Release.id.in_(ids)))}
    owed: dict[tuple[int, str], Owed] = {}
    for row in found.rows:
        first = Owed(releases[row.record_id], row.kind, row.required, row.due_on, row.due_at, [])
        owed.setdefault((row.record_id, row.kind), first).bodies.append(row.occurrence)
    return Section(list(owed.values()), found.cut)
