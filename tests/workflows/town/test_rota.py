from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workflows.town.rota import DAY_MINUTES, Away, Cover, Member, Rota, Shift

ZONE = ZoneInfo("America/New_York")
WEEK = (date(2027, 3, 1), date(2027, 3, 7))
SPRING, FALL = "2027-03-14", "2027-11-07"


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=ZONE).astimezone(UTC)


def daily(start, end):
    return frozenset(Shift(day, int(start * 60), int(end * 60)) for day in range(7))


def rota(*members):
    return Rota({member.id: member for member in members}, ZONE)


def away(key, stand_in, body="fire", step=1):
    return Member(key, body, step, absences=(Away(*WEEK, stand_in),))


def told(of, when="2027-03-02 10:00"):
    return [(duty.post.step, duty.told.id, duty.cover) for duty in of.duties("fire", at(when))]


@pytest.mark.parametrize(("time", "line"), [("07:59", 2), ("08:00", 1), ("15:59", 1), ("16:00", 2)])
def test_the_day_line_hands_over_to_the_night_line_on_the_minute(time, line):
    lines = rota(Member(1, "fire", 1, daily(8, 16)), Member(2, "fire", 1, daily(16, 32)))
    assert told(lines, f"2027-03-02 {time}") == [(1, line, Cover.ON_DUTY)]


def test_a_sunday_night_shift_runs_into_monday():
    nights = rota(Member(1, "fire", 1, frozenset({Shift(6, 22 * 60, 30 * 60)})))
    assert told(nights, "2027-03-01 05:59") == [(1, 1, Cover.ON_DUTY)]
    assert told(nights, "2027-03-07 05:59") == [(1, 1, Cover.OFF_DUTY)]


@pytest.mark.parametrize(
    ("when", "who"),
    [("02-28 23:59", 1), ("03-01 00:00", 2), ("03-07 23:59", 2), ("03-08 00:00", 1)],
)
def test_a_stand_in_takes_the_step_and_body_for_whole_local_days(when, who):
    both = rota(away(1, 2, step=2), Member(2, "dpw", 5, daily(9, 10)))
    assert told(both, f"2027-{when}") == [(2, who, Cover.ON_DUTY)]


def test_a_stand_in_who_is_away_passes_it_to_their_own():
    chain = rota(away(1, 2), away(2, 3, "dpw"), Member(3, "police", 1))
    assert told(chain) == [(1, 3, Cover.ON_DUTY)]


@pytest.mark.parametrize(
    "others",
    [[], [away(2, 1, "dpw")], [away(2, None, "dpw")], [Member(2, "dpw", 1, reachable=False)]],
    ids=["retired", "cycle", "away", "unreachable"],
)
def test_the_absent_contact_is_told_when_the_stand_in_fails(others):
    assert told(rota(away(1, 2), *others)) == [(1, 1, Cover.AWAY)]


def test_someone_off_duty_is_told_before_someone_away():
    assert told(rota(away(1, None), Member(2, "fire", 2, daily(1, 2)))) == [(2, 2, Cover.OFF_DUTY)]


def test_someone_who_stands_in_at_their_own_step_is_told_once():
    assert told(rota(away(1, 2), Member(2, "fire", 1))) == [(1, 2, Cover.ON_DUTY)]


@pytest.mark.parametrize("day", [SPRING, FALL])
@pytest.mark.parametrize("handover", [1.5, 2, 2.5, 8])
def test_lines_that_meet_leave_no_gap_when_the_clocks_change(day, handover):
    lines = rota(
        Member(1, "fire", 1, daily(handover, 16)), Member(2, "fire", 1, daily(16, 24 + handover))
    )
    assert lines.gaps("fire", at(day) - timedelta(days=1), at(day) + timedelta(days=2)) == []


@pytest.mark.parametrize(("day", "hours"), [(SPRING, 7), (FALL, 9)])
def test_an_uncovered_night_is_as_long_as_the_clocks_make_it(day, hours):
    days = rota(Member(1, "fire", 1, daily(8, 24)))
    assert days.gaps("fire", at(day), at(f"{day} 12:00")) == [
        (at(day), at(day) + timedelta(hours=hours))
    ]


@st.composite
def rotas(draw, around):
    halves = st.integers(0, 47).map(lambda half: half * 30)
    shifts = st.builds(
        lambda day, start, length: Shift(day, start, start + DAY_MINUTES - length),
        st.sampled_from([5, 6, 0]),
        halves,
        halves,
    )
    days = st.integers(-2, 2).map(lambda offset: around + timedelta(days=offset))
    members = [
        st.builds(
            Member,
            st.just(key),
            st.sampled_from(["fire", "dpw"]),
            st.integers(1, 3),
            st.frozensets(shifts, min_size=1, max_size=4),
            st.tuples(st.builds(Away, days, days, st.none() | st.integers(1, 5))),
            st.booleans(),
        )
        for key in range(1, 5)
    ]
    return rota(*map(draw, members))


@pytest.mark.parametrize("day", [SPRING, FALL])
@settings(max_examples=40)
@given(data=st.data())
def test_a_body_is_never_left_untold_and_gaps_are_exactly_the_fallback_times(day, data):
    made = data.draw(rotas(date.fromisoformat(day)))
    start = at(day) - timedelta(hours=6)
    gaps = made.gaps("fire", start, start + timedelta(hours=36))
    has_someone = any(m.body == "fire" and m.reachable for m in made.members.values())
    for instant in (start + timedelta(minutes=30 * half) for half in range(72)):
        duties = made.duties("fire", instant)
        assert duties or not has_someone
        covered = any(duty.cover is Cover.ON_DUTY for duty in duties)
        assert covered != any(since <= instant < until for since, until in gaps)
