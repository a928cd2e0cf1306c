from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from service.settings import load_town
from workflows.retention import retain_until
from workflows.town import FacilityType

RULE = load_town("rockport").retention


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
