from datetime import date, timedelta
from decimal import Decimal

import pytest

from service.core.settings import load_town
from workflows.enforcement.exemptions import (
    ExemptionKind,
    ExemptionNearness,
    Pool,
    Spot,
    dye_failures,
    is_about_then,
    nearness,
)

RULES = load_town("rockport").exemptions
DAY = date(2027, 9, 10)


def test_the_profile_has_sixteen_letters_and_five_need_something_on_file():
    assert "".join(RULES.letters) == "ABCDEFGHIJKLMNOP"
    assert [RULES.citation_for(kind) for kind in ExemptionKind] == [
        *("§ 290-7K", "§ 290-7M", "§ 290-7O", "§ 290-6C", "§ 290-7N", "§ 290-7P")
    ]
    assert "less than 1 ppm" in RULES.conditions_of("K")[0]
    assert "7 days" in RULES.conditions_of("K")[1]


@pytest.mark.parametrize(
    ("ppm", "days_stood", "avoids_nuisance", "failures"),
    [
        ("0.999", 7, True, []),
        ("1.0", 7, True, ["chlorine"]),
        ("0", 6, True, ["not_stood"]),
        ("3", 0, False, ["chlorine", "not_stood", "nuisance"]),
    ],
)
def test_a_pool_must_be_under_one_ppm_and_have_stood_a_week(
    ppm, days_stood, avoids_nuisance, failures
):
    pool = Pool(Decimal(ppm), DAY - timedelta(days=days_stood), avoids_nuisance)
    assert pool.failures(DAY, RULES) == failures


def test_notice_of_a_dye_test_is_late_from_the_day_after():
    assert dye_failures(DAY, DAY) == []
    assert dye_failures(DAY + timedelta(days=1), DAY) == ["late"]


def test_a_filing_shows_from_one_day_before_to_two_days_after():
    shown = [n for n in range(-5, 6) if is_about_then(DAY, DAY, [DAY + timedelta(days=n)])]
    assert shown == [-1, 0, 1, 2]
    assert is_about_then(DAY, None, [date(2040, 1, 1)])


def test_places_match_by_address_then_distance_then_street():
    here = Spot("12", "mainst", (42.65, -70.62))
    assert nearness(here, Spot("12", "mainst")) is ExemptionNearness.SAME_ADDRESS
    assert nearness(here, Spot("1", "elmst", (42.651, -70.62))) is ExemptionNearness.CLOSE
    assert nearness(here, Spot("90", "mainst", (42.66, -70.62))) is ExemptionNearness.SAME_STREET
    assert nearness(here, Spot("12", "elmst", (42.652, -70.62))) is None
    assert nearness(Spot(), Spot()) is None
