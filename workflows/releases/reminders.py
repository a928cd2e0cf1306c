"""When someone who owes a written confirmation, or an attestation, is reminded of it."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta

from workflows.common.calendar import BusinessCalendar
from workflows.town.profile import ConfirmationRule


def reminder_days(
    due_on: date, rule: ConfirmationRule, calendar: BusinessCalendar
) -> Iterator[date]:
    """The business day before, the day itself, each business day for a week, then weekly."""
    yield calendar.add(due_on, -1)
    yield due_on
    last = due_on
    week_ends = due_on + timedelta(days=rule.daily_for_days)
    while (day := calendar.add(last, 1)) <= week_ends:
        yield (last := day)
    while True:
        week_ends += timedelta(days=rule.then_every_days)
        if (day := calendar.roll_forward(week_ends)) > last:
            yield (last := day)


def next_reminder_at(
    after: datetime, due_on: date, rule: ConfirmationRule, calendar: BusinessCalendar
) -> datetime:
    """Counted from the present, so the reminders missed in downtime are never made up."""
    instants = (calendar.at(day, rule.remind_at) for day in reminder_days(due_on, rule, calendar))
    return next(instant for instant in instants if instant > after)
