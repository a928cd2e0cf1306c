"""Storing events and reading them back. The feature checks them, and works out what follows."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal

import msgspec
import sqlalchemy as sa

from service import limits
from service.core.db import LARGEST_ID
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.attachments import attach, has_room
from service.core.journal.models import Attachment
from service.core.obligations.ledger import business_calendar
from service.enforcement.event_log.models import EventFile, EventTypes, StoredEvent, Voiding
from service.toolkit.photos.intake import keep_original_of
from workflows.common.calendar import add_years
from workflows.common.event_log import Event, Impossible, Log, LoggedEvent, Trait, traits_of

#: The kind of an attachment that came with an event.
PAPER = "paper"
#: What was older than this when it was entered is history, and is news to nobody.
STILL_NEWS = timedelta(days=14)


@dataclass(frozen=True)
class Paper:
    """An uploaded file whose content has been checked."""

    filename: str
    content_type: str
    content: bytes
    #: The photo as it was sent, where `content` is a redrawn copy. It is kept, and never served.
    original: bytes | None = None


@dataclass(frozen=True)
class ListedEvent:
    """An event as the file shows it, voided or not."""

    entry: LoggedEvent[Event]
    stored: StoredEvent
    voiding: Voiding | None


def items_of(tx: Transaction, file: EventFile) -> list[ListedEvent]:
    its = sa.select(StoredEvent, Voiding).outerjoin(Voiding).where(StoredEvent.record_id == file.id)
    rows = tx.session.execute(its.order_by(StoredEvent.happened_on, StoredEvent.number))
    return [ListedEvent(_entry(row, file.event_types), row, voiding) for row, voiding in rows]


def item_of(tx: Transaction, file: EventFile, number: int) -> ListedEvent | None:
    return next((each for each in items_of(tx, file) if each.entry.number == number), None)


def log_of(tx: Transaction, file: EventFile) -> Log:
    return logs_of(tx, [file.id], file.event_types)[file.id]


def logs_of(tx: Transaction, record_ids: Collection[int], types: EventTypes) -> dict[int, Log]:
    live = sa.select(StoredEvent).outerjoin(Voiding).where(Voiding.number.is_(None))
    found: dict[int, list[LoggedEvent[Event]]] = {record_id: [] for record_id in record_ids}
    for stored in tx.session.scalars(live.where(StoredEvent.record_id.in_(record_ids))):
        found[stored.record_id].append(_entry(stored, types))
    return {record_id: Log(its) for record_id, its in found.items()}


def entered_after(tx: Transaction, record_id: int, entry: LoggedEvent[Event]) -> timedelta:
    """How long after its own day it was entered, or would be if it were entered now."""
    stored = tx.session.get(StoredEvent, (record_id, entry.number))
    return (stored.entered_at.astimezone(tx.town.zone).date() if stored else tx.today) - entry.on


def is_history(tx: Transaction, record_id: int, entry: LoggedEvent[Event]) -> bool:
    return entered_after(tx, record_id, entry) > STILL_NEWS


def next_number(tx: Transaction, record_id: int) -> int:
    highest = sa.select(sa.func.max(StoredEvent.number)).filter_by(record_id=record_id)
    if (last := tx.session.scalar(highest) or 0) >= limits.EVENTS_PER_RECORD:
        raise Refusal("event_log.full", field="type")
    return last + 1


def check_dates(tx: Transaction, event: Event) -> None:
    for field in msgspec.structs.fields(event):
        value, is_ahead = getattr(event, field.name), Trait.AHEAD in traits_of(field.type)
        is_past_time = isinstance(value, time) and not is_ahead
        if is_past_time and business_calendar(tx).at(event.on, value) > tx.now:
            raise Refusal("event_log.time_ahead", field=field.name)
        for day in value if isinstance(value, tuple) else (value,):
            if isinstance(day, date):
                check_day(tx, day, field.name, may_be_ahead=is_ahead)


def check_day(tx: Transaction, day: date, field: str, *, may_be_ahead: bool = False) -> None:
    now, years = tx.today, limits.EVENT_YEARS
    if day > now and not may_be_ahead:
        raise Refusal("event_log.day_ahead", day=day, field=field)
    if not add_years(now, -years) <= day <= add_years(now, years):
        raise Refusal("event_log.day_far_off", day=day, field=field)


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except Impossible as impossible:
        raise Refusal.worded(str(impossible), field=impossible.field) from impossible


def store_entry(
    tx: Transaction,
    record_id: int,
    entry: LoggedEvent[Event],
    actor: str,
    papers: Sequence[Paper] = (),
) -> None:
    fields = msgspec.json.decode(msgspec.json.encode(entry.event))
    stated = None if entry.stated is None else str(entry.stated)
    said = {"number": entry.number, "signer": entry.signer, "stated": stated}
    entries.append(tx, record_id, "event_entered", actor, event=fields, **said)
    kept = [file_paper(tx, record_id, PAPER, each, actor).id for each in papers]
    tx.session.add(
        StoredEvent(
            record_id=record_id,
            type=entry.event.name(),
            happened_on=entry.on,
            fields=fields,
            attachment_ids=kept,
            entered_at=tx.now,
            entered_by=actor,
            **said,
        )
    )
    tx.session.flush()


def file_paper(tx: Transaction, record_id: int, kind: str, paper: Paper, actor: str) -> Attachment:
    if paper.original and not has_room(tx.installation, len(paper.original)):
        raise Refusal("event_files.no_room", name=paper.filename, field="papers")
    kept = attach(
        tx,
        record_id,
        kind=kind,
        filename=paper.filename,
        content_type=paper.content_type,
        content=paper.content,
        actor=actor,
    )
    if paper.original:
        keep_original_of(tx, kept, paper.original, actor)
    return kept


def void_entry(tx: Transaction, record_id: int, number: int, reason: str, actor: str) -> bool:
    """False if it was void already."""
    stored = tx.session.get(StoredEvent, (record_id, number)) if 0 < number <= LARGEST_ID else None
    if not stored:
        raise Refusal("event_log.none_to_void", number=number, field="number")
    if not reason:
        raise Refusal("event_log.why_voided", field="reason")
    if tx.session.get(Voiding, (record_id, number)):
        return False
    tx.session.add(Voiding(record_id=record_id, number=number, at=tx.now, by=actor, reason=reason))
    entries.append(
        tx, record_id, "event_voided", actor, number=number, type=stored.type, reason=reason
    )
    tx.session.flush()
    return True


def _entry(stored: StoredEvent, types: EventTypes) -> LoggedEvent[Event]:
    event = msgspec.convert(stored.fields, types[stored.type])
    stated = Decimal(stored.stated) if stored.stated else None
    return LoggedEvent(stored.number, event, stored.signer, stated)
