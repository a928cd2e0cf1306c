"""Local dates, business days, and periods of calendar days.

The bylaws do not define a business day. Here it is Monday to Friday, less the town's holidays
and the closures that staff enter. The day of an event is day zero.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import msgspec

from workflows.common.holidays import HolidayRule, legal_holidays
from workflows.common.obligations import Duty

ONE_DAY = timedelta(days=1)


@dataclass(frozen=True)
class BusinessCalendar:
    zone: ZoneInfo
    state: str
    closures: frozenset[date] = frozenset()
    holiday_rule: HolidayRule = field(default_factory=HolidayRule)

    def holidays(self, year: int) -> dict[date, str]:
        return legal_holidays(self.state, year, self.holiday_rule)

    def local_date(self, instant: datetime) -> date:
        return instant.astimezone(self.zone).date()

    def at(self, day: date, local_time: time) -> datetime:
        """The instant, in UTC, at which the town's clocks show this time on this day."""
        return datetime.combine(day, local_time, self.zone).astimezone(UTC)

    def end_of(self, day: date) -> datetime:
        """The day's last whole second. All of that second is still on time."""
        return self.at(day + ONE_DAY, time.min) - timedelta(seconds=1)

    def is_business_day(self, day: date) -> bool:
        return day.weekday() < 5 and day not in self.closures and day not in self.holidays(day.year)

    def add(self, day: date, business_days: int) -> date:
        """Count business days from `day`, backwards if negative."""
        step = ONE_DAY if business_days > 0 else -ONE_DAY
        for _ in range(abs(business_days)):
            day += step
            while not self.is_business_day(day):
                day += step
        return day

    def roll_forward(self, day: date) -> date:
        return day if self.is_business_day(day) else self.add(day, 1)


class _Kept(msgspec.Struct, frozen=True):
    time_zone: str
    state: str
    holidays: HolidayRule


@cache
def calendar_to_keep(time_zone: str, state: str, holidays: HolidayRule) -> str:
    """What a profile says of the calendar, as a record stores it."""
    return msgspec.json.encode(_Kept(time_zone, state, holidays)).decode()


@cache
def kept_calendar(stored: str, closures: frozenset[date]) -> BusinessCalendar:
    kept = msgspec.json.decode(stored, type=_Kept)
    return BusinessCalendar(ZoneInfo(kept.time_zone), kept.state, closures, kept.holidays)


def add_years(day: date, years: int) -> date:
    """29 February gives 1 March, so that "at least" so many years always holds."""
    try:
        return day.replace(year=day.year + years)
    except ValueError:
        return date(day.year + years, 3, 1)


TOWN = "town"


def period_ends(start: date, days: int, owed_by: str, calendar: BusinessCalendar) -> date:
    """A private person's last day rolls to the next business day. The Town's never does."""
    last = start + timedelta(days=days)
    return last if owed_by == TOWN else calendar.roll_forward(last)


def dated_duty(
    kind: str,
    owed_by: str,
    due_on: date,
    citation: str,
    calendar: BusinessCalendar,
    *,
    basis: Mapping[str, str | int | date],
    occurrence: object = "",
    met_on: date | None = None,
    waived_on: date | None = None,
    required: bool = True,
) -> Duty:
    """A duty that runs to the end of a day, and is met or waived on a day."""
    return Duty(
        kind=kind,
        occurrence=str(occurrence),
        owed_by=owed_by,
        due_on=due_on,
        due_at=calendar.end_of(due_on),
        citation=citation,
        basis={key: str(each) if isinstance(each, date) else each for key, each in basis.items()},
        required=required,
        met_at=calendar.at(met_on, time.min) if met_on else None,
        waived_at=calendar.at(waived_on, time.min) if waived_on and not met_on else None,
    )


def waived_from(day: date | None, duties: Iterable[Duty], calendar: BusinessCalendar) -> list[Duty]:
    """What is still owed when a record is closed or withdrawn is owed no longer."""
    at = calendar.at(day, time.min) if day else None
    return [
        each if each.met_at or each.waived_at else replace(each, waived_at=at) for each in duties
    ]


def earliest(*days: date | None) -> date | None:
    return min(filter(None, days), default=None)
