import io

import openpyxl
import pytest
import sqlalchemy as sa

from service.core.errors import Refusal
from service.releases.facility_pages import actions, merges
from service.releases.models import Release
from service.town.facilities.importing import read_facilities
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
        found = read_facilities(content).facilities.values()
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
