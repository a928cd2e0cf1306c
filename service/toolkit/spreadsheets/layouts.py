"""Where in a file its table is: the sheet, the row of headings and the columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from statistics import median_high, median_low

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.toolkit.spreadsheets import delimited, workbook
from service.toolkit.spreadsheets.columns import (
    Column,
    Heading,
    Match,
    Question,
    folded,
    known_headings,
    lacking,
    match,
    recognised,
    samples,
    unanswered,
)
from service.toolkit.spreadsheets.import_plans import quoted
from service.toolkit.spreadsheets.sheets import Sheet, SheetRow, letter, tidy

#: How far down the headings are looked for.
TITLE_ROWS = 50
_ZIP, _OLD_EXCEL, _PDF = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-"


@dataclass(frozen=True)
class Choices:
    """What the person has said of a file. The rest is judged from the file, or asked."""

    #: See `columns.match`.
    columns: Mapping[str, str] = field(default_factory=dict)
    sheet: str = ""
    #: 0 if the file has no headings.
    header_row: int | None = None
    #: "include" or "skip", for rows that are hidden or filtered out.
    hidden: str = ""


@dataclass(frozen=True)
class Layout:
    #: A workbook's sheets that hold anything, and the one that is read. A text file has none.
    sheets: list[str]
    source: Sheet
    #: The first rows, of which one may be a better choice of headings.
    top: list[SheetRow]
    header: SheetRow
    #: What is below the headings, without the hidden rows that are to be skipped.
    lines: list[SheetRow]
    hidden_rows: int
    match: Match
    #: Those about the sheet and hidden rows. The match has its own.
    questions: list[Question]

    @property
    def sheet(self) -> str:
        return self.source.name

    @property
    def is_settled(self) -> bool:
        return not (self.questions or self.match.questions)

    def refuse_if_unsettled(self) -> None:
        if self.questions:
            raise unanswered(self.questions)
        self.match.refuse_if_unsettled()


@dataclass(frozen=True)
class _Candidate:
    sheet: Sheet
    top: list[SheetRow]
    header: SheetRow
    #: The fields that its headings name.
    fields: set[str]


def lay_out(
    content: bytes, columns: Sequence[Column], choices: Choices, read: Sequence[Sheet] = ()
) -> Layout:
    """Refuses only a file that no choice could make a table of.

    `read` is its sheets, if it is no spreadsheet and another reader has made them.
    """
    found = [
        _candidate(sheet, top, columns, choices)
        for sheet in read or _sheets(content)
        if (top := list(islice(sheet.lines, TITLE_ROWS)))
    ]
    if not found:
        raise Refusal("tables.empty")
    sheets = [each.sheet.name for each in found if each.sheet.name]
    best, questions = _best(found, columns, choices.sheet if sheets else "")
    header, below = best.header, chain(best.top, best.sheet.lines)
    lines = [line for line in below if line.number > header.number and not _repeats(line, header)]
    if hidden := sum(line.hidden for line in lines):
        if choices.hidden == "skip":
            lines = [line for line in lines if not line.hidden]
        elif choices.hidden != "include":
            words = say("tables.hidden", count=hidden, of=len(lines))
            questions.append(Question("hidden", words, say("tables.hidden_advice")))
    matched = match(columns, _headings(header, lines), choices.columns)
    return Layout(sheets, best.sheet, best.top, header, lines, hidden, matched, questions)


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


def _candidate(
    sheet: Sheet, top: list[SheetRow], columns: Sequence[Column], choices: Choices
) -> _Candidate:
    fields = {folded(each.name): each.name for each in columns}
    # A choice as short as a column's letter tells nothing of where the headings are.
    named = {
        folded(heading): fields.get(folded(name), name)
        for name, heading in choices.columns.items()
        if len(folded(heading)) > 2
    }
    known = known_headings(columns) | named

    def headed_by(line: SheetRow) -> _Candidate:
        texts = [tidy(cell) for cell in line.cells[: limits.TABLE_COLUMNS]]
        found = {name for text in texts if (name := recognised(text, known))}
        return _Candidate(sheet, top, SheetRow(line.number, texts), found)

    if (number := choices.header_row) is not None:
        return headed_by(
            next((line for line in top if line.number == number), SheetRow(number, []))
        )
    rows = list(map(headed_by, top))
    at, best = max(enumerate(rows), key=lambda each: _merit(each[1], columns))
    if len(best.fields) > 1 or any(folded(text) in named for text in best.header.cells):
        return best
    # One known word may as well be in a title or among the values. Headings span the table.
    widths = [_width(each.header) for each in rows]
    stands_out = widths[at] >= median_low(widths) and widths[at] > max(widths[:at], default=0)
    if best.fields and (stands_out or max(widths) == 1):
        return best
    half = median_high(widths) / 2
    return next((each for each in rows if _width(each.header) > half), rows[0])


def _merit(candidate: _Candidate, columns: Sequence[Column]) -> tuple[bool, int]:
    return bool(candidate.fields) and not lacking(columns, candidate.fields), len(candidate.fields)


def _width(line: SheetRow) -> int:
    return sum(map(bool, line.cells))


def _best(
    found: list[_Candidate], columns: Sequence[Column], sheet: str
) -> tuple[_Candidate, list[Question]]:
    """Of a workbook's sheets, or of a text as each separator divides it."""
    if not found[0].sheet.name:
        return max(found, key=lambda each: (_merit(each, columns), _evenness(each))), []
    if named := [
        each for each in found if each.sheet.name.strip().casefold() == sheet.strip().casefold()
    ]:
        return named[0], []
    best = max(found, key=lambda each: (_merit(each, columns), len(each.top)))
    rivals = [each for each in found if _merit(each, columns)[0]] or found
    if len(rivals) == 1 and not sheet:
        return best, []
    names = [quoted(each.sheet.name) for each in (found if sheet else rivals)]
    words = say(
        "tables.no_such_sheet" if sheet else "tables.which_sheet", sheet=quoted(sheet), sheets=names
    )
    return best, [Question("sheet", words, say("tables.sheet_advice"))]


def _evenness(candidate: _Candidate) -> tuple[int, int]:
    """The right separator cuts most rows into the same number of cells."""
    widths = [len(line.cells) for line in candidate.top if len(line.cells) > 1]
    return max(((widths.count(width), width) for width in widths), default=(0, 0))


def _repeats(line: SheetRow, header: SheetRow) -> bool:
    """Lists that were joined, or laid out for printing, repeat their headings."""
    pairs = zip(filter(None, map(tidy, line.cells)), filter(None, header.cells), strict=False)
    if line.fault or any(cell != heading for cell, heading in pairs):
        return False
    return sum(bool(tidy(cell)) for cell in line.cells) in (0, _width(header))


def _headings(header: SheetRow, lines: list[SheetRow]) -> list[Heading]:
    width = max(len(line.cells) for line in (header, *lines))
    headings = []
    for at in range(min(width, limits.TABLE_COLUMNS)):
        values = (line.cells[at] for line in lines if at < len(line.cells))
        shown = samples(tidy(value) for value in islice(filter(None, values), TITLE_ROWS))
        if (text := "".join(header.cells[at : at + 1])) or shown:
            headings.append(Heading(letter(at), text, shown))
    return headings
