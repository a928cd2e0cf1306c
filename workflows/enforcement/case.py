"""What the rules know of a case."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Self

from workflows.common.calendar import BusinessCalendar, period_ends
from workflows.common.event_log import Event, Log, LoggedEvent
from workflows.enforcement.events import Whom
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
    has_owner: bool = True
    #: The property's owner is known, and is someone other than the violator.
    has_other_owner: bool = False
    #: The numbers of the events that were entered while no owner was named.
    before_any_owner: frozenset[int] = frozenset()
    #: Those entered while someone was named as the owner who no longer is.
    under_former_owner: frozenset[int] = frozenset()
    #: The same for all the cases that were opened from one wetlands filing.
    filing_id: int | None = None
    given: Given = field(default_factory=dict)

    def until(self, day: date) -> Self:
        return replace(self, log=self.log.until(day))

    def reached_by(self, entry: LoggedEvent[Event]) -> set[Whom]:
        """Which of today's parties a notice or a service went to.

        "Both" is the default answer, so it says nothing of an owner who was not named at the time.
        """
        to = getattr(entry.event, "to", Whom.BOTH)
        was_named = self.has_owner and entry.number not in self.before_any_owner
        reached = set() if to is Whom.OWNER else {Whom.VIOLATOR}
        names_owner = to is Whom.OWNER or (to is Whom.BOTH and was_named)
        if names_owner and entry.number not in self.under_former_owner:
            reached.add(Whom.OWNER)
        is_one_party = self.has_owner and not self.has_other_owner
        return {Whom.VIOLATOR, Whom.OWNER} if reached and is_one_party else reached
