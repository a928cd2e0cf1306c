"""Which reports look like one spill."""

from datetime import UTC, datetime, timedelta

import pytest

from workflows.releases.duplicate_reports import Nearness, Sighting, likeness


def seen(hours=0, material="", north=None, **more):
    point = None if north is None else (42.65 + north / 111_195, -70.62)
    at = datetime(2027, 3, 2, tzinfo=UTC) + timedelta(hours=hours)
    return Sighting(at, frozenset(material.split()), point=point, **more)


@pytest.mark.parametrize(
    ("one", "other", "nearness"),
    [
        (seen(0, "diesel", 0), seen(23, "diesel", 40), Nearness.SAME_PLACE),
        (seen(0, "diesel", 0), seen(3, "oil", 40), Nearness.SAME_PLACE),
        (seen(words="townpier"), seen(1, words="townpier"), Nearness.SAME_PLACE),
        (seen(0, "diesel", 0), seen(3, "", 300), Nearness.CLOSE),
        (seen(0, "diesel", street="Tern St"), seen(1, street="Tern St"), Nearness.SAME_STREET),
        (seen(0, "diesel", 0), seen(1, "diesel"), Nearness.UNKNOWN),
    ],
)
def test_reports_near_in_time_and_in_place_or_material_look_alike(one, other, nearness):
    assert likeness(one, other).nearness is nearness
    assert likeness(one, other) == likeness(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (seen(0, "diesel", 0), seen(25, "diesel", 0)),
        (seen(0, "diesel", 0), seen(0, "diesel", 3000)),
        (seen(0, "diesel", street="Tern St"), seen(0, "milk", street="Tern St")),
        (seen(0, "diesel"), seen(3, "diesel")),
        (seen(), seen()),
    ],
)
def test_reports_far_apart_or_with_nothing_in_common_do_not(one, other):
    assert likeness(one, other) is None


def test_the_nearer_report_scores_higher_and_says_why():
    here = seen(0, "diesel oil", 0)
    near, farther = (likeness(here, seen(0.5, "diesel", north)) for north in (20, 300))
    assert near.score > farther.score
    assert (near.minutes_apart, round(near.meters_apart), near.materials) == (30, 20, ("diesel",))
