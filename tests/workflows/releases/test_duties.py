from datetime import date, datetime, timedelta
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from service.core.settings import load_town
from workflows.common.obligations import State, state_of
from workflows.releases.duties import (
    CONFIRMATION,
    IMMEDIATE_NOTICE,
    RETENTION,
    ROUTINE_NOTICE,
    Claim,
    Facts,
    alerted_bodies,
    classify,
    duties,
    is_raised,
    routine_send_times,
)
from workflows.town.profile import Via
from workflows.triage import HazardClass, Reading

TOWN = load_town("rockport")
CALENDAR = TOWN.calendar()
FOUR = {"fire", "police", "dpw", "select_board"}
THREE = FOUR - {"police"}


def local(text):
    return datetime.fromisoformat(text).replace(tzinfo=TOWN.zone)


def owed(kind, notified="2027-03-02 10:00", calendar=CALENDAR, **facts):
    instant = local(notified)
    facts = {"via": Via.PHONE, "notified_at": instant, "last_written_at": instant} | facts
    return [duty for duty in duties(Facts(**facts), TOWN.terms, calendar) if duty.kind == kind]


def state(duty, now):
    return state_of(SimpleNamespace(**vars(duty), cancelled_at=None), local(now))


def send_times(notified, reached_water=None, **options):
    terms = replace(TOWN.terms, routine_notice=replace(TOWN.routine_notice, **options))
    return routine_send_times(local(notified), reached_water, terms, TOWN, CALENDAR)


@pytest.mark.parametrize("hour", ["00:00:00", "12:00:00", "23:59:59"])
@pytest.mark.parametrize(
    ("notice_on", "next_business_day", "confirmation_due"),
    [
        ("2027-03-02", "2027-03-03", "2027-03-05"),
        ("2027-03-05", "2027-03-08", "2027-03-10"),
        ("2027-03-06", "2027-03-08", "2027-03-10"),
        ("2027-03-16", "2027-03-17", "2027-03-19"),
        ("2027-04-16", "2027-04-20", "2027-04-22"),
        ("2027-06-17", "2027-06-18", "2027-06-22"),
        ("2027-07-02", "2027-07-06", "2027-07-08"),
        ("2027-11-24", "2027-11-26", "2027-11-30"),
        ("2027-12-23", "2027-12-24", "2027-12-28"),
    ],
)
def test_deadlines_fall_on_the_right_days(notice_on, next_business_day, confirmation_due, hour):
    notified = f"{notice_on} {hour}"

    assert send_times(notified) == dict.fromkeys(THREE, local(f"{next_business_day} 08:00"))
    notices = {duty.occurrence: str(duty.due_on) for duty in owed(ROUTINE_NOTICE, notified)}
    assert notices == dict.fromkeys(THREE, next_business_day)
    (confirmation,) = owed(CONFIRMATION, notified)
    assert str(confirmation.due_on) == confirmation_due
    assert confirmation.due_at == local(f"{confirmation_due} 23:59:59")


def test_a_snow_day_moves_the_confirmation_on():
    (confirmation,) = owed(CONFIRMATION, calendar=TOWN.calendar([date(2027, 3, 4)]))
    assert confirmation.due_on == date(2027, 3, 8)


@pytest.mark.parametrize(
    ("read_as", "claim", "expected", "doubtful"),
    [
        *(("hazardous", claim, "hazardous", False) for claim in (None, *Claim)),
        *((read_as, Claim.HAZARDOUS, "hazardous", False) for read_as in HazardClass),
        ("nonhazardous", None, "nonhazardous", False),
        ("nonhazardous", Claim.UNSURE, "nonhazardous", False),
        ("nonhazardous", Claim.NONHAZARDOUS, "nonhazardous", False),
        ("unknown", None, "unknown", False),
        ("unknown", Claim.UNSURE, "unknown", False),
        ("unknown", Claim.NONHAZARDOUS, "nonhazardous", True),
        ("none", None, "unknown", False),
        ("none", Claim.UNSURE, "unknown", False),
        ("none", Claim.NONHAZARDOUS, "nonhazardous", True),
    ],
)
def test_the_reporters_word_is_weighed_against_the_text(read_as, claim, expected, doubtful):
    classing = classify(Reading(HazardClass(read_as)), claim)
    assert (classing.hazard_class, classing.doubtful) == (expected, doubtful)


def test_unknown_ranks_between_nonhazardous_and_hazardous():
    assert is_raised(HazardClass.NONHAZARDOUS, HazardClass.UNKNOWN)
    assert is_raised(HazardClass.UNKNOWN, HazardClass.HAZARDOUS)
    assert not is_raised(HazardClass.HAZARDOUS, HazardClass.UNKNOWN)
    assert not is_raised(HazardClass.UNKNOWN, HazardClass.UNKNOWN)


def test_an_urgent_release_is_owed_to_four_bodies_from_when_it_became_urgent():
    raised_at = local("2027-03-07 02:00")
    notices = owed(IMMEDIATE_NOTICE, urgent_since=raised_at)
    due = {duty.occurrence: duty.due_at for duty in notices}
    assert due == dict.fromkeys(FOUR, raised_at + timedelta(minutes=5))
    assert owed(ROUTINE_NOTICE, urgent_since=raised_at) == []


def test_telling_one_body_meets_only_that_bodys_notice():
    notices = owed(ROUTINE_NOTICE, told_at={"dpw": local("2027-03-03 08:00")})
    states = {duty.occurrence: state(duty, "2027-03-04 00:00") for duty in notices}
    assert states == {"dpw": State.MET, "fire": State.OVERDUE, "select_board": State.OVERDUE}


def test_three_more_bodies_are_alerted_only_when_it_reached_water():
    assert set(alerted_bodies(True, TOWN)) == FOUR | {"conservation", "harbormaster", "health"}
    assert set(alerted_bodies(False, TOWN)) == set(alerted_bodies(None, TOWN)) == FOUR


@pytest.mark.parametrize(
    ("notified", "sent"),
    [
        ("2027-03-02 07:59", "2027-03-03 08:00"),
        ("2027-03-02 08:00", "2027-03-02 08:00"),
        ("2027-03-02 15:59", "2027-03-02 15:59"),
        ("2027-03-02 16:00", "2027-03-03 08:00"),
        ("2027-03-06 10:00", "2027-03-08 08:00"),
        ("2027-04-19 10:00", "2027-04-20 08:00"),
    ],
)
def test_a_town_can_send_routine_notices_at_once_in_office_hours(notified, sent):
    assert send_times(notified, at_once_in_office_hours=True) == dict.fromkeys(THREE, local(sent))


def test_a_town_can_tell_dpw_at_once_of_what_reached_water():
    saturday, option = "2027-03-06 10:00", {"at_once_if_reached_water": ("dpw",)}
    monday = dict.fromkeys(THREE, local("2027-03-08 08:00"))
    assert send_times(saturday, True, **option) == monday | {"dpw": local(saturday)}
    assert send_times(saturday, None, **option) == monday
    assert send_times(saturday, True) == monday


@pytest.mark.parametrize("via", Via)
def test_confirmation_is_required_after_a_call_fax_or_visit_and_otherwise_requested(via):
    (confirmation,) = owed(CONFIRMATION, via=via)
    assert confirmation.required == (via in ("phone", "fax", "in_person"))


def test_a_bystander_owes_no_confirmation():
    assert owed(CONFIRMATION, someone_responsible=False) == []


@pytest.mark.parametrize(
    ("facts", "now", "expected"),
    [
        ({}, "2027-03-05 23:59:59.9", State.OPEN),
        ({}, "2027-03-06 00:00", State.OVERDUE),
        ({"confirmed_at": "2027-03-05 23:59:59.9"}, "2027-04-01", State.MET),
        ({"confirmed_at": "2027-03-06 00:00"}, "2027-04-01", State.MET_LATE),
        ({"waived_at": "2027-03-09 10:00"}, "2027-04-01", State.WAIVED),
    ],
)
def test_a_confirmation_is_on_time_until_local_midnight(facts, now, expected):
    (confirmation,) = owed(CONFIRMATION, **{name: local(at) for name, at in facts.items()})
    assert state(confirmation, now) == expected


def test_retention_counts_from_the_last_amendment_and_runs_out_without_falling_overdue():
    (retention,) = owed(RETENTION, last_written_at=local("2027-05-10 23:00"))
    assert retention.due_on == date(2030, 5, 10)
    assert state(retention, "2030-05-10 12:00") == State.OPEN
    assert state(retention, "2030-05-11 00:00") == State.MET
