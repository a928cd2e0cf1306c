"""How the facts that a paper rested on differ from today's."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

#: A `Decimal` is money. A tuple is a set: its order says nothing.
Fact = str | int | Decimal | date | datetime | tuple[str, ...] | tuple[date, ...] | None
Facts = Mapping[str, Fact]


@dataclass(frozen=True)
class Difference:
    name: str
    was: Fact
    now: Fact

    @property
    def is_of_sets(self) -> bool:
        """And they overlap, so that it is shorter to say what was added and removed."""
        was, now = self.was, self.now
        return isinstance(was, tuple) and isinstance(now, tuple) and not set(was).isdisjoint(now)

    @property
    def added(self) -> tuple[object, ...]:
        return _without(self.now, self.was)

    @property
    def removed(self) -> tuple[object, ...]:
        return _without(self.was, self.now)


def differences(then: Facts, today: Facts) -> list[Difference]:
    """Only what was recorded counts, so a fact that is newly compared flags no older paper."""
    pairs = (Difference(name, was, today.get(name)) for name, was in then.items())
    return [each for each in pairs if _comparable(each.was) != _comparable(each.now)]


def _comparable(fact: Fact) -> object:
    if isinstance(fact, tuple):
        return frozenset(fact) or None
    return None if fact == "" else fact


def _without(these: Fact, those: Fact) -> tuple[object, ...]:
    assert isinstance(these, tuple) and isinstance(those, tuple)
    return tuple(each for each in these if each not in those)
