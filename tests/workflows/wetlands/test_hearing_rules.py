from dataclasses import replace
from itertools import permutations

import pytest

from tests.workflows.wetlands.filings import (
    CALENDAR,
    CLOSED,
    COMPLETE,
    DETERMINED,
    ISSUED,
    SET,
    WITHDRAWN,
    clocks,
    codes,
    continued,
    day,
    extended,
    filed,
    published,
    scheduled,
    standing,
    told,
)
from workflows.wetlands.status import FilingStatus

MOVED = scheduled("04-14", "05-05")


@pytest.mark.parametrize(
    ("story", "hearing"),
    [
        ([COMPLETE], "04-22 overdue"),
        ([told("application_complete", "04-03")], "04-24 overdue"),
        ([COMPLETE, SET], "04-22 overdue"),
        ([COMPLETE, told("hearing_opened", "04-22")], "04-22 met"),
        ([COMPLETE, told("hearing_opened", "04-23")], "04-22 met_late"),
        ([COMPLETE, continued("04-21", "05-19"), told("hearing_closed", "05-19")], "04-22 met"),
        ([COMPLETE, extended("04-10", "hearing", "05-05")], "05-05 overdue"),
        ([COMPLETE, extended("04-10", "hearing", "04-15")], "04-22 overdue"),
        ([COMPLETE, extended("04-10", "decision", "06-01")], "04-22 overdue"),
        ([COMPLETE, ISSUED], "04-22 waived"),
        ([COMPLETE, WITHDRAWN], "04-22 waived"),
    ],
)
def test_only_a_sitting_meets_the_hearings_clock_and_only_its_extension_moves_it(story, hearing):
    assert clocks(standing(story), "hearing") == [hearing]


@pytest.mark.parametrize(
    ("story", "notice"),
    [
        ([SET, published("04-13")], "04-13 met"),
        ([SET, published("04-14")], "04-13 met_late"),
        ([SET, published("04-22")], "04-13 overdue"),
        ([SET, CLOSED], "04-13 overdue"),
        ([SET, CLOSED, ISSUED], "04-13 waived"),
        ([SET, WITHDRAWN], "04-13 waived"),
        ([SET, published("04-12"), continued("04-21", "05-19")], "04-13 met"),
        ([SET, published("04-12"), MOVED], "04-28 overdue"),
        ([SET, published("04-14"), MOVED], "04-28 overdue"),
        ([SET, published("04-12"), MOVED, published("04-27")], "04-28 met"),
        ([SET, published("04-12"), scheduled("04-15", "04-21")], "04-13 met"),
        ([scheduled("04-15", "04-21"), published("04-12")], "04-13 met"),
        ([scheduled("04-21", "04-21"), published("04-12")], "04-13 met"),
        ([scheduled("10-20", "04-21"), published("04-12")], "04-13 met"),
        (
            [scheduled("10-20", "04-21"), scheduled("10-20", "05-05"), published("04-12")],
            "04-28 overdue",
        ),
        ([SET, scheduled("10-20", "05-05"), published("04-12"), published("04-27")], "04-28 met"),
    ],
)
def test_a_newspaper_notice_counts_only_for_the_date_that_it_gave(story, notice):
    assert clocks(standing(story), "newspaper_notice") == [notice]


@pytest.mark.parametrize(
    ("story", "facts", "decision"),
    [
        ([CLOSED], {}, ["05-12 overdue"]),
        ([continued("04-21", "05-19")], {}, []),
        ([CLOSED, ISSUED], {}, ["05-12 met"]),
        ([CLOSED, told("permit_issued", "05-13")], {}, ["05-12 met_late"]),
        ([CLOSED, extended("05-01", "decision", "11-01")], {}, ["11-01 open"]),
        ([], {"kind": "determination"}, ["04-22 overdue"]),
        ([COMPLETE], {"kind": "determination", "received": "03-25"}, ["04-15 overdue"]),
        ([COMPLETE, CLOSED], {"kind": "determination", "received": "10-20"}, ["04-22 overdue"]),
        ([SET], {"kind": "determination", "received": "10-20"}, ["04-23 overdue"]),
        ([CLOSED, DETERMINED], {"kind": "determination"}, ["04-22 met"]),
        ([extended("04-10", "decision", "11-01")], {"kind": "determination"}, ["11-01 open"]),
        ([COMPLETE], {"kind": "certificate"}, []),
    ],
)
def test_a_decision_runs_from_the_close_and_a_determination_from_the_request(
    story, facts, decision
):
    assert clocks(standing(story, **facts), "decision") == decision


@pytest.mark.parametrize(
    ("code", "raised", "not_raised", "facts"),
    [
        ("hearing_set_too_late", [COMPLETE, MOVED], [COMPLETE, SET], {}),
        (
            "hearing_set_too_late",
            [COMPLETE, SET],
            [COMPLETE, SET, extended("04-02", "decision", "04-28")],
            {"kind": "determination", "received": "03-25"},
        ),
        ("hearing_set_afterwards", [scheduled("10-20", "04-21")], [SET], {}),
        ("hearing_held_early", [SET, told("hearing_closed", "04-20")], [SET, CLOSED], {}),
        ("newspaper_late", [SET, published("04-14")], [SET, published("04-13")], {}),
        ("newspaper_not_on_file", [SET, CLOSED], [SET, published("04-13"), CLOSED], {}),
        (
            "hearing_notice_not_sent",
            [SET, told("hearing_notice_sent", "04-05"), MOVED],
            [MOVED, told("hearing_notice_sent", "04-13")],
            {},
        ),
        ("sitting_not_recorded", [SET], [SET, continued("04-21", "10-20")], {}),
        (
            "extension_given_late",
            [COMPLETE, extended("04-23", "hearing", "05-05")],
            [
                COMPLETE,
                extended("04-22", "hearing", "05-05"),
                extended("05-05", "hearing", "06-02"),
            ],
            {},
        ),
        ("request_date_unknown", [SET], [COMPLETE], {"kind": "determination", "received": "10-20"}),
        ("missing_step", [COMPLETE, CLOSED], [COMPLETE, scheduled("10-20", "04-21"), CLOSED], {}),
    ],
)
def test_what_could_be_true_but_is_amiss_is_flagged(code, raised, not_raised, facts):
    assert code in codes(standing(raised, **facts))
    assert code not in codes(standing(not_raised, **facts))


@pytest.mark.parametrize("written_down", ["04-02", "04-21", "10-20"])
def test_the_order_of_entry_changes_no_clock_and_no_sitting(written_down):
    set_for = scheduled(written_down, "04-21")
    for order in permutations([COMPLETE, set_for, published("04-12"), continued("04-21", "11-03")]):
        now = standing(order)
        assert clocks(now, "hearing") + clocks(now, "newspaper_notice") == [
            "04-22 met",
            "04-13 met",
        ]
        assert (now.stage, now.hearing.next_sitting.event.date) == ("hearing_open", day("11-03"))


def test_a_meeting_fits_between_the_newspapers_five_days_and_the_21():
    meetings = [day(each) for each in ("04-01", "04-08", "04-09", "04-22", "04-23")]
    offers = standing([COMPLETE], "04-02").hearing.offers(meetings, day("04-02"))
    assert [(each.is_too_soon, each.is_too_late) for each in offers] == [
        *((True, False), (False, False), (False, False), (False, True))
    ]


def test_a_snow_day_flags_a_notice_that_it_leaves_too_close_to_the_hearing():
    snowed = replace(CALENDAR, closures=frozenset({day("04-15")}))
    now = FilingStatus(filed([SET, published("04-13")]), snowed, day("04-16"))
    assert "newspaper_late" in codes(now)
