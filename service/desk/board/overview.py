"""What is late, what is due, what failed, what waits for a decision and what is new.

Each list is found through an index of what is open or recent, so none slows as history grows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import joinedload, selectinload

from service.core.installation import Transaction
from service.core.journal.models import Record
from service.core.outbox.models import UNSENT, Message, Status
from service.core.providers.sending import Channel, Fault
from service.desk.board import outdated_papers
from service.desk.board.held import HeldRow, held
from service.desk.board.open_deadlines import (
    BoardSection,
    OpenDeadline,
    When,
    open_deadlines,
    section_of,
)
from service.desk.board.record_kinds import RECORD_KINDS, Kinds, is_among
from service.releases.alerts.models import AWAITED, Alert, Page
from service.releases.inbound_calls.board_rows import ALL_CALLS, WAITING_CALLS
from service.releases.inbound_calls.models import InboundCall
from service.releases.inbound_sms.models import InboundText
from service.releases.models import Release
from workflows.releases.statistics import next_report_due
from workflows.town.profile import Via

#: The cause of the morning digest's messages, which are no notices: nobody chases a lost one.
DIGEST = "digest"
RECENT = timedelta(days=7)
MOST_ROWS = 20
_REPORT_WARNING = timedelta(days=45)


@dataclass(frozen=True)
class DecisionRow:
    record: Record
    question: str


@dataclass(frozen=True)
class Board:
    held: BoardSection[HeldRow]
    unanswered: BoardSection[Alert]
    calls: BoardSection[InboundCall]
    overdue: BoardSection[OpenDeadline]
    due_today: BoardSection[OpenDeadline]
    due_soon: BoardSection[OpenDeadline]
    undelivered: BoardSection[Message]
    decisions: BoardSection[DecisionRow]
    new: BoardSection[Release]
    other_texts: BoardSection[InboundText]
    #: The yearly report's last day, once it is near.
    report_due: date | None

    @property
    def is_calm(self) -> bool:
        late = self.held, self.unanswered, self.overdue, self.undelivered
        waiting = self.calls, self.due_today, self.decisions, self.other_texts
        return not any(section.total for section in (*late, *waiting))

    @property
    def records(self) -> list[Record]:
        """Those whose gist is shown."""
        sections = self.unanswered, self.overdue, self.due_today, self.due_soon, self.decisions
        return [row.record for section in (self.held, *sections) for row in section.rows]


def build_board(tx: Transaction, kinds: Kinds = None, top: slice | None = None) -> Board:
    top, report_due = top or slice(0, MOST_ROWS), next_report_due(tx.today, tx.town.reporting)
    return Board(
        held=held(tx, kinds, top),
        overdue=open_deadlines(tx, kinds, top, When.OVERDUE),
        due_today=open_deadlines(tx, kinds, top, When.TODAY),
        due_soon=open_deadlines(tx, kinds, top, When.SOON),
        unanswered=unanswered(tx, kinds, top),
        calls=calls(tx, kinds, top),
        undelivered=undelivered(tx, kinds, top),
        decisions=decisions(tx, kinds, top),
        new=new(tx, kinds, top),
        other_texts=other_texts(tx, kinds, top),
        report_due=report_due if report_due - tx.today <= _REPORT_WARNING else None,
    )


def unanswered(tx: Transaction, kinds: Kinds, part: slice) -> BoardSection[Alert]:
    """For a week, and after that while any release that it speaks for is open. A drill has none."""
    still_open = sa.select(Release.id).where(
        Release.closed_at.is_(None), Release.no_release_at.is_(None), Release.disposed_at.is_(None)
    )
    matters = sa.or_(
        Alert.opened_at > tx.now - RECENT,
        still_open.where(Release.id == Alert.id).exists(),
        still_open.join(Record).where(Record.bundled_in == Alert.id).exists(),
    )
    query = (
        sa.select(Alert)
        .where(Alert.id.in_(sa.select(Page.alert_id).where(AWAITED)))
        .where(Alert.ended_at.is_(None), matters, is_among(Alert.id, kinds))
        .order_by(Alert.opened_at.desc(), Alert.id.desc())
    )
    return section_of(tx, query, part, selectinload(Alert.pages))


def undelivered(tx: Transaction, kinds: Kinds, part: slice) -> BoardSection[Message]:
    waiting = sa.or_(
        Message.fault.is_not(None),
        Message.channel.not_in(tx.installation.channels),
        Message.due_at < tx.now - timedelta(minutes=1),
    )
    # A call that rang out is the escalation's business, and is shown there.
    rang_out = sa.and_(Message.channel == Channel.VOICE, Message.fault == Fault.TEMPORARY)
    failed = Message.status == Status.FAILED, Message.created_at > tx.now - RECENT, ~rang_out
    ids = sa.union_all(
        sa.select(Message.id).where(*failed),
        sa.select(Message.id).where(Message.status.in_(UNSENT), waiting),
    )
    query = (
        sa.select(Message)
        .where(Message.id.in_(ids), Message.cause != DIGEST, is_among(Message.record_id, kinds))
        .order_by(Message.urgent.desc(), Message.id.desc())
    )
    return section_of(tx, query, part, joinedload(Message.record))


def decisions(tx: Transaction, kinds: Kinds, part: slice) -> BoardSection[DecisionRow]:
    flags = [
        flag
        for kind, each in RECORD_KINDS.items()
        if kinds is None or kind in kinds
        for flag in each.flags(tx)
    ]
    flags += outdated_papers.flags(tx, kinds)
    query = sa.select(Record).where(Record.reference.in_([flag.reference for flag in flags[part]]))
    records = {record.reference: record for record in tx.session.scalars(query)}
    rows = [DecisionRow(records[flag.reference], flag.words) for flag in flags[part]]
    return BoardSection(rows, len(flags))


def new(tx: Transaction, kinds: Kinds, part: slice) -> BoardSection[Release]:
    query = (
        sa.select(Release)
        .where(Release.received_at > tx.now - RECENT, is_among(Release.id, kinds))
        .where(Release.via != Via.IMPORT)
        .order_by(Release.received_at.desc(), Release.id.desc())
    )
    return section_of(tx, query, part, selectinload(Release.confirmations))


def calls(tx: Transaction, kinds: Kinds, part: slice) -> BoardSection[InboundCall]:
    if kinds is not None and "release" not in kinds:
        return BoardSection([], 0)
    return section_of(tx, WAITING_CALLS, part, joinedload(InboundCall.record))


def all_calls(tx: Transaction, _kinds: Kinds, part: slice) -> BoardSection[InboundCall]:
    return section_of(tx, ALL_CALLS, part, joinedload(InboundCall.record))


def other_texts(tx: Transaction, kinds: Kinds, part: slice) -> BoardSection[InboundText]:
    """One that is on no record, or only on the town's, is listed with the releases."""
    is_shown = is_among(InboundText.record_id, kinds)
    if kinds is not None and "release" in kinds:
        is_shown = is_among(InboundText.record_id, {*kinds, "town"}) | InboundText.record_id.is_(
            None
        )
    query = sa.select(InboundText).where(InboundText.listed_at.is_not(None), is_shown)
    newest_first = query.order_by(InboundText.listed_at.desc(), InboundText.id.desc())
    return section_of(tx, newest_first, part, joinedload(InboundText.record))


def all_texts(tx: Transaction, _kinds: Kinds, part: slice) -> BoardSection[InboundText]:
    query = sa.select(InboundText).order_by(InboundText.id.desc())
    return section_of(tx, query, part, joinedload(InboundText.record))


Loader = Callable[[Transaction, Kinds, slice], BoardSection[Any]]
#: The sections that have a page to themselves. The deadlines share one.
LISTS: dict[str, Loader] = {
    "held": held,
    "unanswered": unanswered,
    "calls": calls,
    "all-calls": all_calls,
    "undelivered": undelivered,
    "decisions": decisions,
    "new": new,
    "other-texts": other_texts,
    "texts": all_texts,
}
