import csv
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from service import limits
from service.core.errors import Refusal
from service.toolkit.spreadsheets.reading import Column, read_table

COLUMNS = (Column("name", ("full name",), required=True), Column("phone", ("tel",), required=True))
CLEAN = "name,phone\nConceição,9785550101\nPat,\n"
CELLS = [{"name": "Conceição", "phone": "9785550101"}, {"name": "Pat", "phone": ""}]


def read(content):
    table = read_table(content.encode() if isinstance(content, str) else content, COLUMNS)
    table.problems.refuse_if_any()
    return table


def xlsx(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def archive(content):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as made:
        made.writestr("content.xml", content)
    return saved.getvalue()


SAVED_AS = {
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")},
    "big endian": f"\ufeff{CLEAN}".encode("utf-16-be"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "sep line": "sep=;\r\n" + CLEAN.replace(",", ";"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "title": '"Call list" for 2027, by name\n\n' + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n,\n\n"),
    "other headings": CLEAN.replace("name,phone", " FULL_Name , Tel. (24 hours)"),
    "repeated header": CLEAN.replace("Pat", "name,phone\nPat"),
    "padding": 'name,phone,,\n "Conceição" ,\u00a09785550101\u200e,,\nPat',
    "totals": CLEAN + "Total,2\n2 records\n\nPrinted 3/2/2027,Page 1 of 1\n",
    "escaped line ends": CLEAN.replace("Pat", "Pat_x000D_"),
    "an empty namesake": CLEAN.replace("name,phone", "name,phone,tel"),
    "a known word in the title": "Name\n" + CLEAN,
    "kept as text": CLEAN.replace("9785550101", '="9785550101"'),
    "workbook": xlsx(
        Notes=[["Call list"]],
        List=[
            ["Title"],
            [],
            [None, "Name", "Phone"],
            [None, "Conceição", 9785550101.0],
            [1, "Pat"],
        ],
    ),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_an_office_saves_it_reads_like_a_clean_one(form):
    assert [row.cells for row in read(SAVED_AS[form]).rows] == CELLS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_one_accented_name_in_a_short_file_is_read_rightly(encoding):
    for name in ("Zé", "Sá", "Ægir", "CONCEIÇÃO", "O’Brien", "Müller", "42°"):
        (row,) = read_table(f"name\n{name}\n".encode(encoding), COLUMNS[:1]).rows
        assert row.cells == {"name": name}


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    table = read('Title\n\nname,phone,notes\n"Pat\nDoe",1,\n\nSam,2,\n')
    assert [(row.number, row.cells["name"]) for row in table.rows] == [(4, "Pat Doe"), (6, "Sam")]
    assert table.ignored == ["notes"]


REFUSED = {
    "is empty": b"",
    "no rows below row 1": "name,phone\n,\n",
    'no column for phone.*\n.*"name" .A. and "fax" .B.': "Title\nname,fax\nPat,1\n",
    "--column name=HEADING": "Pat,1\n",
    '"phone" .B. and "tel" .C. could each be': "name,phone,tel\nPat,1,2\n",
    'Row 2: "1" is past the last column': "name,phone\nDoe, Pat,1\n",
    "Row 2: A quotation mark": 'name,phone\n"Pat,1\nSam,2\n',
    "Save it as CSV UTF-8": CLEAN.encode("utf-16")[:-1],
    "file is not a table": CLEAN.encode("utf-16-be"),
    "not a table": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
    "old Office file": b"\xd0\xcf\x11\xe0\xa1\xb1",
    "not an Excel workbook": archive("<a/>"),
    'more than one sheet: "Old" and "New". Choose one with --sheet': xlsx(
        Old=[["name", "phone"]], New=[["name", "phone"]]
    ),
    "Row 2: The phone is a formula": xlsx(List=[["name", "phone"], ["Pat", "=1+1"]]),
    "Row 2: The name is the spreadsheet error": "name,phone\n#REF!,1\n",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_doubtful_file_is_refused_with_the_cause(cause):
    with pytest.raises(Refusal, match=cause):
        read(REFUSED[cause])


def test_a_file_over_the_limit_is_refused():
    with pytest.raises(Refusal, match="limit of 10 MB"):
        read(b"x" * (limits.IMPORT_BYTES + 1))


def test_a_workbook_that_expands_hugely_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_EXPANDED_BYTES", limits.MEGABYTE)
    with pytest.raises(Refusal, match="expands to more than 1 MB"):
        read(archive(" " * 2 * limits.MEGABYTE))


def test_only_the_first_twenty_bad_rows_are_listed():
    with pytest.raises(Refusal, match=r"Row 21: .*\nAnd 5 more, from row 22 on"):
        read("name,phone\n" + "a,b,c\n" * 25)


@given(
    st.lists(st.text('aé王,;|"', min_size=1), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_whatever_a_csv_writer_saves_is_read_back(names, separator, encoding):
    rows = [["name", "phone"], *([name, "1"] for name in names)]
    csv.writer(saved := io.StringIO(), delimiter=separator).writerows(rows)
    assert [row.cells["name"] for row in read(saved.getvalue().encode(encoding)).rows] == names
