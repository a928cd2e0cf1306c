"""The periods that a report covers, and the arithmetic of its figures."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from enum import StrEnum
from typing import NamedTuple

from workflows.common.obligations import is_past
from workflows.town.profile import ReportingRule

_DAY = timedelta(days=1)


@dataclass(frozen=True, order=True)
class Period:
    """Local dates, both included."""

    first: date
    last: date

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    def instants(self, zone: tzinfo) -> tuple[datetime, datetime]:
        """Its first instant, and the first that is no longer in it."""
        return (
            datetime.combine(self.first, time(), zone),
            datetime.combine(self.last + _DAY, time(), zone),
        )

    def months(self) -> Iterator[date]:
        """The first day of each month that it touches."""
        month = self.first.replace(day=1)
        while month <= self.last:
            yield month
            month = (month + timedelta(days=31)).replace(day=1)


def permit_year(day: date, rule: ReportingRule) -> Period:
    month = rule.year_starts_in_month
    year = day.year if day.month >= month else day.year - 1
    return Period(date(year, month, 1), date(year + 1, month, 1) - _DAY)


def permit_years(since: date, today: date, rule: ReportingRule) -> list[Period]:
    """From the present one back to the one that holds `since`."""
    years = [permit_year(today, rule)]
    while years[-1].first > since:
        years.append(permit_year(years[-1].first - _DAY, rule))
    return years


def report_due_on(year: Period, rule: ReportingRule) -> date:
    return year.last + timedelta(days=rule.due_after_days)


def year_to_report(today: date, rule: ReportingRule) -> Period | None:
    """The year just ended, until the day that its report is due."""
    ended = permit_year(permit_year(today, rule).first - _DAY, rule)
    return ended if today <= report_due_on(ended, rule) else None


def next_report_due(today: date, rule: ReportingRule) -> date:
    """It binds the Town, so it never rolls forward to a business day."""
    return report_due_on(year_to_report(today, rule) or permit_year(today, rule), rule)


def percentile(values: Iterable[float], percent: int) -> float | None:
    """By nearest rank, so the answer is always a time that somebody really took."""
    ordered = sorted(values)
    return ordered[max(math.ceil(len(ordered) * percent / 100), 1) - 1] if ordered else None


def whole_percent(part: int, whole: int) -> int | None:
    """Rounded half up, except that only none is 0% and only all is 100%."""
    if not whole:
        return None
    rounded = (200 * part + whole) // (2 * whole)
    return min(max(rounded, 1), 99) if 0 < part < whole else rounded


class DeadlineOutcome(StrEnum):
    ON_TIME = "on_time"
    LATE = "late"
    MISSING = "missing"
    NOT_DUE = "not_due"
    WAIVED = "waived"


#: A share on time is of these.
JUDGED = (DeadlineOutcome.ON_TIME, DeadlineOutcome.LATE, DeadlineOutcome.MISSING)


class Owed(NamedTuple):
    due_at: datetime
    met_at: datetime | None = None
    waived_at: datetime | None = None
    required: bool = True


class Verdict(NamedTuple):
    outcome: DeadlineOutcome
    required: bool
    met_at: datetime | None = None


def judge(owed: Sequence[Owed], now: datetime) -> Verdict:
    """One duty, as each report of one spill owes it. Any of them meets it for all.

    A second report buys no more time, and waiving a duplicate's duty lets off no other.
    """
    live = [each for each in owed if each.met_at or not each.waived_at]
    if not live:
        return Verdict(DeadlineOutcome.WAIVED, any(each.required for each in owed))
    required = [each for each in live if each.required]
    due_at = min([each.due_at for each in required or live])
    met_at = min([each.met_at for each in live if each.met_at], default=None)
    if met_at:
        outcome = DeadlineOutcome.LATE if is_past(due_at, met_at) else DeadlineOutcome.ON_TIME
    else:
        outcome = DeadlineOutcome.MISSING if is_past(due_at, now) else DeadlineOutcome.NOT_DUE
    return Verdict(outcome, bool(required), met_at)
