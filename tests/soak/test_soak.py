"""A short soak, and the reasons to believe one that passes."""

import ast
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

from tests.soak import almanac
from tests.soak.almanac import DAY, MINUTE, Offices, at
from tests.soak.comparing import Arrival, compare
from tests.soak.driver import play
from tests.soak.oracle import Expected, predict
from tests.soak.plan import Plan, Report
from tests.soak.planner import make_plan
from workflows.common.calendar import BusinessCalendar

KINDS = {
    *("receipt", "alert", "for_the_file", "escalation", "unanswered", "lead_silent"),
    *("notice", "rerouted", "reminder", "overdue", "handed_over", "confirmed"),
}


@pytest.mark.slow
def test_through_faults_and_restarts_every_message_goes_to_the_right_body_on_time(environ):
    # The clocks go back on the 7th, and the 11th is Veterans Day.
    plan = make_plan(seed=159, reports=36, first_day=date(2027, 11, 4), days=16)
    run = play(plan, environ)
    verdict = compare(predict(plan), run.arrivals)
    assert run.complaints + verdict.differences == []

    # A change to the planner must not leave this seed with nothing to prove.
    assert {each.kind for each in run.arrivals} >= KINDS
    assert set(run.faults) >= {429, 500, "drop", "lose", "held in a crash"}
    assert verdict.tally["alert"]["delayed"] and verdict.tally["alert"]["repeated"]


def test_a_product_that_forgot_a_holiday_is_caught(environ, monkeypatch):
    monkeypatch.setattr(BusinessCalendar, "is_business_day", lambda _, day: day.weekday() < 5)
    noon = at(date(2027, 11, 10), 12)
    mud = Report(noon, "api", noon, "Mud washed into the street", False, False, True, {})
    plan = Plan(noon - MINUTE, noon + 2 * DAY, [mud])
    differences = compare(predict(plan), play(plan, environ).arrivals).differences
    assert [each for each in differences if "dpw1@" in each] == [
        "unexpected: R-2027-0001 notice email dpw1@example.org at Thu 2027-11-11 08:00:00 EST",
        "missing: R-2027-0001 notice email dpw1@example.org at Fri 2027-11-12 08:00:00 EST",
    ]


def test_only_a_fault_excuses_a_repeat_a_delay_or_a_gap():
    nine = at(date(2027, 3, 4), 9)
    what = ("R-2027-0001", "reminder", "sms", "+19785550150", "Mar 5")
    owed, came = Expected(*what, nine, nine + MINUTE, optional=False), Arrival(*what, nine)
    lost = replace(came, answer_lost=True)

    def faults(*arrivals, expected=owed):
        return [each.partition(":")[0] for each in compare([expected], arrivals).differences]

    assert faults(came) == faults(lost, replace(came, at=nine + MINUTE)) == []
    assert faults(expected=replace(owed, optional=True)) == []
    assert faults() == ["missing"]
    assert faults(came, came) == faults(lost, came, came) == ["unexpected"]
    early, late = nine - almanac.SECOND, nine + 2 * MINUTE
    for wrong in ({"at": early}, {"at": late}, {"address": "+19785550151"}, {"says": "Mar 4"}):
        assert sorted(faults(replace(came, **wrong))) == ["missing", "unexpected"]


def test_the_almanac_has_the_holidays_of_massachusetts():
    assert [f"{day:%m-%d}" for day in sorted(almanac.holidays(2027))] == [
        *("01-01", "01-18", "02-15", "04-19", "05-31", "06-19"),
        *("07-05", "09-06", "10-11", "11-11", "11-25", "12-25"),
    ]
    # Christmas is on a Saturday, which does not close the Friday.
    assert Offices().after(date(2027, 12, 23), 3) == date(2027, 12, 28)


def test_the_oracle_shares_no_code_with_the_product():
    own = {f"tests.soak.{name}" for name in ("almanac", "plan", "oracle", "comparing")}
    standard = {"collections", "dataclasses", "datetime", "functools", "itertools", "zoneinfo"}
    imported = set()
    for module in own:
        source = Path(__file__).with_name(f"{module.rpartition('.')[2]}.py").read_text()
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.ImportFrom):
                imported.add(node.module)
            elif isinstance(node, ast.Import):
                imported |= {each.name for each in node.names}
    assert imported <= own | standard
