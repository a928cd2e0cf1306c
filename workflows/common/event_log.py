"""A case or a permit is its dated events. All else is worked out from them, afresh each time.

So history can be entered in any order, and voiding an event needs no code to undo it. An event's
class is its one definition: the API's schema and the page's form are both built from its fields.
"""

import re
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from enum import Enum, StrEnum
from functools import cache, cached_property
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar, get_args

import msgspec

#: That one event can cover. A longer run is entered as several.
MOST_DAYS = 366


class Trait(Enum):
    LONG = "long"
    AHEAD = "ahead"


@dataclass(frozen=True)
class Refers:
    """Marks a field that holds the number of another event, of this type."""

    type: str


Text = Annotated[str, Trait.LONG]
#: Any other date tells what has happened, and so cannot be in the future.
Ahead = Annotated[date, Trait.AHEAD]


class Delivery(StrEnum):
    BY_HAND = "by_hand"
    CERTIFIED_MAIL = "certified_mail"
    MAIL = "mail"


class Impossible(ValueError):
    """An event that cannot have happened as it is told."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def spelled(day: date) -> str:
    """For the message of an `Impossible`, as every page writes a day."""
    return f"{day:%a %b} {day.day}, {day.year}"


def _type_name(class_name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", class_name).lower()


class EventRow(msgspec.Struct, frozen=True, kw_only=True):
    """One line of a list within an event, such as an item of cost."""


class Event(msgspec.Struct, frozen=True, kw_only=True, tag_field="type", tag=_type_name):
    on: date
    note: Text = ""

    #: Types of which one comes first. Without any, this event is flagged and still counts.
    follows: ClassVar[tuple[str, ...]] = ()
    #: False where it can truly come before them all, so that such a date is only flagged.
    must_follow: ClassVar[bool] = True
    #: Only someone with the authority can issue it.
    is_signed: ClassVar[bool] = False

    @classmethod
    def name(cls) -> str:
        return str(cls.__struct_config__.tag)

    def check(self) -> None:
        """Raise `Impossible` if it contradicts itself."""

    def rank(self) -> tuple[object, ...]:
        """Which of one day's events of this type is the later, where money depends on it."""
        return ()


class Note(Event, frozen=True, kw_only=True):
    note: Text


E = TypeVar("E", bound=Event, covariant=True)
Wanted = TypeVar("Wanted", bound=Event)


@dataclass(frozen=True)
class LoggedEvent(Generic[E]):
    #: Counts up within its record, in the order of entry.
    number: int
    event: E
    signer: str = ""
    #: The sum on the paper as it was signed, which later entries cannot change.
    stated: Decimal | None = None

    @property
    def on(self) -> date:
        return self.event.on


@dataclass(frozen=True)
class Flag:
    """Something for a person to look at. The glossary words it by its code."""

    code: str
    number: int | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    #: False for a remark on the file that nobody can or need act on.
    needs_action: bool = True


class Log:
    """A record's events that have not been voided, in the order in which they happened."""

    def __init__(self, entries: Iterable[LoggedEvent[Event]] = ()) -> None:
        self.entries = sorted(entries, key=lambda entry: (entry.on, entry.number))

    def until(self, day: date) -> Self:
        return type(self)(entry for entry in self.entries if entry.on <= day)

    def since(self, day: date) -> Self:
        return type(self)(entry for entry in self.entries if entry.on >= day)

    def plus(self, entry: LoggedEvent[Event]) -> Self:
        """With that entry, unless it has one of that number already."""
        is_new = all(each.number != entry.number for each in self.entries)
        return type(self)([*self.entries, entry]) if is_new else self

    def all(self, *types: type[Wanted]) -> list[LoggedEvent[Wanted]]:
        return [entry for entry in self.entries if isinstance(entry.event, types)]  # type: ignore[misc]

    def first(self, *types: type[Wanted]) -> LoggedEvent[Wanted] | None:
        return next(iter(self.all(*types)), None)

    def last(self, *types: type[Wanted]) -> LoggedEvent[Wanted] | None:
        return next(reversed(self.all(*types)), None)

    def latest(self, wanted: type[Wanted]) -> LoggedEvent[Wanted] | None:
        """As `last`, but within a day it goes by rank and not by the order of entry."""
        return next(reversed(self._by_type.get(wanted.name(), [])), None)  # type: ignore[return-value]

    def first_on(self, *types: type[Event]) -> date | None:
        entry = self.first(*types)
        return entry.on if entry else None

    def standing(self, begins: type[Wanted], ends: type[Event]) -> LoggedEvent[Wanted] | None:
        """The event that began a state, such as a suspension, unless a later one has ended it."""
        last = self.last(begins, ends)
        return last if last and isinstance(last.event, begins) else None  # type: ignore[return-value]

    def subject_of(self, entry: LoggedEvent[Event]) -> LoggedEvent[Event] | None:
        """The event that it names. If it names none, the latest of that type by its own day."""
        if not (reference := reference_in(type(entry.event))):
            return None
        name, wanted = reference
        candidates = self._by_type.get(wanted, [])
        if (number := getattr(entry.event, name)) is not None:
            return next((each for each in candidates if each.number == number), None)
        return next((each for each in reversed(candidates) if each.on <= entry.on), None)

    def about(self, subject: LoggedEvent[Event]) -> Self:
        return type(self)(self._by_subject.get(subject.number, ()))

    @cached_property
    def _by_type(self) -> dict[str, list[LoggedEvent[Event]]]:
        found: dict[str, list[LoggedEvent[Event]]] = {}
        for entry in self.entries:
            found.setdefault(entry.event.name(), []).append(entry)
        for entries in found.values():
            entries.sort(key=lambda entry: (entry.on, entry.event.rank()))
        return found

    @cached_property
    def _by_subject(self) -> dict[int, list[LoggedEvent[Event]]]:
        found: dict[int, list[LoggedEvent[Event]]] = {}
        for entry in self.entries:
            if subject := self.subject_of(entry):
                found.setdefault(subject.number, []).append(entry)
        return found

    def missing_steps(self) -> Iterator[Flag]:
        for entry in self.entries:
            follows, reference = entry.event.follows, reference_in(type(entry.event))
            if reference and not self.subject_of(entry):
                yield Flag("missing_step", entry.number, {"step": reference[1]})
            elif follows and all(step.on > entry.on for step in self._of_types(follows)):
                yield Flag("missing_step", entry.number, {"step": follows[0]})

    def check_striking(
        self, event: Event, strikes: type[Event], acted_on: tuple[type[Event], ...]
    ) -> None:
        """A record is struck out only once nothing rests on it, and then takes only notes."""
        if (struck := self.first(strikes)) and not isinstance(event, Note):
            message = f"It is struck out. If that is wrong, void event {struck.number} first."
            raise Impossible("type", message)
        if isinstance(event, strikes) and (other := self.last(*acted_on)):
            step = other.event.name().replace("_", " ")
            message = f"“{step}” stands as event {other.number}. Void it first."
            raise Impossible("type", message)

    def check(self, entry: LoggedEvent[Event]) -> None:
        """Refuse a new event that is dated before the step that it follows."""
        event = entry.event
        event.check()
        steps = [self._of_types(event.follows)] if event.must_follow else []
        if reference := reference_in(type(event)):
            name, wanted = reference
            if getattr(event, name) is None:
                steps.append(self._of_types((wanted,)))
            elif subject := self.subject_of(entry):
                steps.append([subject])
            else:
                raise Impossible(name, f"No {name} has that number here.")
        for first, *_ in filter(None, steps):
            if first.on > event.on:
                step = first.event.name().replace("_", " ")
                raise Impossible(
                    "on",
                    f"This cannot come before “{step}”, which is dated {spelled(first.on)}. "
                    "Check the date, or enter the earlier step first.",
                )

    def _of_types(self, types: Collection[str]) -> list[LoggedEvent[Event]]:
        return [entry for entry in self.entries if entry.event.name() in types]


def traits_of(hint: object) -> list[object]:
    """What a field's type is annotated with, at any depth."""
    own = list(getattr(hint, "__metadata__", ()))
    return own or [trait for inner in get_args(hint) for trait in traits_of(inner)]


@cache
def reference_in(event_type: type[Event]) -> tuple[str, str] | None:
    """The field by which it refers to another event, and that event's type."""
    for each in msgspec.structs.fields(event_type):
        for trait in traits_of(each.type):
            if isinstance(trait, Refers):
                return each.name, trait.type
    return None


@dataclass(frozen=True)
class Step:
    """An event that a page offers to enter."""

    type: type[Event]
    #: Answers with which its form opens.
    given: dict[str, object] = field(default_factory=dict)


def grouped(
    types: Iterable[type[Event]], groups: Mapping[str, tuple[type[Event], ...]], rest: str
) -> dict[str, list[type[Event]]]:
    """Those that are in no group go under `rest`. An empty group is left out."""
    found: dict[str, list[type[Event]]] = {name: [] for name in (*groups, rest)}
    for each in types:
        found[next((name for name, its in groups.items() if each in its), rest)].append(each)
    return {name: its for name, its in found.items() if its}


def first_of_each(steps: Iterable[Step], allowed: Container[str]) -> list[Step]:
    """In their order, with each allowed type of event once."""
    found: dict[type[Event], Step] = {}
    for step in steps:
        if step.type.name() in allowed:
            found.setdefault(step.type, step)
    return list(found.values())
