"""The reminders of a case or a permit. Each says who is told, on which days and in which words."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.obligations import reminders
from service.core.obligations.ledger import business_calendar
from service.core.obligations.models import Obligation
from service.core.obligations.reminders import SECOND, Reminder
from service.core.obligations.timers import Handler
from service.core.outbox import queue
from service.core.outbox.blocked_addresses import fault_at
from service.core.outbox.models import Audience, Message, Rank
from service.core.outbox.office_hours import decent_hour
from service.core.outbox.queue import Draft, Route
from service.core.providers.sending import Channel, Fault
from service.enforcement.parties.models import Party
from service.town.contacts import directory
from workflows.common.addresses import is_textable

#: The cause of every message sent here, whichever folder words it.
CAUSE = "deadline_reminder"
_LAST_CALL = timedelta(hours=4)
#: An urgent deadline that was older than this when it was entered is history.
_STILL_NEWS = timedelta(days=3)


@dataclass(frozen=True)
class Schedule:
    """A day on which the offices are shut gives way to the last before it that they are open."""

    days_before: tuple[int, ...] = ()
    #: The business day before and the day itself, as for a written confirmation.
    last_days: bool = True
    #: Once, on the next business day.
    after: bool = True
    #: For a clock of hours, in place of the rest: at once, near its end and at it, day or night.
    urgent: bool = False


ONLY_WHEN_LAPSED = Schedule(last_days=False)


@dataclass(frozen=True)
class Chase:
    owed: Obligation
    #: A body's key, or what finds the routes to outsiders. An obligation can have a chase of each.
    to: str | Callable[[Transaction], list[Route]]
    #: A folder of templates/messages. It is given `owed`, `reference`, `overdue` and `due_today`.
    message: str
    schedule: Schedule = Schedule()
    context: Mapping[str, Any] = field(default_factory=dict)
    #: More context for one recipient, such as a private link. It is called only on sending.
    personal: Callable[[Transaction, Route], Mapping[str, Any]] | None = None

    @property
    def key(self) -> str:
        owed, whom = self.owed, self.to if isinstance(self.to, str) else "parties"
        return f"{owed.kind}:{owed.occurrence}:{owed.due_at.timestamp():.0f}:{whom}"


def arrange(tx: Transaction, record_id: int, timer: str, chases: Sequence[Chase]) -> None:
    """Call this with all of the record's chases after any change to it. It is safe to repeat."""
    _take_back(tx, record_id, {each.key: each for each in chases if each.owed.is_unsettled})
    reminders.arrange(tx, record_id, [timer], _reminders(tx, timer, chases))


def handlers(
    timer: str, chases_of: Callable[[Transaction, int], Sequence[Chase]]
) -> dict[str, Handler]:
    return {timer: reminders.handler(lambda tx, id: _reminders(tx, timer, chases_of(tx, id)))}


def _reminders(tx: Transaction, timer: str, chases: Sequence[Chase]) -> list[Reminder]:
    def reminder(chase: Chase) -> Reminder:
        urgent = chase.schedule.urgent
        # What had lapsed before it was entered is on the board, and is news to nobody.
        is_news = tx.now <= chase.owed.due_at + (_STILL_NEWS if urgent else timedelta())
        return Reminder(
            timer,
            lambda after: next((at for at in _instants(tx, chase) if at > after), None),
            lambda: _send(tx, chase),
            chase.key,
            may_start=is_news,
            at_once=urgent,
        )

    return [reminder(each) for each in chases if each.owed.is_unsettled]


def _instants(tx: Transaction, chase: Chase) -> list[datetime]:
    owed, schedule = chase.owed, chase.schedule
    if schedule.urgent:
        return [owed.due_at - _LAST_CALL, owed.due_at + SECOND]
    calendar = business_calendar(tx)
    days = [owed.due_on - timedelta(days=ahead) for ahead in schedule.days_before]
    if schedule.last_days:
        days += [calendar.add(owed.due_on, -1), owed.due_on]
    days = [day if calendar.is_business_day(day) else calendar.add(day, -1) for day in days]
    if schedule.after:
        days.append(calendar.add(owed.due_on, 1))
    return sorted(calendar.at(day, tx.town.confirmation.remind_at) for day in days)


def _send(tx: Transaction, chase: Chase) -> None:
    owed, urgent = chase.owed, chase.schedule.urgent
    overdue = reminders.is_overdue(tx, owed)
    passed = [at for at in _instants(tx, chase) if at <= tx.now]
    if overdue and not any(at > owed.due_at for at in passed):
        return  # A warning that downtime held up until after the deadline.
    stage = "lapsed" if overdue else len(passed)
    round = f"{chase.key} {stage}"
    earlier = Message.round.startswith(f"{chase.key} ", autoescape=True) & (Message.round != round)
    queue.cancel(tx, owed.record_id, Message.cause == CAUSE, earlier)
    context = {
        "owed": owed,
        "reference": owed.record.reference,
        **reminders.lateness(tx, owed),
        **chase.context,
    }
    office_routes = directory.alert_routes if urgent else directory.letter_routes
    rank, drafts = Rank.UPDATE if urgent else Rank.PAPERWORK, []
    # A warning that could only arrive after the deadline would be untrue by then.
    expires_at = None if overdue else owed.due_at
    for route in chase.to(tx) if callable(chase.to) else office_routes(tx, [chase.to]):
        if overdue or urgent or decent_hour(tx, route.channel) <= owed.due_at:
            own = chase.personal(tx, route) if chase.personal else {}
            words = queue.compose(tx, chase.message, route.channel, **context, **own)
            drafts.append(Draft(route, words, urgent, rank=rank, expires_at=expires_at))
    queue.enqueue(tx, owed.record_id, CAUSE, drafts, round=round)


def _take_back(tx: Transaction, record_id: int, live: Mapping[str, Chase]) -> None:
    unsent = sa.select(Message.id, Message.round, Message.address).where(
        Message.record_id == record_id, Message.cause == CAUSE, Message.due_at.is_not(None)
    )
    for message_id, round, address in tx.session.execute(unsent).all():
        chase = live.get(round.rpartition(" ")[0])
        is_wanted = chase and (
            isinstance(chase.to, str) or address in (each.address for each in chase.to(tx))
        )
        if not is_wanted:
            queue.cancel(tx, record_id, Message.id == message_id)


def routes_to(tx: Transaction, parties: Iterable[Party], *, every_way: bool = False) -> list[Route]:
    """By e-mail, or else by text. Parties who share an address get one message."""
    found: dict[str, Route] = {}
    for party in parties:
        mobile = party.phone if not party.call_only and is_textable(party.phone) else ""
        routes = [
            Route(channel, address, party.name, Audience.REPORTER)
            for channel, address in ((Channel.EMAIL, party.email), (Channel.SMS, mobile))
            if address and fault_at(tx, channel, address) not in (Fault.OPTED_OUT, Fault.PERMANENT)
        ]
        for route in routes if every_way else routes[:1]:
            found.setdefault(route.address, route)
    return list(found.values())
