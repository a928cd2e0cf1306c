from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.workflows.town.test_rota import ZONE, at, daily
from workflows.town.rota import Away, Cover, Member, Rota, Why
from workflows.town.rotations import Rotation, Swap

WEEKLY = Rotation("fire", 1, (1, 2, 3), 7, date(2027, 3, 8), time(8), ZONE)
MARCH = date(2027, 3, 1), date(2027, 3, 31)
ONE, TWO, THREE = (Member(key, "fire", 1) for key in (1, 2, 3))


def rota(*members, rotation=WEEKLY):
    return Rota({each.id: each for each in members}, rotation.zone, (rotation,))


def told(of, when="2027-03-02 10:00"):
    return [(duty.post.step, duty.told.id) for duty in of.duties("fire", at(when))]


@pytest.mark.parametrize(
    ("when", "who"),
    [("02-01 00:00", 1), ("03-08 07:59", 1), ("03-08 08:00", 2), ("03-15 07:59", 2),
     ("03-15 08:00", 3), ("03-22 08:00", 1)],
)  # fmt: skip
def test_turns_change_on_the_minute_by_the_wall_clock(when, who):
    assert told(rota(ONE, TWO, THREE), f"2027-{when}") == [(1, who)]


@pytest.mark.parametrize(
    ("day", "clock", "in_utc"),
    [("2027-03-14", "02:30", "07:00"), ("2027-11-07", "01:30", "05:30")],
)
def test_a_time_that_is_skipped_or_comes_twice_hands_over_once(day, clock, in_utc):
    rule = replace(WEEKLY, days=1, first_on=date.fromisoformat(day), at=time.fromisoformat(clock))
    instant = datetime.fromisoformat(f"{day} {in_utc}Z")
    turns = [rule.turn_at(instant + timedelta(minutes=each)) for each in range(-120, 120)]
    assert turns == [0] * 120 + [1] * 120


@pytest.mark.parametrize(
    ("first", "why", "who"),
    [
        ([replace(ONE, absences=(Away(*MARCH, 3),))], Why.STOOD_IN, 3),
        ([replace(ONE, absences=(Away(*MARCH),))], Why.AWAY, 2),
        ([replace(ONE, reachable=False)], Why.UNREACHABLE, 2),
        ([replace(ONE, body="dpw")], Why.GONE, 2),
        ([], Why.GONE, 2),
    ],
)
def test_a_turn_that_cannot_be_kept_falls_to_another_and_moves_no_other_turn(first, why, who):
    stints = rota(*first, TWO, THREE).stints(WEEKLY, at("2027-03-02"), at("2027-03-16"))
    assert [(each.why, each.told.id) for each in stints] == [(why, who), ("own", 2), ("own", 3)]


def test_a_swap_whose_taker_has_gone_returns_to_the_turns_own_member():
    swapped = replace(WEEKLY, swaps=(Swap("a", 3, at("2027-03-02"), at("2027-03-03")),))
    assert told(rota(ONE, TWO, THREE, rotation=swapped)) == [(1, 3)]
    assert told(rota(ONE, TWO, rotation=swapped)) == [(1, 1)]


def test_a_desk_outside_the_rotation_and_a_member_at_another_step_keep_their_own_posts():
    everyone = rota(ONE, replace(TWO, step=2), THREE, Member(4, "fire", 1))
    assert told(everyone) == [(1, 1), (1, 4), (2, 2)]
    assert told(everyone, "2027-03-09 10:00") == [(1, 2), (1, 4), (2, 2)]


def test_hours_limit_a_turn_and_whoever_covers_is_told_in_the_hours_of_either():
    nights, desk = replace(ONE, hours=daily(16, 32)), Member(4, "fire", 1, daily(8, 16))
    assert told(rota(nights, TWO, desk)) == [(1, 4)]
    assert told(rota(nights, TWO, desk), "2027-03-02 20:00") == [(1, 1)]
    swapped = replace(WEEKLY, swaps=(Swap("a", 2, at("2027-03-02"), at("2027-03-03")),))
    assert told(rota(nights, TWO, desk, rotation=swapped)) == [(1, 2), (1, 4)]


def test_when_every_member_is_away_they_are_told_all_the_same_and_it_counts_as_a_gap():
    away = rota(*(replace(each, absences=(Away(*MARCH),)) for each in (ONE, TWO, THREE)))
    assert {duty.cover for duty in away.duties("fire", at("2027-03-02"))} == {Cover.AWAY}
    assert away.gaps("fire", at("2027-03-30"), at("2027-04-05")) == [
        (at("2027-03-30"), at("2027-04-01"))
    ]


#: Lord Howe moves by half an hour, and Santiago at midnight.
CHANGES = [
    ("America/New_York", date(2027, 3, 14)),
    ("America/New_York", date(2027, 11, 7)),
    ("Australia/Lord_Howe", date(2027, 10, 3)),
    ("America/Santiago", date(2027, 4, 4)),
    ("America/Santiago", date(2027, 9, 5)),
]


@pytest.mark.slow
@pytest.mark.parametrize(("zone", "day"), CHANGES)
@settings(max_examples=40)
@given(data=st.data())
def test_across_a_clock_change_the_schedule_is_whole_and_is_who_would_be_paged(zone, day, data):
    zone, draw = ZoneInfo(zone), data.draw
    start = datetime.combine(day - timedelta(days=3), time(), UTC)
    instants = st.integers(0, 6 * 96).map(lambda n: start + timedelta(minutes=15 * n))
    days, keys = st.integers(-2, 2).map(lambda n: day + timedelta(days=n)), st.integers(1, 4)
    clock = time(draw(st.sampled_from([0, 1, 2, 3, 8, 23])), draw(st.sampled_from([0, 15, 30])))
    swaps = draw(st.lists(st.builds(Swap, st.just("a"), keys, instants, instants), max_size=3))
    length = draw(st.sampled_from([1, 7]))
    first_on = day - timedelta(days=length * draw(st.integers(0, 60)))
    rule = Rotation("fire", 1, (1, 2, 3, 4), length, first_on, clock, zone, tuple(swaps))
    absences = st.lists(st.builds(Away, days, days, st.none() | keys), max_size=1).map(tuple)
    members = [Member(key, "fire", 1, absences=draw(absences)) for key in draw(st.sets(keys))]
    made, end = rota(*members, rotation=rule), start + timedelta(days=6)

    stints = made.stints(rule, start, end)
    assert stints[0].start == start
    for before, after in pairwise(stints):
        assert before.start < before.end == after.start
        assert after.turn - before.turn in (0, 1)
    # Counted apart: a turn ends once the wall clock has reached its hand-over.
    reached = start.astimezone(zone).replace(tzinfo=None)
    for quarter in range(6 * 96):
        now = start + timedelta(minutes=15 * quarter)
        reached = max(reached, now.astimezone(zone).replace(tzinfo=None))
        passed = (reached - datetime.combine(first_on, clock)) // timedelta(days=length) + 1
        (stint,) = (each for each in stints if each.start <= now < each.end)
        assert stint.turn == max(passed, 0)
        if quarter % 4 == 0:
            duties = made.duties("fire", now)
            assert bool(duties) == bool(members)
            on_duty = [each.told for each in duties if each.cover is Cover.ON_DUTY]
            assert on_duty == ([stint.told] if stint.told else [])
