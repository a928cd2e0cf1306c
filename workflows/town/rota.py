"""Who is on duty for a body: weekly hours, absences, stand-ins and on-call rotations.

Hours follow the town's wall clock, so a day line and a night line that meet leave no gap when
the clocks change. When in doubt, alert: hours and absence never leave a body untold.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from itertools import pairwise, product
from zoneinfo import ZoneInfo

from workflows.town.rotations import Rotation

DAY_MINUTES = 24 * 60
# Every zone changes its clocks on a quarter hour.
_QUARTER_HOUR = timedelta(minutes=15)


@dataclass(frozen=True, order=True)
class Shift:
    #: The day on which it starts. Monday is 0.
    weekday: int
    #: Minutes from that day's midnight. The end is outside the shift, and may be in the next day.
    start: int
    end: int

    def covers(self, local: datetime) -> bool:
        days = (local.weekday() - self.weekday) % 7
        return self.start <= days * DAY_MINUTES + local.hour * 60 + local.minute < self.end


Hours = frozenset[Shift]
ALWAYS: Hours = frozenset(Shift(day, 0, DAY_MINUTES) for day in range(7))


@dataclass(frozen=True)
class Away:
    first_on: date
    last_on: date
    stand_in: int | None = None


@dataclass(frozen=True)
class Member:
    id: int
    body: str
    step: int
    hours: Hours = ALWAYS
    absences: tuple[Away, ...] = ()
    reachable: bool = True

    def away_on(self, day: date) -> Away | None:
        return next((away for away in self.absences if away.first_on <= day <= away.last_on), None)


class Cover(StrEnum):
    """Why someone is told, from the best reason to the last resort."""

    ON_DUTY = "on_duty"
    OFF_DUTY = "off_duty"
    AWAY = "away"


class Why(StrEnum):
    """What has become of a turn, or of the member whose turn it is."""

    OWN = "own"
    SWAPPED = "swapped"
    STOOD_IN = "stood_in"
    #: After these three it falls to someone who has not agreed to it, or to nobody.
    AWAY = "away"
    UNREACHABLE = "unreachable"
    GONE = "gone"


@dataclass(frozen=True)
class Stint:
    """A stretch of one turn in which one person is on call."""

    start: datetime
    end: datetime
    turn: int
    #: Who would have it if all went to plan: the turn's member, or whoever took it in a swap.
    due: int
    why: Why
    #: None if there is nobody.
    told: Member | None
    hours: Hours = ALWAYS

    @property
    def is_unplanned(self) -> bool:
        return self.why in (Why.AWAY, Why.UNREACHABLE, Why.GONE)


@dataclass(frozen=True)
class OnDuty:
    #: Whose body, step and hours these are.
    post: Member
    #: Who is told: the same member, or a stand-in.
    told: Member
    cover: Cover
    #: It is their turn in a rotation.
    is_on_call: bool = False


@dataclass(frozen=True)
class Rota:
    #: By id. A stand-in who is not among them has been retired.
    members: Mapping[int, Member]
    zone: ZoneInfo
    rotations: tuple[Rotation, ...] = ()

    def duties(self, body: str, at: datetime) -> list[OnDuty]:
        """Who is told, in order of step. Empty only if none of the body's own can be reached."""
        local = at.astimezone(self.zone)
        found = []
        taking_turns: set[tuple[int, int]] = set()
        for rotation in self._rotations_of(body):
            taking_turns |= {(rotation.step, key) for key in rotation.order}
            if (stint := self.on_call(rotation, at)).told:
                post = replace(self.members.get(stint.due, stint.told), step=rotation.step)
                found.append(OnDuty(post, stint.told, _cover(stint.hours, local), is_on_call=True))
        for post in self.members.values():
            if post.body != body:
                continue
            if (told := self.present_for(post, local.date())) and told.reachable:
                hours = frozenset() if (post.step, post.id) in taking_turns else post.hours
                found.append(OnDuty(post, told, _cover(hours, local)))
            elif post.reachable:
                found.append(OnDuty(post, post, Cover.AWAY))
        best = min((duty.cover for duty in found), key=list(Cover).index, default=None)
        # Someone who stands in at their own step is told once, as themselves.
        found.sort(key=lambda duty: (duty.post.step, duty.told.id != duty.post.id))
        once: dict[tuple[int, int], OnDuty] = {}
        for duty in found:
            if duty.cover is best:
                once.setdefault((duty.post.step, duty.told.id), duty)
        return list(once.values())

    def on_call(self, rotation: Rotation, at: datetime) -> Stint:
        """For that instant. A turn that cannot be kept falls to the next member. No other moves."""
        day, turn = at.astimezone(self.zone).date(), rotation.turn_at(at)
        takers, order = rotation.takers_at(at), rotation.order_from(turn)
        due, *_ = in_line = (*takers, *order)
        own = {
            key: m for key in in_line if (m := self.members.get(key)) and m.body == rotation.body
        }
        why = Why.SWAPPED if takers else Why.OWN
        if due not in own:
            why = Why.GONE
        elif own[due].away_on(day):
            stand_in = self.present_for(own[due], day)
            why = Why.STOOD_IN if stand_in and stand_in.reachable else Why.AWAY
        elif not own[due].reachable:
            why = Why.UNREACHABLE
        for member in own.values():
            if (told := self.present_for(member, day)) and told.reachable:
                # When in doubt, alert: another's turn is kept in the hours of either.
                hours = member.hours | own.get(order[0], member).hours
                return Stint(at, at, turn, due, why, told, ALWAYS if hours >= ALWAYS else hours)
        return Stint(at, at, turn, due, why, None)

    def stints(self, rotation: Rotation, start: datetime, end: datetime) -> list[Stint]:
        """From `start` to the end of the turn in which `end` falls, with no gap and no overlap."""
        end = rotation.end_of(rotation.turn_at(end))
        first, last = (at.astimezone(self.zone).toordinal() for at in (start, end))
        days = map(date.fromordinal, range(first, last + 1))
        midnights = (datetime.combine(day, time(), self.zone).astimezone(UTC) for day in days)
        edges = {at for at in (*midnights, *rotation.changes(start, end)) if start < at < end}
        found: list[Stint] = []
        for since, until in pairwise(sorted({start, *edges, end})):
            stint = self.on_call(rotation, since)
            if found and replace(found[-1], start=since, end=since) == stint:
                stint = found.pop()
            found.append(replace(stint, end=until))
        return found

    def _rotations_of(self, body: str) -> list[Rotation]:
        return [rotation for rotation in self.rotations if rotation.body == body]

    def present_for(self, member: Member, day: date) -> Member | None:
        """The member, or the first of a chain of stand-ins who is not away."""
        seen = set()
        while away := member.away_on(day):
            seen.add(member.id)
            if away.stand_in is None or away.stand_in in seen or away.stand_in not in self.members:
                return None
            member = self.members[away.stand_in]
        return member

    def gaps(self, body: str, start: datetime, end: datetime) -> list[tuple[datetime, datetime]]:
        """The stretches, in UTC, in which nobody is on duty and the body has only its fallback."""
        start, end = start.astimezone(UTC), end.astimezone(UTC)
        turns = {at for at in self._turns(body, start, end) if start < at < end}
        found: list[tuple[datetime, datetime]] = []
        for since, until in pairwise(sorted({start, *turns, end})):
            if any(duty.cover is Cover.ON_DUTY for duty in self.duties(body, since)):
                continue
            if found and found[-1][1] == since:
                since = found.pop()[0]
            found.append((since, until))
        return found

    def _turns(self, body: str, start: datetime, end: datetime) -> Iterator[datetime]:
        """Every instant at which duty can change hands."""
        for rotation in self._rotations_of(body):
            yield from rotation.changes(start, end)
        minutes = {0} | {
            minute % DAY_MINUTES
            for member in self.members.values()
            if member.body == body
            for shift in member.hours
            for minute in (shift.start, shift.end)
        }
        first, last = (at.astimezone(self.zone).toordinal() for at in (start, end))
        for day in map(date.fromordinal, range(first, last + 1)):
            for minute, fold in product(minutes, (0, 1)):
                wall = time(minute // 60, minute % 60, fold=fold)
                yield datetime.combine(day, wall, self.zone).astimezone(UTC)
        at = start.replace(minute=0, second=0, microsecond=0)
        while at < end:
            before, at = at, at + _QUARTER_HOUR
            if at.astimezone(self.zone).utcoffset() != before.astimezone(self.zone).utcoffset():
                yield at


def _cover(hours: Hours, local: datetime) -> Cover:
    return Cover.ON_DUTY if any(shift.covers(local) for shift in hours) else Cover.OFF_DUTY
