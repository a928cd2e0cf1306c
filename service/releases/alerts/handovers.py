"""Telling whoever comes on call, whoever is let off, and the administrator if there is nobody.

Each run compares the rotation as it stands with what people were last told, and says only the
difference. So downtime, a swap and a retirement need no code of their own, and nothing is repeated.
"""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from itertools import groupby

import msgspec
import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.records import town_record
from service.core.obligations.timers import Due, set_timer
from service.core.outbox import queue
from service.core.outbox.models import Message, Rank
from service.core.outbox.queue import Draft, Route
from service.core.providers.sending import Channel
from service.releases.alerts import sending
from service.releases.alerts.admin_warnings import warn_administrator
from service.releases.alerts.open_alerts import open_alerts
from service.town.contacts import directory
from service.town.contacts.models import StoredRotation
from service.town.contacts.schedules import Schedule, schedule_of
from workflows.common.calendar import ONE_DAY
from workflows.town.rota import Stint
from workflows.town.rotations import first_showing

ON_CALL, STILL_OPEN = "on_call", "still_open"
#: A hand-over between these is announced at the first.
_EVENING, _MORNING = time(20), time(7)
#: From then until morning, only what cannot wait is texted.
_BEDTIME = time(21)
#: A change, or a spill that has been answered, is worth waking someone for so long.
_FRESH = timedelta(hours=1)


@dataclass(frozen=True)
class Announced:
    #: None where the administrator was told that there is nobody.
    contact_id: int | None
    #: If it was mistyped, they are told again when it is put right.
    phone: str
    start: datetime
    end: datetime
    #: Of the message, which can be taken back while it waits.
    round: str


def hand_over(tx: Transaction, due: Due) -> None:
    is_fresh = due.key == directory.AFTER_A_CHANGE and tx.now - due.fire_at < _FRESH
    next_times = []
    for row in tx.session.scalars(sa.select(StoredRotation)).all():
        if row.ended_at and not row.announced:
            continue
        schedule = schedule_of(tx, row)
        stints = [] if row.ended_at else list(_joined(schedule.ahead(ONE_DAY)))
        _announce(tx, schedule, stints, is_fresh=is_fresh)
        if stints:
            _pass_on_alerts(tx, schedule)
            next_times += [stints[0].end, _next(tx, _EVENING)]
            next_times += [each.end for each in _announced(row)]
    if next_times:
        set_timer(tx, due.record_id, directory.HAND_OVER, min(next_times))


def _announce(tx: Transaction, schedule: Schedule, stints: list[Stint], *, is_fresh: bool) -> None:
    morning = _next(tx, _MORNING)
    # What happens up to this instant is told now.
    reach = morning - timedelta(seconds=1) if morning < _next(tx, _EVENING) else tx.now
    earlier, kept = _announced(schedule.row), []
    for stint in (each for each in stints if each.start <= reach):
        phone = schedule.contacts[stint.told.id].phone if stint.told else ""
        theirs = [each for each in earlier if (each.contact_id, each.phone) == (_who(stint), phone)]
        knew = [each for each in theirs if each.start <= stint.start < each.end]
        if same := [each for each in knew if _holds(each, stint, tx.now, reach)]:
            kept.append(same[0])
            continue
        told = Announced(_who(stint), phone, stint.start, stint.end, secrets.token_hex(8))
        kept.append(told)
        if stint.told:
            can_wait = not is_fresh or any(each.end >= stint.end for each in knew)
            _tell(tx, schedule, told, stint, can_wait=can_wait)
        else:
            said = tx.phrase("rotation_warnings", "nobody", schedule=schedule, stint=stint)
            warn_administrator(tx, "passed_on", about=said, said=said)
    for untrue in (each for each in earlier if each not in kept and each.end > tx.now):
        queue.cancel(
            tx, town_record(tx).id, Message.cause == ON_CALL, Message.round == untrue.round
        )
        if all(each.contact_id != untrue.contact_id for each in kept):
            _tell(tx, schedule, untrue, None, can_wait=True)
    schedule.row.announced = msgspec.to_builtins(kept)


def _holds(told: Announced, stint: Stint, now: datetime, reach: datetime) -> bool:
    """An end that has moved is news only once the earlier of the two ends is near."""
    ends_alike = told.end == stint.end or min(told.end, stint.end) > reach
    return ends_alike and max(told.start, now) == stint.start


def _tell(
    tx: Transaction, schedule: Schedule, told: Announced, stint: Stint | None, *, can_wait: bool
) -> None:
    """That they have the stint, or with None that they no longer have what they were told of."""
    contact = schedule.contacts.get(told.contact_id or 0)
    if not contact or contact.retired_at:
        return
    if not (route := _one_route(*directory.routes_to(tx, contact, schedule.row.body))):
        return
    town_id, let_off = town_record(tx).id, f"off {schedule.row.id} {contact.id} "
    if stint:
        queue.cancel(tx, town_id, Message.cause == ON_CALL, Message.round.startswith(let_off))
    instead = schedule.rota.on_call(schedule.rule, max(told.start, tx.now))
    draft = Draft(
        route,
        queue.compose(tx, ON_CALL, route.channel, schedule=schedule, stint=stint, instead=instead),
        rank=Rank.UPDATE,
        not_before=_when_awake(tx, route) if can_wait else None,
        expires_at=told.end,
    )
    queue.enqueue(
        tx, town_id, ON_CALL, [draft], round=told.round if stint else let_off + told.round
    )


def _pass_on_alerts(tx: Transaction, schedule: Schedule) -> None:
    """To whoever is on call, each open alert that reached their step before they did."""
    body, step = schedule.row.body, schedule.row.step
    steps = directory.on_duty(tx, body)
    if not (person := next((each for each in steps.get(step, []) if each.is_on_call), None)):
        return
    for each in open_alerts(tx):
        alert, pages = each.alert, sending.pages_for(tx, each.alert, [body])
        sent = queue.messages_of(tx, alert.id, sending.ALERT, STILL_OPEN)
        told = {m.address for m in sent if body in m.bodies and m.created_at >= alert.opened_at}
        own = alert.page_of(body)
        has_reached = told and step <= max(own.step if own else 0, min(steps))
        if not has_reached or told & {route.address for route in person.every_route}:
            continue
        round = f"{alert.first_round}/{ON_CALL}"
        if any(page.is_awaited for page in pages):
            sending.send_alert(tx, alert, list(person.routes), round, again=True)
        elif each.releases and not each.is_contained and (route := _one_route(person.routes)):
            link = sending.links_for(tx, alert.id, [route])[route.address]
            words = queue.compose(tx, STILL_OPEN, route.channel, open=each, link=link)
            at = None if tx.now - alert.opened_at < _FRESH else _when_awake(tx, route)
            draft = Draft(route, words, rank=Rank.UPDATE, not_before=at)
            queue.enqueue(tx, alert.id, STILL_OPEN, [draft], round=round)


def _joined(stints: list[Stint]) -> Iterator[Stint]:
    """To the person on call, a turn that stays theirs for another reason is still one turn."""
    for _, same in groupby(stints, lambda stint: (stint.turn, _who(stint), stint.hours)):
        first, *_ = whole = list(same)
        yield replace(first, end=whole[-1].end)


def _one_route(asked: tuple[Route, ...], spare: tuple[Route, ...] = ()) -> Route | None:
    """A text if they take texts, or else an e-mail. A call is the last resort."""
    mailboxes = (route for route in spare if route.channel is Channel.EMAIL)
    order = (Channel.SMS, Channel.EMAIL, Channel.VOICE)
    return min((*asked, *mailboxes), key=lambda route: order.index(route.channel), default=None)


def _when_awake(tx: Transaction, route: Route) -> datetime | None:
    morning = _next(tx, _MORNING)
    return morning if morning < _next(tx, _BEDTIME) and route.channel is not Channel.EMAIL else None


def _next(tx: Transaction, at: time) -> datetime:
    times = (first_showing(day, at, tx.town.zone) for day in (tx.today, tx.today + ONE_DAY))
    return next(instant for instant in times if instant > tx.now)


def _announced(row: StoredRotation) -> list[Announced]:
    return msgspec.convert(row.announced, list[Announced])


def _who(stint: Stint) -> int | None:
    return stint.told.id if stint.told else None
