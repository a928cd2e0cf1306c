"""The Commission's meetings: its calendar, setting a hearing for one, and the agenda."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, time

import msgspec
import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import TOWN_REFERENCE, find_record, town_record
from service.core.obligations.flags import PendingDecision
from service.core.obligations.ledger import calendar_of
from service.enforcement.event_log.models import StoredEvent
from service.enforcement.event_log.storage import check_day, log_of
from service.wetlands.commission.models import Meeting
from service.wetlands.permits.actions import enter_event
from service.wetlands.permits.lookup import facts_of, standing_of
from service.wetlands.permits.models import PermitFile
from workflows.common.event_log import Log
from workflows.wetlands import events
from workflows.wetlands.events import ApplicationWithdrawn, HearingScheduled
from workflows.wetlands.hearings import Hearing, Offer
from workflows.wetlands.sittings import in_place_of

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
) -> bool:
    """Its hearings follow it. False if it was as asked already."""
    there = meeting_on(tx, day) if day in (meeting.moved_to, meeting.day) else None
    if there and not there.is_cancelled and (there.at, there.place) == (at, place):
        return False
    _require_ahead(tx, meeting)
    if meeting.is_cancelled:
        raise Refusal("meetings.called_off")
    was, hearings, began_at = _as_journalled(tx, meeting), _waiting_for(tx, meeting), meeting.at
    if day != meeting.day:
        moved = _book(tx, day, at, place)
        meeting.is_cancelled, meeting.moved_to = True, day
    else:
        moved, meeting.at, meeting.place = meeting, at, place
    _journal(tx, CHANGED, actor, moved, was=was)
    for file, sitting in hearings:
        # One that was set for later in the evening keeps its hour, if it still can.
        its_own = sitting.at if sitting.at and sitting.at > max(began_at, at) else at
        _follow(tx, file, sitting, moved, its_own, actor)
    return True


def cancel_meeting(tx: Transaction, meeting: Meeting, reason: str, actor: str) -> None:
    """Its hearings are called off with it. The reason stays in the journal."""
    if meeting.moved_to:
        raise Refusal("meetings.moved_meanwhile", day=meeting.moved_to)
    if not meeting.is_cancelled:
        _require_ahead(tx, meeting)
        meeting.is_cancelled = True
        _journal(tx, CANCELLED, actor, meeting, reason=reason)
        for file, sitting in _waiting_for(tx, meeting):
            _call_off(tx, file, sitting, tx.phrase("meetings", "is_cancelled"), actor)


def _waiting_for(tx: Transaction, meeting: Meeting) -> list[tuple[PermitFile, events.Sitting]]:
    """Tonight's agenda also lists those that have been heard."""
    return [item for item in items_on(tx, meeting.day) if item[0].next_sitting_on == meeting.day]


def _follow(
    tx: Transaction, file: PermitFile, was: events.Sitting, meeting: Meeting, at: time, actor: str
) -> None:
    """No day is set that the newspaper cannot announce, and no notice is taken as given."""
    day, place, today = meeting.day, meeting.place, tx.today
    if (was.date, was.at, was.place) == (day, at, place):
        return
    offers = standing_of(tx, file).hearing.offers([day], today)
    is_review = isinstance(was, events.ReviewNoticed)
    if (day != was.date and (not offers or offers[0].is_too_soon)) or (is_review and not offers):
        _call_off(tx, file, was, tx.phrase("meetings", "too_soon_to_follow"), actor)
    elif isinstance(was, events.ReviewNoticed):
        untold = {"to_holder": False, "to_abutters": False, "to_town_boards": False}
        moved = msgspec.structs.replace(was, on=today, date=day, at=at, place=place, note="")
        enter_event(tx, file, msgspec.structs.replace(moved, **untold), actor)
    else:
        enter_event(tx, file, HearingScheduled(on=today, date=day, at=at, place=place), actor)


def _call_off(tx: Transaction, file: PermitFile, was: events.Sitting, why: str, actor: str) -> None:
    enter_event(tx, file, events.HearingCancelled(on=tx.today, date=was.date, reasons=why), actor)


def changes_to_meetings(tx: Transaction) -> list[entries.JournalLine]:
    record = find_record(tx, TOWN_REFERENCE)
    return entries.read(tx, record.id, ADDED, CHANGED, CANCELLED) if record else []


def schedule_hearing(tx: Transaction, file: PermitFile, day: date, actor: str) -> Offer:
    """The offer is weighed again, since the page that made it may be days old."""
    hearing, meeting = standing_of(tx, file).hearing, meeting_on(tx, day)
    offers = hearing.offers([day], tx.today)
    if not (meeting and offers) or meeting.is_cancelled:
        raise Refusal("meetings.none_ahead", day=day)
    is_over = hearing.log.first(ApplicationWithdrawn, events.HearingClosed, events.Decision)
    (offer,) = offers
    noticed = hearing.next_sitting.event if hearing.next_sitting else None
    if noticed and (noticed.date, noticed.at, noticed.place) == (day, meeting.at, meeting.place):
        return offer
    if is_over or not hearing.complete_on or (hearing.opened_on and not hearing.cancelled):
        raise Refusal("meetings.not_ready")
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


def _journal(tx: Transaction, kind: str, actor: str, meeting: Meeting, **more: object) -> None:
    entries.append(tx, town_record(tx).id, kind, actor, meeting=_as_journalled(tx, meeting), **more)


_SITTINGS = (events.HearingScheduled, events.HearingContinued, events.ReviewNoticed)
#: What comes of a sitting, which leaves it on that day's agenda.
_OUTCOMES = (events.HearingContinued, events.HearingClosed, events.ReviewHeard, events.Decision)


def items_on(tx: Transaction, day: date) -> list[tuple[PermitFile, events.Sitting]]:
    """The agenda. Nothing is listed until staff have set it for a hearing."""
    items = []
    for file in _ever_set_for(tx, day):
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


def taken_off(tx: Transaction, day: date) -> list[tuple[PermitFile, events.Sitting | None]]:
    """Hearings that were set for the day and are not held on it, each with its new sitting."""
    found = []
    for file in _ever_set_for(tx, day):
        log = log_of(tx, file)
        if set_for := [each for each in log.all(events.Sitting) if each.event.date == day]:
            now = in_place_of(log, set_for[-1])
            if not now or now.event.date != day:
                found.append((file, now.event if now else None))
    return found


def _ever_set_for(tx: Transaction, day: date) -> Sequence[PermitFile]:
    ever_set = sa.select(StoredEvent.record_id).where(
        StoredEvent.type.in_([each.name() for each in _SITTINGS]),
        StoredEvent.fields["date"].as_string() == str(day),
    )
    query = sa.select(PermitFile).where(PermitFile.id.in_(ever_set)).order_by(PermitFile.id)
    return tx.session.scalars(query).all()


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
