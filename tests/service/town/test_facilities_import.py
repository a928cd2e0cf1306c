import io

import openpyxl
import pytest
import sqlalchemy as sa

from service.core.errors import Refusal
from service.releases.facility_pages import actions, merges
from service.releases.models import Release
from service.toolkit.spreadsheets.reading import read_table
from service.town.facilities.importing import COLUMNS, read_facilities
from service.town.facilities.models import Facility
from tests.support.imports import import_facilities
from tests.support.town import assert_says, on_both_databases

HEADER = "name,type,address,contact,phone,email"
QUAY = "Quay Fuel,commercial,1 Elm St,Al,978-555-0161,al@example.org"


def load(town, *rows, replace=False):
    content = "\n".join([HEADER, *rows]).encode()
    return import_facilities(town.installation, content, "the clerk", replace=replace)


def in_use(town):
    live = "SELECT name FROM facilities WHERE retired_at IS NULL AND merged_into_id IS NULL"
    return sorted(name for (name,) in town.rows(live))


def test_a_file_as_an_office_saves_it_reads_like_a_clean_one():
    def facilities(content):
        found = read_facilities(read_table(content, COLUMNS)).values()
        return [(each.name, each.type, each.address, each.people) for each in found]

    clean = facilities(f"{HEADER}\n{QUAY}\nQuay Fuel,,1 Elm St,Conceição,9785550162,".encode())
    rows = [
        ["Rockport facilities"],
        [],
        [" Business Name", "TYPE", "Street address", "Operator", "Cell phone", "E-mail"],
        ["Quay  Fuel ", "Commercial", "1 Elm St", "Al", "(978) 555-0161 (cell)", "AL@example.org"],
        [],
        ["QUAY FUEL", "n/a", "1 Elm St.", "Conceição", 9785550162.0, "N/A"],
    ]
    for separator, encoding in ((";", "cp1252"), ("\t", "utf-16"), (",", "utf-8-sig")):
        text = "\r\n".join(separator.join(map(str, row)) for row in rows)
        assert facilities(text.encode(encoding)) == clean

    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in ("A1:F1", "A4:A6", "B4:B6", "C4:C6"):
        book.active.merge_cells(cells)
    book.save(saved := io.BytesIO())
    assert facilities(saved.getvalue()) == clean


def test_what_is_ambiguous_is_refused_with_its_row_and_nothing_changes(town):
    bad = ("Quay Fuel,municipal,1 Elm St", "B,,,,9.78556E+09", "C,,,,555-0142 fax", ",other")
    with pytest.raises(Refusal) as refused:
        load(town, QUAY, *bad, "D,,,,9785550161 / 9785550162")
    assert_says(str(refused.value), "Row 3", "another type", "Row 4", "rounded", "Row 5", "no name")
    assert_says(str(refused.value), "Row 7", "more than one number")
    assert in_use(town) == []


@on_both_databases
def test_a_new_type_reaches_the_releases_and_a_blank_leaves_what_is_known(town):
    load(town, QUAY)
    town.report()
    with town.installation.writing() as tx:
        actions.match(tx, *(tx.session.scalar(sa.select(it)) for it in (Release, Facility)), "x")
    assert town.release()["retain_until"]

    plan = load(town, '"Quay Fuel, Inc.",residential,1 Elm Street,al,9785550169,')

    assert [(each.old, each.new) for each in plan.changes[0].differences] == [
        ("commercial", "residential"),
        ("Al, 978-555-0161, al@example.org", "Al, 978-555-0169, al@example.org"),
    ]
    assert_says(plan.warnings[0], 'taken to be "Quay Fuel" at 1 Elm St')
    assert town.release()["retain_until"] is None
    assert not load(town, "Quay Fuel,,1 Elm St,Al,,").changes_anything


def test_a_merged_facility_stays_merged_and_a_retired_one_comes_back(town):
    load(town, QUAY, "Old Quay,industrial,,Bo,9785550162", "Yard")
    with town.installation.writing() as tx:
        kept, gone, _ = tx.session.scalars(sa.select(Facility).order_by(Facility.id))
        merges.merge(tx, gone, kept, "a test")

    plan = load(town, "Old Quay,industrial,,Bo,9785550162", replace=True)
    assert plan.warnings == [
        'row 2 is passed over, since "Old Quay" has been merged into "Quay Fuel".'
    ]
    assert in_use(town) == ["Quay Fuel"]

    assert_says(load(town, "Yard").warnings[0], "back in use")
    assert in_use(town) == ["Quay Fuel", "Yard"]


def test_more_changes_than_reports_could_wait_for_are_refused(town, monkeypatch):
    monkeypatch.setattr("service.limits.FACILITY_CHANGES", 1)
    load(town, QUAY, "Yard")
    with pytest.raises(Refusal, match="makes 2 changes"):
        load(town, "Yard,other", replace=True)


def test_rows_with_no_address_find_their_facilities_in_the_register(town):
    load(town, QUAY, "Net Loft,commercial,2 Elm St")
    names = b"name,contact,phone\nQuay Fuel Inc.,Bo,978-555-0163\nNET LOFT,,\nNew Place,,"

    plan = import_facilities(town.installation, names, "the clerk", replace=True)

    assert plan.counts == {"added": 1, "updated": 1, "unchanged": 1, "retired": 0}
    assert in_use(town) == ["Net Loft", "New Place", "Quay Fuel"]
    assert not import_facilities(town.installation, names, "the clerk").changes_anything


def test_a_name_that_two_facilities_have_is_named_as_ambiguous(town):
    load(town, QUAY, "Quay Fuel,commercial,9 Pier Rd")
    with pytest.raises(Refusal, match=r"Row 2: .* could be the one at 1 Elm St or at 9 Pier Rd"):
        load(town, "Quay Fuel,,n/a,Bo,978-555-0163")


def test_an_address_given_on_a_facilitys_first_row_only_counts_for_its_others(town):
    load(town, QUAY, "Quay Fuel,,,Bo,978-555-0163")
    assert in_use(town) == ["Quay Fuel"] and len(town.rows("SELECT 1 FROM facility_people")) == 2


@on_both_databases
def test_a_facility_registered_with_no_address_gains_it_unless_the_file_has_two(town):
    load(town, "Quay Fuel", "Net Loft")

    plan = load(town, QUAY, "Net Loft,,2 Elm St", "Net Loft,,3 Oak St")

    assert town.rows("SELECT address FROM facilities WHERE name = 'Quay Fuel'") == [("1 Elm St",)]
    assert plan.counts["added"] == 2 and sum("merge them" in each for each in plan.warnings) == 2
