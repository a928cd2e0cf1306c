"""Whom to page next when a body stays silent, and when to practise it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, time

from workflows.common.calendar import BusinessCalendar


@dataclass(frozen=True)
class Rung:
    #: The highest step paged so far.
    step: int
    #: How often every step has been paged again.
    repeats: int = 0

    def pages(self, step: int) -> bool:
        return step <= self.step if self.repeats else step == self.step


def next_rung(steps: Collection[int], rung: Rung, most_repeats: int) -> Rung | None:
    """`steps` are those with someone on duty, so an empty one costs no time. None: give up."""
    if not rung.repeats and (later := [step for step in steps if step > rung.step]):
        return Rung(min(later))
    if rung.repeats < most_repeats:
        return Rung(max(steps, default=rung.step), rung.repeats + 1)
    return None


def next_drill_at(
    after: datetime, day_of_month: int, at: time, calendar: BusinessCalendar
) -> datetime:
    """That day of each month, or the next business day if the offices are closed."""
    today = calendar.local_date(after)
    # From last month, whose drill may have rolled into this one.
    months = (divmod(today.year * 12 + today.month - 1 + ahead, 12) for ahead in (-1, 0, 1, 2))
    days = (calendar.roll_forward(date(year, month + 1, day_of_month)) for year, month in months)
    return next(instant for day in days if (instant := calendar.at(day, at)) > after)
