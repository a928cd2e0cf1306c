"""What the Commission hears on a day. Nothing is listed until staff have set it for a hearing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.obligations.flags import PendingDecision
from service.core.obligations.ledger import calendar_of
from service.enforcement.event_log.models import StoredEvent
from service.wetlands.commission.meetings import meetings_since
from service.wetlands.commission.models import Meeting
from service.wetlands.permits.lookup import facts_of
from service.wetlands.permits.models import PermitFile
from workflows.common.event_log import Log
from workflows.wetlands import events
from workflows.wetlands.hearings import Hearing

_SITTINGS = (events.HearingScheduled, events.HearingContinued, events.ReviewNoticed)
#: What comes of a sitting, which leaves it on that day's agenda.
_OUTCOMES = (events.HearingContinued, events.HearingClosed, events.ReviewHeard, events.Decision)


@dataclass(frozen=True)
class AgendaItem:
    file: PermitFile
    sitting: events.Sitting


def items_on(tx: Transaction, day: date) -> list[AgendaItem]:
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
            items.append(AgendaItem(file, sitting.event))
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
        for item in items_on(tx, day) if meeting else ():
            if item.file.next_sitting_on == day and (key := trouble_with(item.sitting, meeting)):
                words = tx.phrase("filing_gists", key, day=day)
                yield PendingDecision(item.file.reference, words)
