"""An on-call rotation's turns and swaps. `rota` works out who is really told."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import count
from zoneinfo import ZoneInfo

_MINUTE = timedelta(minutes=1)


@dataclass(frozen=True)
class Swap:
    """Someone takes the duty for a while. The two halves of an exchange share a key."""

    key: str
    taker: int
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Rotation:
    body: str
    step: int
    #: Members, by id. The first has turn 0, which lasts until the first hand-over.
    order: tuple[int, ...]
    #: The length of a turn.
    days: int
    first_on: date
    at: time
    zone: ZoneInfo
    #: Where they overlap, the last one counts.
    swaps: tuple[Swap, ...] = ()

    def end_of(self, turn: int) -> datetime:
        return first_showing(self.first_on + timedelta(days=turn * self.days), self.at, self.zone)

    def turn_at(self, instant: datetime) -> int:
        days = (instant.astimezone(self.zone).date() - self.first_on).days
        turns = count(max(0, days // self.days - 1))
        return next(turn for turn in turns if instant < self.end_of(turn))

    def order_from(self, turn: int) -> tuple[int, ...]:
        first = turn % len(self.order)
        return self.order[first:] + self.order[:first]

    def takers_at(self, instant: datetime) -> list[int]:
        return [swap.taker for swap in reversed(self.swaps) if swap.start <= instant < swap.end]

    def changes(self, start: datetime, end: datetime) -> Iterator[datetime]:
        """Every hand-over and every edge of a swap between the two, and perhaps others."""
        yield from map(self.end_of, range(self.turn_at(start), self.turn_at(end)))
        yield from (edge for swap in self.swaps for edge in (swap.start, swap.end))


def first_showing(day: date, at: time, zone: ZoneInfo) -> datetime:
    """The first instant at which the town's clocks show that time, or have jumped past it."""
    wall = datetime.combine(day, at)
    instant = wall.replace(tzinfo=zone).astimezone(UTC)
    while (instant - _MINUTE).astimezone(zone).replace(tzinfo=None) >= wall:
        instant -= _MINUTE
    return instant
