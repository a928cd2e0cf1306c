from datetime import date, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from service.core.settings import load_town
from workflows.releases.retention import attestation, retain_until, town_keeps_until, yearly_round
from workflows.town.profile import AuditRule, FacilityType, TownCopyRule

RULE = load_town("rockport").retention
CALENDAR = load_town("rockport").calendar()


@pytest.mark.parametrize("kind", [FacilityType.COMMERCIAL, FacilityType.INDUSTRIAL, None])
def test_a_business_or_a_facility_of_unknown_type_keeps_its_record_for_three_years(kind):
    assert retain_until(kind, date(2027, 3, 2), RULE) == date(2030, 3, 2)


@pytest.mark.parametrize("kind", ["residential", "municipal", "other"])
def test_other_facilities_keep_no_record(kind):
    assert retain_until(FacilityType(kind), date(2027, 3, 2), RULE) is None


def test_the_29th_of_february_gives_the_1st_of_march():
    assert retain_until(FacilityType.COMMERCIAL, date(2028, 2, 29), RULE) == date(2031, 3, 1)


@given(st.dates(date(2020, 1, 1), date(2200, 1, 1)))
def test_a_record_is_never_kept_for_less_than_three_years(day):
    until = retain_until(FacilityType.COMMERCIAL, day, RULE)
    assert (until.year - 3, until.month, until.day) >= (day.year, day.month, day.day)
    assert (until - day).days <= 3 * 365 + 1


def test_an_attestation_is_requested_within_ten_business_days():
    asked_at = CALENDAR.at(date(2027, 4, 12), time(22, 30))
    duty = attestation(asked_at, 10, "§ 290-9B", CALENDAR)
    assert (duty.due_on, duty.required) == (date(2027, 4, 27), False)


@pytest.mark.parametrize(
    ("month", "today", "year"),
    [
        (None, "2027-10-01", None),
        (10, "2027-09-30", None),
        (10, "2027-10-01", 2027),
        (10, "2027-10-02", None),
        (12, "2028-01-05", 2027),
        (10, "2028-03-01", None),
    ],
)
def test_the_yearly_round_starts_on_a_business_day_in_its_month_or_soon_after(month, today, year):
    rule = AuditRule(yearly_in_month=month)
    assert yearly_round(date.fromisoformat(today), rule, CALENDAR) == year


def test_the_towns_period_never_ends_before_the_facilitys():
    day, on_site = date(2027, 3, 2), date(2030, 3, 2)
    assert town_keeps_until(day, on_site, TownCopyRule(years=7)) == date(2034, 3, 2)
    assert town_keeps_until(day, on_site, TownCopyRule(years=1)) == on_site
