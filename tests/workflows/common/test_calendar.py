from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workflows.common.calendar import BusinessCalendar

ZONE = ZoneInfo("America/New_York")
CALENDAR = BusinessCalendar(ZONE, "MA")
MONDAY, THURSDAY, SUNDAY = 0, 3, 6

days = st.dates(date(2023, 1, 1), date(2060, 1, 1))
counts = st.integers(1, 30)
offsets = st.frozensets(st.integers(-20, 20), max_size=12)


def dates(first, length, step=1):
    return [first + timedelta(days=step * n) for n in range(length)]


def statutory_holidays(year):
    """MGL c. 4, § 7, worked out without the `holidays` package."""

    def nth(index, weekday, month):
        month_days = [day for day in dates(date(year, month, 1), 31) if day.month == month]
        return [day for day in month_days if day.weekday() == weekday][index]

    fixed = [date(year, *day) for day in ((1, 1), (6, 19), (7, 4), (11, 11), (12, 25))]
    mondays = [nth(index, MONDAY, month) for index, month in ((2, 1), (2, 2), (2, 4), (-1, 5))]
    return {
        *(day + timedelta(days=day.weekday() == SUNDAY) for day in fixed),
        *mondays,
        nth(0, MONDAY, 9),
        nth(1, MONDAY, 10),
        nth(3, THURSDAY, 11),
    }


def open_among(some_days, closures=frozenset()):
    closed = closures.union(*map(statutory_holidays, {day.year for day in some_days}))
    return [day for day in some_days if day.weekday() < 5 and day not in closed]


def closed_around(day, some_offsets):
    return BusinessCalendar(ZONE, "MA", frozenset(day + timedelta(days=n) for n in some_offsets))


def test_a_sunday_holiday_moves_to_monday():
    assert not CALENDAR.is_business_day(date(2027, 7, 5))


@pytest.mark.parametrize("friday", ["2027-06-18", "2027-12-24", "2027-12-31", "2026-07-03"])
def test_a_saturday_holiday_does_not_move_to_friday(friday):
    assert CALENDAR.is_business_day(date.fromisoformat(friday))


def test_patriots_day_is_closed_in_massachusetts_and_not_next_door():
    assert not CALENDAR.is_business_day(date(2027, 4, 19))
    assert BusinessCalendar(ZONE, "NH").is_business_day(date(2027, 4, 19))


def test_evacuation_day_and_bunker_hill_day_are_open():
    assert CALENDAR.is_business_day(date(2027, 3, 17))
    assert CALENDAR.is_business_day(date(2027, 6, 17))


def test_every_day_of_forty_years_agrees_with_the_statute():
    every_day = dates(date(2023, 1, 1), 40 * 365)
    assert [day for day in every_day if CALENDAR.is_business_day(day)] == open_among(every_day)


@given(days, counts, offsets, st.sampled_from([1, -1]))
def test_counting_business_days_agrees_with_listing_them(day, count, some_offsets, direction):
    calendar = closed_around(day, some_offsets)
    listed = open_among(dates(day, 100, direction)[1:], calendar.closures)
    assert calendar.add(day, direction * count) == listed[count - 1]


@given(days, counts, counts)
def test_two_periods_in_a_row_end_where_their_sum_does(day, first, second):
    assert CALENDAR.add(CALENDAR.add(day, first), second) == CALENDAR.add(day, first + second)


@given(days, counts, offsets)
def test_a_closure_never_shortens_a_deadline(day, count, some_offsets):
    assert closed_around(day, some_offsets).add(day, count) >= CALENDAR.add(day, count)


@given(days)
def test_rolling_forward_gives_the_first_open_day(day):
    assert CALENDAR.roll_forward(day) == open_among(dates(day, 10))[0]


@given(days)
def test_a_day_ends_one_second_before_the_next_begins(day):
    end = CALENDAR.end_of(day)
    assert CALENDAR.local_date(end) == day
    assert CALENDAR.local_date(end + timedelta(seconds=1)) == day + timedelta(days=1)


@pytest.mark.parametrize(("day", "hours"), [(date(2027, 3, 14), 23), (date(2027, 11, 7), 25)])
def test_a_day_on_which_the_clocks_change_still_ends_at_local_midnight(day, hours):
    length = CALENDAR.end_of(day) - CALENDAR.end_of(day - timedelta(days=1))
    assert length == timedelta(hours=hours)


def test_eight_in_the_morning_follows_the_towns_clocks():
    assert CALENDAR.at(date(2027, 3, 12), time(8)) == datetime(2027, 3, 12, 13, tzinfo=UTC)
    assert CALENDAR.at(date(2027, 3, 15), time(8)) == datetime(2027, 3, 15, 12, tzinfo=UTC)
