"""What was found."""

from datetime import date, time, timedelta
from enum import StrEnum
from typing import Annotated, ClassVar, Literal

from workflows.common.event_log import (
    MOST_DAYS,
    Event,
    EventRow,
    Impossible,
    Refers,
    Text,
)

Letter = Literal["A", "B", "C", "D", "E", "F", "G", "H", "I", "J", "K", "L", "M", "N", "O", "P"]


class ViolationObserved(Event, frozen=True, kw_only=True):
    through: date | None = None

    @property
    def days(self) -> list[date]:
        length = ((self.through or self.on) - self.on).days + 1
        return [self.on + timedelta(days=each) for each in range(length)]

    def check(self) -> None:
        if self.through and self.through < self.on:
            raise Impossible("through", "The last day cannot come before the first.")
        if self.through and (self.through - self.on).days >= MOST_DAYS:
            raise Impossible("through", f"One entry can cover {MOST_DAYS} days. Check the year.")


class Ground(StrEnum):
    """§ 290-10F: entry needs the consent of whoever controls the property, or state law."""

    CONSENT = "consent"
    WARRANT = "warrant"
    STATE_LAW = "state_law"
    NO_ENTRY = "no_entry"
    #: § 336-9B: the Commission and its agents may enter to carry out their duties.
    BYLAW = "bylaw"


class Sample(EventRow, frozen=True, kw_only=True):
    taken_from: str
    tested_for: str
    result: str = ""


class Inspected(Event, frozen=True, kw_only=True):
    inspector: str
    ground: Ground
    #: Who consented, the warrant's number, or the law relied on.
    ground_detail: str = ""
    findings: Text
    samples: tuple[Sample, ...] = ()

    def check(self) -> None:
        if self.ground not in (Ground.NO_ENTRY, Ground.BYLAW) and not self.ground_detail:
            raise Impossible(
                "ground_detail", "Say who consented, or which warrant or law allowed the entry."
            )


class ExemptionFound(Event, frozen=True, kw_only=True):
    """§ 290-7. It exempts only if its own conditions hold, and so does the proviso."""

    letter: Letter
    conditions_met: bool
    significant_contributor: bool
    #: The reference of the notice, approval, permit or emergency that it rests on.
    rests_on: str = ""

    @property
    def exempts(self) -> bool:
        return self.conditions_met and not self.significant_contributor


class ApprovalFound(Event, frozen=True, kw_only=True):
    """§ 290-6C: the obstruction had prior written approval."""

    rests_on: str
    letter: ClassVar[None] = None


class ViolationEnded(Event, frozen=True, kw_only=True):
    """The discharge was stopped, or the connection or obstruction removed."""

    follows: ClassVar = ("violation_observed",)


class SewerOverflow(Event, frozen=True, kw_only=True):
    #: When the Town learned of it.
    at: time
    gallons: float | None = None


class OverflowReported(Event, frozen=True, kw_only=True):
    overflow: Annotated[int | None, Refers("sewer_overflow")] = None
    how: Literal["orally", "in_writing"]
    at: time
