"""A legal clock as a value, and the state that it is in at a given moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum
from typing import Protocol


class State(StrEnum):
    OPEN = "open"
    MET = "met"
    MET_LATE = "met_late"
    OVERDUE = "overdue"
    WAIVED = "waived"
    CANCELLED = "cancelled"


@dataclass(frozen=True, kw_only=True)
class Duty:
    """What a rule says is owed, given a record's facts."""

    kind: str
    occurrence: str = ""
    owed_by: str
    due_on: date
    due_at: datetime
    citation: str
    #: The values from which the deadline was counted.
    basis: Mapping[str, str | int] = field(default_factory=dict)
    #: False where the Town only requests it. It is chased alike, and counted apart.
    required: bool = True
    #: May lie ahead, for a duty that the passing of time meets.
    met_at: datetime | None = None
    waived_at: datetime | None = None


class Clocked(Protocol):
    due_at: datetime
    met_at: datetime | None
    waived_at: datetime | None
    cancelled_at: datetime | None


def is_past(due_at: datetime, moment: datetime) -> bool:
    """Deadlines are whole seconds, so 23:59:59.5 is still on the day."""
    return moment.replace(microsecond=0) > due_at


def state_of(clock: Clocked, now: datetime) -> State:
    if clock.cancelled_at:
        return State.CANCELLED
    if clock.met_at and clock.met_at <= now:
        return State.MET_LATE if is_past(clock.due_at, clock.met_at) else State.MET
    if clock.waived_at:
        return State.WAIVED
    return State.OVERDUE if is_past(clock.due_at, now) else State.OPEN
