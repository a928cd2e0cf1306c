"""The Commission's meetings: its calendar, setting a hearing for one, and the agenda."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, time

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import TOWN_REFERENCE, find_record, town_record
from service.core.obligations.flags import PendingDecision
from service.core.obligations.ledger import calendar_of
from service.enforcement.event_log.models import StoredEvent
from service.enforcement.event_log.storage import check_day
from service.wetlands.commission.models import Meeting
from service.wetlands.permits.actions import enter_event
from service.wetlands.permits.lookup import facts_of, standing_of
from service.wetlands.permits.models import PermitFile
from workflows.common.event_log import Log
from workflows.wetlands import events
from workflows.wetlands.events import ApplicationWithdrawn, HearingScheduled
from workflows.wetlands.hearings import Hearing, Offer

ADDED, CHANGED, CANCELLED = "meeting_added", "meeting_changed", "meeting_cancelled"


def meeting_on(tx: Transaction, day: date) -> Meeting | None:
    return tx.session.scalar(sa.select(Meeting).filter_by(day=day))


def meetings_since(tx: Transaction, day: date) -> list[Meeting]:
    """With those that are cancelled."""
    query = sa.select(Meeting).where(Meeting.day >= day).order_by(Meeting.day)
    return list(tx.session.scalars(query))


def add_meeting(tx: Transaction, day: date, at: time, place: str, actor: str) -> None:
    there = meeting_on(tx, day)
    if there and not there.is_cancelled and (there.at, there.place) == (at, place):
        return
    _journal(tx, ADDED, actor, _book(tx, day, at, place))


def change_meeting(
    tx: Transaction, meeting: Meeting, day: date, at: time, place: str, actor: str
) -> None:
    """Its hearings keep the date, time and place that they were noticed for."""
    if meeting.moved_to == day:
        return
    _require_ahead(tx, meeting)
    if meeting.is_cancelled:
        raise Refusal("meetings.called_off")
    was = _as_journalled(tx, meeting)
    if day != meeting.day:
        moved = _book(tx, day, at, place)
        meeting.is_cancelled, meeting.moved_to = True, day
        _journal(tx, CHANGED, actor, moved, was=was)
    elif (at, place) != (meeting.at, meeting.place):
        meeting.at, meeting.place = at, place
        _journal(tx, CHANGED, actor, meeting, was=was)


def cancel_meeting(tx: Transaction, meeting: Meeting, actor: str) -> None:
    if not meeting.is_cancelled:
        _require_ahead(tx, meeting)
        meeting.is_cancelled = True
        _journal(tx, CANCELLED, actor, meeting)


def changes_to_meetings(tx: Transaction) -> list[entries.JournalLine]:
    record = find_record(tx, TOWN_REFERENCE)
    return entries.read(tx, record.id, ADDED, CHANGED, CANCELLED) if record else []


def schedule_hearing(tx: Transaction, file: PermitFile, day: date, actor: str) -> Offer:
    """The offer is weighed again, since the page that made it may be days old."""
    hearing, meeting = standing_of(tx, file).hearing, meeting_on(tx, day)
    offers = hearing.offers([day], tx.today)
    if not (meeting and offers) or meeting.is_cancelled:
        raise Refusal("meetings.none_ahead", day=day)
    if hearing.opened_on or not hearing.complete_on or hearing.log.first(ApplicationWithdrawn):
        raise Refusal("meetings.not_ready")
    (offer,) = offers
    noticed = hearing.scheduled.event if hearing.scheduled else None
    if noticed and (noticed.date, noticed.at, noticed.place) == (day, meeting.at, meeting.place):
        return offer
    if offer.is_too_soon:
        raise Refusal("meetings.too_soon", offer=offer)
    if offer.is_too_late:
        raise Refusal("meetings.too_late")
    event = HearingScheduled(on=tx.today, date=day, at=meeting.at, place=meeting.place)
    enter_event(tx, file, event, actor)
    return offer


def _book(tx: Transaction, day: date, at: time, place: str) -> Meeting:
    check_day(tx, day, "day", may_be_ahead=True)
    if day < tx.today:
        raise Refusal("meetings.day_passed", day=day, field="day")
    meeting = meeting_on(tx, day)
    if meeting and not meeting.is_cancelled:
        raise Refusal("meetings.day_taken", day=day, field="day")
    meeting = meeting or Meeting(day=day)
    meeting.at, meeting.place, meeting.is_cancelled, meeting.moved_to = at, place, False, None
    tx.session.add(meeting)
    return meeting


def _require_ahead(tx: Transaction, meeting: Meeting) -> None:
    if meeting.day < tx.today:
        raise Refusal("meetings.is_over")


def _as_journalled(tx: Transaction, meeting: Meeting) -> dict[str, str]:
    at = tx.phrase("filing_gists", "time", at=meeting.at)
    return {"day": str(meeting.day), "time": at, "place": meeting.place}


def _journal(
    tx: Transaction, kind: str, actor: str, meeting: Meeting, **more: dict[str, str]
) -> None:
    entries.append(tx, town_record(tx).id, kind, actor, meeting=_as_journalled(tx, meeting), **more)


_SITTINGS = (events.HearingScheduled, events.HearingContinued, events.ReviewNoticed)
#: What comes of a sitting, which leaves it on that day's agenda.
_OUTCOMES = (events.HearingContinued, events.HearingClosed, events.ReviewHeard, events.Decision)


def items_on(tx: Transaction, day: date) -> list[tuple[PermitFile, events.Sitting]]:
    """The agenda. Nothing is listed until staff have set it for a hearing."""
    ever_set = sa.select(StoredEvent.record_id).where(
        StoredEvent.type.in_([each.name() for each in _SITTINGS]),
        StoredEvent.fields["date"].as_string() == str(day),
    )
    query = sa.select(PermitFile).where(PermitFile.id.in_(ever_set)).order_by(PermitFile.id)
    items = []
    for file in tx.session.scalars(query).all():
        facts = facts_of(tx, file)
        beforehand = Log(
            each
            for each in facts.log.until(day).entries
            if each.on < day or not isinstance(each.event, _OUTCOMES)
        )
        sitting = Hearing(replace(facts, log=beforehand), calendar_of(tx, file.record)).next_sitting
        if sitting and sitting.event.date == day:
            items.append((file, sitting.event))
    return items


def calendar_since(tx: Transaction, first: date) -> dict[date, Meeting | None]:
    """A hearing can be set for a day on which no meeting was entered."""
    set_for = sa.select(PermitFile.next_sitting_on).where(PermitFile.next_sitting_on >= first)
    days: dict[date, Meeting | None] = dict.fromkeys(filter(None, tx.session.scalars(set_for)))
    days |= {each.day: each for each in meetings_since(tx, first)}
    return {day: days[day] for day in sorted(days)}


def trouble_with(sitting: events.Sitting, meeting: Meeting | None) -> str:
    """A key of the glossary, if the meeting is no longer what the hearing was noticed for.

    A hearing may be set for later in the evening than its meeting begins.
    """
    if not meeting:
        return ""
    if meeting.is_cancelled:
        return "meeting_off"
    is_before = sitting.at is not None and sitting.at < meeting.at
    return "meeting_differs" if is_before or sitting.place not in ("", meeting.place) else ""


def flags(tx: Transaction) -> Iterator[PendingDecision]:
    for day, meeting in calendar_since(tx, tx.today).items():
        for file, sitting in items_on(tx, day) if meeting else ():
            if file.next_sitting_on == day and (key := trouble_with(sitting, meeting)):
                yield PendingDecision(file.reference, tx.phrase("filing_gists", key, day=day))
