from datetime import date, datetime, time, timedelta
from itertools import islice, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from service.core.settings import load_town
from workflows.releases.reminders import next_reminder_at, reminder_days

TOWN = load_town("rockport")
CALENDAR = TOWN.calendar()

due_days = st.dates(date(2025, 1, 1), date(2040, 1, 1)).map(CALENDAR.roll_forward)


def first_days(due_on, count, calendar=CALENDAR):
    return list(islice(reminder_days(due_on, TOWN.confirmation, calendar), count))


def shown(days):
    return " ".join(f"{day:%m-%d}" for day in days)


def local(text):
    return datetime.fromisoformat(text).replace(tzinfo=TOWN.zone)


def test_reminders_come_the_day_before_on_the_day_daily_for_a_week_and_then_weekly():
    assert shown(first_days(date(2027, 3, 5), 10)) == (
        "03-04 03-05 03-08 03-09 03-10 03-11 03-12 03-19 03-26 04-02"
    )


def test_the_reminder_before_a_long_weekend_comes_on_the_friday():
    assert shown(first_days(date(2027, 4, 20), 2)) == "04-16 04-20"


def test_a_weekly_reminder_steps_over_a_holiday_and_returns_to_its_weekday():
    assert shown(first_days(date(2027, 4, 5), 9)[-3:]) == "04-12 04-20 04-26"


def test_a_long_closure_leaves_no_pile_of_reminders():
    closed = TOWN.calendar(date(2027, 3, 13) + timedelta(days=n) for n in range(18))
    assert shown(first_days(date(2027, 3, 5), 10, closed)[-4:]) == "03-12 03-31 04-02 04-09"


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("2027-03-02 10:00", "2027-03-04 09:00"),
        ("2027-03-04 08:59", "2027-03-04 09:00"),
        ("2027-03-04 09:00", "2027-03-05 09:00"),
        ("2027-03-10 12:00", "2027-03-11 09:00"),
        ("2027-03-12 09:00", "2027-03-19 09:00"),
    ],
)
def test_the_next_reminder_is_counted_from_the_present(after, expected):
    found = next_reminder_at(local(after), date(2027, 3, 5), TOWN.confirmation, CALENDAR)
    assert found == local(expected)


@given(due_days)
def test_reminders_fall_on_business_days_and_never_twice_on_one(due_on):
    days = first_days(due_on, 20)
    assert all(map(CALENDAR.is_business_day, days))
    assert all(earlier < later for earlier, later in pairwise(days))


@given(due_days, st.integers(0, 24 * 1000))
def test_however_late_it_is_another_reminder_comes_at_nine_within_eleven_days(due_on, hours):
    after = CALENDAR.end_of(due_on) + timedelta(hours=hours)
    found = next_reminder_at(after, due_on, TOWN.confirmation, CALENDAR)
    assert after < found <= after + timedelta(days=11)
    assert found.astimezone(TOWN.zone).time() == time(9)
