"""Choosing a file's columns, sheet and rows, and workbooks as other programs write them."""

import io
import zipfile
from datetime import date

import openpyxl
import pytest

from service.core.errors import Refusal
from service.toolkit.spreadsheets.reading import Choices, Column, read_table
from tests.support.processes import run

COLUMNS = (
    Column("name", required=True),
    Column("phone", ("tel",)),
    Column("notes", multiline=True),
)


def cells(content, **choices):
    content = content.encode() if isinstance(content, str) else content
    table = read_table(content, COLUMNS, Choices(**choices))
    table.problems.refuse_if_any()
    return [tuple(row.cells.values()) for row in table.rows]


def workbook(*rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def rewritten(content, part, old, new):
    with (
        zipfile.ZipFile(io.BytesIO(content)) as whole,
        zipfile.ZipFile(saved := io.BytesIO(), "w") as made,
    ):
        assert old in whole.read(part).decode()
        for name in whole.namelist():
            text = whole.read(name).decode()
            made.writestr(name, text.replace(old, new, 1) if name == part else text)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("content", "choices"),
    [
        ("Stores, 2027\n\nStore Name;Ring;Town\nPat;1;x", {"Name": "store name", "phone": "Ring"}),
        ("name,tel,tel\nPat,2,1", {"phone": "C"}),
        (",phone\nPat,1", {"name": "A"}),
        ("name,phone,\nPat,2,1", {"phone": "(C)"}),
        ("phone,name\nPat,1", {"name": "phone", "phone": "name"}),
        ("name,phone,notes\nPat,1,x", {"notes": ""}),
        ("B,A\nPat,1", {"name": "B", "phone": "A"}),
    ],
)
def test_a_column_is_chosen_by_its_heading_or_its_letter(content, choices):
    assert cells(content, columns=choices) == [("Pat", "1")]


def test_a_file_with_no_headings_keeps_its_first_row():
    chosen = {"name": "A", "phone": "B"}
    assert cells("Pat;1\nSam;2", columns=chosen, header_row=0) == [("Pat", "1"), ("Sam", "2")]


@pytest.mark.parametrize(
    ("choices", "cause"),
    [({"name": "Shop"}, 'No column is headed "Shop"'), ({"colour": "A"}, "no field colour")],
)
def test_a_wrong_choice_is_refused_with_the_headings_that_there_are(choices, cause):
    with pytest.raises(Refusal, match=f'(?s){cause}.*"name" .A. and "tel" .B.'):
        cells("name,tel\nPat,1", columns=choices)


def test_a_narrative_keeps_its_lines_however_long_it_is():
    story = "Oil_x000D_\nleaked." + " More." * 30_000
    assert cells(f'name,notes\nPat,"{story}"') == [("Pat", story.replace("_x000D_", ""))]


def test_the_other_columns_can_be_kept_even_with_blank_or_repeated_headings():
    table = read_table(workbook(["name", "Due", "Due", None], ["Pat", 1, 2, 3]), COLUMNS)
    assert table.unread_cells(table.rows[0]) == {"Due": "1", "Due (C)": "2", "(D)": "3"}


def test_totals_and_subtitles_are_left_out_aloud_and_a_firm_called_total_is_not():
    rows = (
        ["name", "phone"],
        ["North side"],
        ["Total", 9785550101],
        ["Total Fuels"],
        ["Total", "=SUM(B1:B3)"],
    )
    table = read_table(workbook(*rows, change=lambda sheet: sheet.merge_cells("A2:B2")), COLUMNS)
    assert [row.cells["name"] for row in table.rows] == ["Total", "Total Fuels"]
    assert 'row 2 ("North side"), row 5 ("Total")' in table.warnings[0]


def test_hidden_rows_are_counted_and_asked_about():
    def hide(sheet):
        sheet.row_dimensions.group(3, 9, hidden=True)

    content = workbook(["name"], ["Pat"], ["Sam"], ["Lee"], change=hide)
    with pytest.raises(Refusal, match=r"2 of the 3 rows are hidden.*--hidden-rows"):
        cells(content)
    assert cells(content, hidden="skip") == [("Pat",)]
    assert len(cells(content, hidden="include")) == 3


SHEET, END = "xl/worksheets/sheet1.xml", "</sheetData>"
TRIMMINGS = {
    "filter": (
        *(SHEET, END),
        END + '<autoFilter ref="A1:B2"><filterColumn colId="0"><customFilters and="true">'
        '<customFilter operator="equal" val="Pat"/></customFilters></filterColumn></autoFilter>',
    ),
    "validation": (
        *(SHEET, END),
        END + '<dataValidations><dataValidation type="any" sqref="A1"/></dataValidations>',
    ),
    "view": (SHEET, "<sheetView ", '<sheetView view="odd" '),
    "font": ("xl/styles.xml", '<family val="2"', '<family val="34"'),
    "style": ("xl/styles.xml", "<xf ", '<xf applyNothing="1" '),
    "window": ("xl/workbook.xml", 'visibility="visible"', 'visibility="odd"'),
    "properties": ("docProps/core.xml", "</dcterms:created>", " or so</dcterms:created>"),
}


@pytest.mark.slow
@pytest.mark.parametrize("trimming", TRIMMINGS)
def test_a_workbook_is_not_called_damaged_for_what_is_around_its_cells(trimming):
    content = workbook(["name", "phone", "notes"], ["Pat", 0.1 + 0.2, date(2019, 3, 4)])
    assert cells(rewritten(content, *TRIMMINGS[trimming])) == [("Pat", "0.3", "2019-03-04")]


@pytest.mark.slow
def test_the_command_names_the_headings_and_the_option_and_then_takes_it(town, tmp_path):
    (file := tmp_path / "register.csv").write_text("Store Name,address\nNet Loft,2 Elm St")

    refused = run(town.environ, "import", "facilities", file, check=False)
    done = run(town.environ, "import", "facilities", file, "--column", "name=Store Name")

    assert "--column name=HEADING" in refused.stderr and '"Store Name" (A)' in refused.stderr
    assert done.stdout == "Facilities: 1 added, 0 updated, 0 unchanged.\n"


@pytest.mark.parametrize(
    "content",
    ["Shops,March,\nname,Due,Zone\nPat,1,2", "Shops\nname\nPat", "name,Due,\nPat,1,a note"],
)
def test_one_known_heading_is_enough_under_a_title_or_beside_a_blank_one(content):
    assert cells(content) == [("Pat",)]


def test_a_value_that_is_also_a_heading_does_not_cut_off_the_rows_above_it():
    content = "Shops,March\nShop,Sort\nPat,x\nSam,name\nLee,y"
    with pytest.raises(Refusal, match="no column for name"):
        cells(content)
    assert len(cells(content, columns={"name": "Shop"})) == 3
