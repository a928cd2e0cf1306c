"""From a file as an office saved it to numbered rows of the wanted columns."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.toolkit.spreadsheets import delimited, workbook
from service.toolkit.spreadsheets.import_plans import Problems, quoted
from service.toolkit.spreadsheets.sheets import Sheet, SheetRow
from service.toolkit.spreadsheets.writing import looks_like_formula
from workflows.common.text import one_line, visible

#: How far down the header may be.
_TITLE_ROWS = 50
_ZIP, _OLD_EXCEL, _PDF = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-"
# Joiners stay: some scripts spell with them.
_PASTED_MARKS = re.compile(
    "[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]|\x1b\\[[0-9;]{0,20}m"
)
# How exports keep a spreadsheet from taking text for a number or a formula.
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'(\d.*)""")
_FORMULA_FAULT = re.compile(r"#(REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|ERROR!|N/A)")


@dataclass(frozen=True)
class Column:
    name: str
    aliases: tuple[str, ...] = ()
    required: bool = False


@dataclass(frozen=True)
class Row:
    number: int
    #: By column name, each on one line. A column that the file lacks is absent.
    cells: dict[str, str]


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    #: Headings that match no wanted column. Say so: one may be a misspelling.
    ignored: list[str]
    #: The rows that could not be read. Add the importer's own, then call `refuse_if_any`.
    problems: Problems

    def refuse_over(self, most: int, things: str) -> None:
        if (count := len(self.rows)) > most:
            raise Refusal("tables.too_many", count=count, things=things, most=most)


@dataclass(frozen=True)
class _Header:
    sheet: Sheet
    number: int
    headings: list[str]
    #: The wanted column at each position that has one.
    names: dict[int, str]


def read_table(content: bytes, columns: Sequence[Column]) -> Table:
    """Refuses a file that is too large, is not a table, lacks a required column or has no rows."""
    header = _find_header(_sheets(content), columns)
    problems = Problems()
    lines = [line for line in _below(header) if line.fault or any(line.cells)]
    if not lines:
        raise Refusal("tables.no_rows", row=header.number)
    rows = []
    for line in lines:
        with problems.in_row(line.number):
            rows.append(_row(header, line))
    ignored = [text for at, text in enumerate(header.headings) if text and at not in header.names]
    return Table(rows, ignored, problems)


def unread(headings: list[str]) -> list[str]:
    return [say("import_warnings.unread", heading=heading) for heading in headings]


def folded(label: str) -> str:
    """Equal for labels that differ only in case, spacing or punctuation."""
    return "".join(filter(str.isalnum, visible(label).casefold()))


def _sheets(content: bytes) -> list[Sheet]:
    if len(content) > limits.IMPORT_BYTES:
        raise Refusal("tables.too_many_bytes")
    if not content.strip():
        raise Refusal("tables.empty")
    if content.startswith(_OLD_EXCEL):
        raise Refusal("tables.old_office_file")
    if content.startswith(_PDF):
        raise Refusal("tables.pdf")
    if content.startswith(_ZIP):
        return workbook.visible_sheets(content)
    return delimited.readings(content)


def _find_header(sheets: list[Sheet], columns: Sequence[Column]) -> _Header:
    known = {folded(text): each.name for each in columns for text in (each.name, *each.aliases)}
    required = [column.name for column in columns if column.required]
    whole, partial = [], []
    for sheet in sheets:
        for line in islice(sheet.lines, _TITLE_ROWS):
            headings = [_tidy(cell) for cell in line.cells]
            names = {at: name for at, text in enumerate(headings) if (name := _name(text, known))}
            if names and set(required) <= set(names.values()):
                whole.append(_Header(sheet, line.number, headings, names))
                break
            if names:
                partial.append(_Header(sheet, line.number, headings, names))
    if not whole:
        raise Refusal.worded(_no_header(partial, columns))
    if len(titles := [quoted(each.sheet.name) for each in whole if each.sheet.name]) > 1:
        raise Refusal("tables.several_sheets", sheets=" and ".join(titles))
    header = max(whole, key=lambda each: len(each.names))
    first: dict[str, int] = {}
    for at, name in header.names.items():
        if first.setdefault(name, at) != at:
            both = [quoted(header.headings[each]) for each in (first[name], at)]
            raise Refusal("tables.two_columns", row=header.number, both=both, name=name)
    return header


def _name(heading: str, known: dict[str, str]) -> str | None:
    """A note in brackets, as in "Phone (24 hours)", is no part of the name."""
    return known.get(folded(heading)) or known.get(folded(heading.partition("(")[0]))


def _no_header(partial: list[_Header], columns: Sequence[Column]) -> str:
    names = [each.name for each in columns]
    if not partial:
        return say("tables.no_header", rows=_TITLE_ROWS, names=names)
    best = max(partial, key=lambda each: len(each.names))
    lacks = [one.name for one in columns if one.required and one.name not in best.names.values()]
    return say("tables.no_column", row=best.number, lacks=lacks, names=names)


def _below(header: _Header) -> Iterator[SheetRow]:
    for line in header.sheet.lines:
        cells = [_tidy(cell) for cell in line.cells]
        # Lists that were joined, or laid out for printing, repeat their header.
        if list(filter(None, cells)) != list(filter(None, header.headings)):
            yield SheetRow(line.number, cells, line.fault)


def _row(header: _Header, line: SheetRow) -> Row:
    if line.fault:
        raise Refusal.worded(line.fault)
    width = max(at for at, text in enumerate(header.headings) if text) + 1
    # In a workbook a cell cannot slip sideways, so one past the table's edge is only a note.
    if not header.sheet.name and (extra := next(filter(None, line.cells[width:]), "")):
        raise Refusal("tables.past_last_column", cell=quoted(extra))
    cells = {name: "".join(line.cells[at : at + 1]) for at, name in header.names.items()}
    for name, text in cells.items():
        if text == workbook.UNCALCULATED:
            raise Refusal("tables.no_result", name=name)
        if _FORMULA_FAULT.fullmatch(text):
            raise Refusal("tables.spreadsheet_error", name=name, text=text)
    return Row(line.number, cells)


def _tidy(cell: str) -> str:
    text = one_line(unicodedata.normalize("NFC", _PASTED_MARKS.sub("", " ".join(cell.split()))))
    if text.startswith("'") and looks_like_formula(text):
        return text[1:]
    kept = _KEPT_AS_TEXT.fullmatch(text)
    return (kept[1] or kept[2] or "").strip() if kept else text
