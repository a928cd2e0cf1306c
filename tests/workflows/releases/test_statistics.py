"""Periods, and the arithmetic of a report."""

from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

from workflows.releases.statistics import (
    Period,
    judge,
    percentile,
    permit_year,
    permit_years,
    report_due_on,
    whole_percent,
    year_to_report,
)
from workflows.town.profile import ReportingRule

RULE = ReportingRule()
YEAR = Period(date(2026, 7, 1), date(2027, 6, 30))


def test_the_permit_year_runs_from_its_month_to_the_day_before_the_next():
    assert permit_year(YEAR.first, RULE) == permit_year(YEAR.last, RULE) == YEAR
    assert permit_year(date(2027, 7, 1), RULE).first == date(2027, 7, 1)
    assert permit_year(date(2027, 5, 5), ReportingRule(3)).last == date(2028, 2, 29)
    assert permit_year(date(2027, 5, 5), ReportingRule(1)).last == date(2027, 12, 31)
    years = permit_years(date(2025, 6, 30), date(2027, 3, 2), RULE)
    assert [each.first.year for each in years] == [2026, 2025, 2024]


def test_the_year_just_ended_is_offered_until_its_report_is_due():
    assert report_due_on(YEAR, RULE) == date(2027, 9, 28)
    days = (date(2027, 6, 30), date(2027, 7, 1), date(2027, 9, 28), date(2027, 9, 29))
    assert [year_to_report(day, RULE) for day in days] == [None, YEAR, YEAR, None]


def test_a_period_holds_whole_local_days_and_every_month_that_it_touches():
    period = Period(date(2026, 12, 31), date(2027, 3, 14))
    assert period.instants(ZoneInfo("America/New_York")) == (
        datetime(2026, 12, 31, 5, tzinfo=UTC),
        datetime(2027, 3, 15, 4, tzinfo=UTC),
    )
    assert [each.month for each in period.months()] == [12, 1, 2, 3]


def test_a_percentile_is_a_value_that_occurred():
    assert [percentile(range(n, 0, -1), 90) for n in (0, 1, 9, 10, 11)] == [None, 1, 9, 9, 10]


def test_only_all_is_a_hundred_percent_and_only_none_is_zero():
    shares = [(0, 0), (0, 5), (1, 999), (1, 8), (2, 3), (998, 999), (5, 5)]
    assert [whole_percent(*each) for each in shares] == [None, 0, 1, 13, 67, 99, 100]


def day(number):
    return number and datetime(2027, 3, 1, tzinfo=UTC) + timedelta(days=number)


def owed(due, met=None, waived=None, required=False):
    return SimpleNamespace(
        due_at=day(due), met_at=day(met), waived_at=day(waived), required=required
    )


@pytest.mark.parametrize(
    ("clocks", "outcome", "required"),
    [
        ([owed(3), owed(4, met=3)], "on_time", False),
        ([owed(3), owed(5, met=4)], "late", False),
        ([owed(3), owed(5, met=4, required=True)], "on_time", True),
        ([owed(3), owed(20)], "missing", False),
        ([owed(3, waived=1, required=True), owed(20)], "not_due", False),
        ([owed(3, waived=1, required=True), owed(4, waived=1)], "waived", True),
        ([owed(3, waived=1, met=5)], "late", False),
    ],
)
def test_linked_reports_owe_a_duty_once(clocks, outcome, required):
    verdict = judge(clocks, now=day(10))
    assert (verdict.outcome, verdict.required) == (outcome, required)
