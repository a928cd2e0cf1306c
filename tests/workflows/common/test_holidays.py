import pytest

from service.core.settings import load_town
from workflows.common.holidays import HolidayRule, OwnHoliday, legal_holidays


def days(state, rule, year=2027):
    return {f"{day:%m-%d}" for day in legal_holidays(state, year, rule) if day.weekday() < 5}


def test_a_towns_holidays_are_its_states_as_its_profile_amends_them():
    town = load_town("juniper_ford")
    assert days(town.state, town.holidays) == {
        *("01-01", "01-18", "02-15", "05-31", "06-18", "07-05", "08-02", "09-06"),
        *("11-11", "11-25", "11-26", "12-24", "12-31"),
    }


@pytest.mark.parametrize(
    ("state", "rule", "kept"),
    [
        ("MA", "state", {"07-05"}),
        ("MA", "nearest_weekday", {"06-18", "07-05", "10-01", "12-31"}),
        ("CO", "state", {"06-18", "07-05", "12-31"}),
        ("CO", "sunday_to_monday", {"07-05"}),
    ],
)
def test_the_profile_says_where_a_weekends_holiday_is_kept(state, rule, kept):
    fair = OwnHoliday("Fair Day", "October 2")
    found = days(state, HolidayRule(own=(fair,), on_a_weekend=rule))
    assert found & {"06-18", "07-05", "10-01", "12-31"} == kept
