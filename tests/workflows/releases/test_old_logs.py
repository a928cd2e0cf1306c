"""Reading the cells of an old log. All of them are invented."""

from datetime import date, time
from zoneinfo import ZoneInfo

import pytest

from workflows.releases.old_logs.dates import read_time, read_when
from workflows.releases.old_logs.spills import LogRow, read_log

ZONE, TODAY, DAY = ZoneInfo("America/New_York"), date(2027, 3, 2), date(2019, 3, 5)


def log_of(*rows):
    return read_log([LogRow(number, cells) for number, cells in enumerate(rows, 2)], TODAY, ZONE)


def row(**cells):
    return {"notified_at": "3/25/2019", "description": "A leak"} | cells


@pytest.mark.parametrize(
    "cell",
    [
        *("2019-03-05", "3/5/2019", "03/05/19", "3-5-2019", "3.5.2019", "2019/03/05", "20190305"),
        *("5-Mar-19", "05MAR2019", "March 5, 2019", "Tue, Mar. 5th 2019", "5 March 2019", "43529"),
        *("2019-03-05T00:00:00.000", "03/05/2019 12:00:00 AM", "2019-03-05T00:00:00Z"),
        *("2019 Mar 05 12:00:00 AM", "3/5/2019 0:00", "05MAR2019:00:00:00"),
        *("2019/03/05 00:00:00+00", "2019/03/05 05:00:00+00", "1551744000000"),
    ],
)
def test_a_bare_day_has_no_time_however_it_is_written_or_padded(cell):
    assert read_when(cell, TODAY, ZONE) == (DAY, None)


@pytest.mark.parametrize(
    "cell",
    [
        *("2019-03-05T14:30:00", "3/5/19 2:30 PM", "3/5/2019 1430", "3/5/2019 at 1430 hrs"),
        *("43529.6041666", "2019-03-05T19:30:00Z", "2019-03-05 14:30:00-05:00"),
        *("March 5, 2019 2:30 p.m. EST", "14:30 3/5/2019", "3/5/2019 2:30pm"),
        *("2019/03/05 19:30:00+00", "2019-03-05 19:30:00 UTC", "1551814200000"),
        *("05MAR2019:14:30:00", "3/5/2019 approx. 2:30pm"),
    ],
)
def test_a_time_beside_the_day_is_the_towns(cell):
    assert read_when(cell, TODAY, ZONE) == (DAY, time(14, 30))


@pytest.mark.parametrize(
    "cell", ["14:30", "2:30 PM", "1430", "1430 hrs", "0.6041667", "14:30:00", "1899-12-30T14:30:00"]
)
def test_a_time_is_read_from_a_column_of_its_own(cell):
    assert read_time(cell) == time(14, 30)


def test_a_year_of_two_digits_is_the_latest_that_has_come():
    years = [read_when(f"1/5/{each}", TODAY, ZONE)[0].year for each in ("98", "27", "55", "00")]
    assert years == [1998, 2027, 1955, 2000]


@pytest.mark.parametrize("cell", ["March 2019", "2019", "2/30/2019", "spring", "13/45/2019", "3/5"])
def test_what_is_no_day_is_a_fault_and_never_a_guess(cell):
    assert log_of(row(notified_at=cell), row()).faults == {2: ("not_a_date", cell)}


def test_the_order_of_day_and_month_is_the_whole_files_and_is_remarked_on():
    log = log_of(row(notified_at="5/3/2019"), row(notified_at="25/3/2019"))
    assert (log.spills[0].day, list(log.remarks)) == (DAY, ["day_first"])
    assert list(log_of(row(notified_at="3/5/2019")).remarks) == ["month_first"]
    assert list(log_of(row(notified_at="25/3/2019"), row()).faults) == [2]


@pytest.mark.parametrize(
    ("cells", "gallons", "pounds", "remarks"),
    [
        ({"gallons": "1,200"}, 1200, None, []),
        ({"gallons": "1 200,5"}, 1200.5, None, []),
        ({"gallons": "１２００.５"}, 1200.5, None, []),
        ({"gallons": "1 1/2"}, 1.5, None, []),
        ({"gallons": "1.125"}, 1.125, None, []),
        ({"gallons": "~20"}, 20, None, []),
        ({"gallons": "5-10"}, 10, None, []),
        ({"gallons": "5 lbs"}, None, 5, []),
        ({"gallons": "40", "units": "Pounds"}, None, 40, []),
        ({"amount": "2", "units": "BARREL(S)"}, 84, None, []),
        ({"amount": "3 quarts"}, 0.75, None, []),
        ({"gallons": "0", "pounds": "15"}, None, 15, []),
        ({"gallons": "N/A"}, None, None, []),
        ({"amount": "0.00", "units": "Gallons"}, None, None, ["zero"]),
        ({"amount": "20"}, None, None, ["amount_unread"]),
        ({"amount": "20", "units": "L"}, None, None, ["amount_unread"]),
        ({"amount": "2", "units": "cubic yards"}, None, None, ["amount_unread"]),
        ({"gallons": "sheen"}, None, None, ["amount_unread"]),
        ({"gallons": "-5"}, None, None, ["amount_unread"]),
    ],
)
def test_an_amount_counts_only_in_a_unit_that_is_known(cells, gallons, pounds, remarks):
    log = log_of(row(**cells))
    amount = log.spills[0].amount
    assert (amount.gallons, amount.pounds, list(log.remarks)) == (gallons, pounds, remarks)


def test_rows_with_one_number_are_one_spill_and_a_repeated_amount_counts_once():
    (spill,) = log_of(
        row(old_number="0019", material="diesel", gallons="20"),
        row(old_number="19", material="diesel", gallons="20"),
        {"old_number": "19", "material": "antifreeze", "gallons": "2"},
    ).spills
    assert (spill.amount.gallons, spill.description) == (22, "A leak")
    assert spill.amount.words == "20 gallons of diesel; 2 gallons of antifreeze"


def test_a_number_that_starts_again_each_year_or_is_a_placeholder_joins_nothing():
    years = log_of(row(old_number="1"), row(old_number="1", notified_at="3/25/2020"))
    assert (len(years.spills), years.remarks["number_reused"]) == (2, [3])
    for number in ("N/A", "0", "-", "pending", "2.01903E+11"):
        assert len(log_of(row(old_number=number), row(old_number=number)).spills) == 2


def test_a_later_row_under_a_states_number_is_the_same_spill_unless_it_is_somewhere_else():
    first = row(old_number="3-0012345", location="12 Main St")
    later = row(old_number="3-0012345", notified_at="6/1/2020", description="Tank removed")
    (spill,) = log_of(first, later).spills
    assert (spill.day, spill.description) == (date(2019, 3, 25), "A leak\n\nTank removed")
    assert len(log_of(first, later | {"location": "2 Wharf Rd"}).spills) == 2


def test_a_states_placeholder_names_no_facility():
    log = log_of(row(facility="NO LOCATION AID"), row(facility="SAA"))
    assert [each.first("facility") for each in log.spills] == ["", ""]


def test_a_footer_is_left_out_but_a_last_spill_without_a_date_is_not():
    log = log_of(
        row(),
        {"description": "Oil on the ramp"},
        {"description": "TOTAL for the year", "gallons": "20"},
        {"notified_at": "Prepared by the clerk"},
    )
    assert (len(log.spills), log.faults) == (2, {})
    assert log.remarks == {"left_out": [4, 5], "undated": [3]}


@pytest.mark.parametrize("name", ["notified_at", "released_on"])
def test_a_vague_date_among_good_ones_is_kept_undated_and_a_mistyped_one_if_rare(name):
    def log_with(cell):
        return log_of(row(**{"notified_at": "", name: cell}), row(), row())

    for cell in ("spring 2023", "March 2019", "2019", "not sure"):
        log = log_with(cell)
        assert not log.faults and log.spills[0].day is None, cell
        assert log.remarks["vague_date"] == log.remarks["undated"] == [2]
    for cell in ("2/30/2019", "3/5", "3/5/2091"):
        assert list(log_with(cell).faults) == [2]
        long = log_of(row(**{"notified_at": "", name: cell}), *[row()] * 99)
        assert (
            len(long.spills) == 100 and long.remarks["vague_date"] == [2] and not long.spills[0].day
        )
