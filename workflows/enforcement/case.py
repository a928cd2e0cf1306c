"""What the rules know of a case."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Self

from workflows.common.calendar import BusinessCalendar, period_ends
from workflows.common.event_log import Log
from workflows.enforcement.rules import EnforcementRules, Violation

VIOLATOR = "violator"

#: The last days that the violator has been given, by each period's start and length.
Given = Mapping[tuple[date, int], date]


def last_day(start: date, days: int, calendar: BusinessCalendar, given: Given) -> date:
    """A closure that is withdrawn does not take back the time that it gave."""
    return max(period_ends(start, days, VIOLATOR, calendar), given.get((start, days), start))


@dataclass(frozen=True, kw_only=True)
class Case:
    reference: str
    violation: Violation
    rules: EnforcementRules
    log: Log
    #: The property's owner is known, and is someone other than the violator.
    has_other_owner: bool = False
    #: The same for all the cases that were opened from one wetlands filing.
    filing_id: int | None = None
    given: Given = field(default_factory=dict)

    def until(self, day: date) -> Self:
        return replace(self, log=self.log.until(day))
