"""The holidays on which a town's offices are shut: its state's, as its profile amends them."""

import re
from calendar import monthrange
from datetime import date, timedelta
from functools import cache
from typing import Literal

from workflows.common.profile_section import Section

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}
_MONTH = f"(?P<month>{'|'.join(_MONTHS)})"
_FIXED = re.compile(rf"{_MONTH} (?P<day>[0-9]{{1,2}})")
_FLOATING = re.compile(
    rf"(?P<after>day after (?:the )?)?(?P<nth>{'|'.join(_ORDINALS)}) "
    rf"(?P<weekday>{'|'.join(_WEEKDAYS)}) (?:of|in) {_MONTH}"
)
#: rule: {weekday: days by which a holiday on it moves}
_MOVES: dict[str, dict[int, int]] = {
    "state": {},
    "sunday_to_monday": {6: 1},
    "nearest_weekday": {5: -1, 6: 1},
}


class OwnHoliday(Section, frozen=True):
    name: str
    on: str

    def __post_init__(self) -> None:
        try:
            self.day_in(2001)  # Not a leap year.
        except ValueError as error:
            raise ValueError(
                f'`on` must be a day of every year, like "December 24", "first Monday of August" '
                f'or "day after fourth Thursday of November", and not "{self.on}"'
            ) from error

    def day_in(self, year: int) -> date:
        words = " ".join(self.on.lower().split())
        if not (found := _FIXED.fullmatch(words) or _FLOATING.fullmatch(words)):
            raise ValueError(self.on)
        month = _MONTHS.index(found["month"]) + 1
        if found.re is _FIXED:
            return date(year, month, int(found["day"]))
        days = (date(year, month, day + 1) for day in range(monthrange(year, month)[1]))
        alike = [day for day in days if _WEEKDAYS[day.weekday()] == found["weekday"]]
        return alike[_ORDINALS[found["nth"]]] + timedelta(days=bool(found["after"]))


class HolidayRule(Section, frozen=True):
    #: The state's holidays on which the town works, by name.
    open_on: tuple[str, ...] = ()
    own: tuple[OwnHoliday, ...] = ()
    #: Under the state's rule, the town's own holidays never move.
    on_a_weekend: Literal["state", "sunday_to_monday", "nearest_weekday"] = "state"


def state_codes() -> dict[str, str]:
    """By each state's name."""
    import holidays

    return dict(holidays.country_holidays("US").subdivisions_aliases)


def state_holiday_names(state: str) -> set[str]:
    """Over several years, since some fall only in a year of elections."""
    return {name for year in range(2024, 2032) for _, name in _of_state(state, year, False)}


@cache
def legal_holidays(state: str, year: int, rule: HolidayRule) -> dict[date, str]:
    found: dict[date, str] = {}
    # New Year's Day can move into the year before.
    for each in (year - 1, year, year + 1):
        if not date.min.year < each < date.max.year:
            continue
        named = [
            (day, name)
            for day, name in _of_state(state, each, rule.on_a_weekend == "state")
            if name.removesuffix(" (observed)") not in rule.open_on
        ]
        for day, name in (*named, *((own.day_in(each), own.name) for own in rule.own)):
            found[day] = name
            if move := _MOVES[rule.on_a_weekend].get(day.weekday()):
                found.setdefault(day + timedelta(days=move), f"{name} (observed)")
    return {day: name for day, name in found.items() if day.year == year}


@cache
def _of_state(state: str, year: int, observed: bool) -> list[tuple[date, str]]:
    import holidays

    days = holidays.country_holidays("US", subdiv=state, years=year, observed=observed)
    return [(day, name) for day in days for name in days.get_list(day)]
