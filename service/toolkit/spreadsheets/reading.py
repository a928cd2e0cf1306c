"""From a file as an office saved it to numbered rows of the wanted columns."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.toolkit.spreadsheets import workbook
from service.toolkit.spreadsheets.columns import Column, folded
from service.toolkit.spreadsheets.import_plans import Plan, Problems, quoted
from service.toolkit.spreadsheets.layouts import Choices, Layout, lay_out
from service.toolkit.spreadsheets.sheets import SheetRow, position, tidy, tidy_lines

__all__ = ["Choices", "Column", "Importer", "Options", "Row", "Table", "folded", "read_table"]

_FORMULA_FAULT = re.compile(r"#(REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|ERROR!|N/A)|Err:\d{3}")
_FIGURE = r"[-$€\d.,% ]*"
_THINGS = "(rows|records|entries|items|contacts|facilities|addresses|materials|spills|releases)"
_SUM = "((grand|sub)[- ]?)?(totals?|count|sum)"
_TOTAL = re.compile(
    rf"{_SUM}(( of)? {_THINGS}|\b[a-z ]{{0,30}}[:=])?{_FIGURE}|[\d,]+ {_THINGS}\b.{{0,20}}",
    re.IGNORECASE,
)
_FOOTER = re.compile(
    r"page \d+( of \d+)?|(printed|generated|exported|(last )?(updated|revised)|as of)\b.*\d.*"
    r"|(notes?|source):.*|\*+ .*|[-=_ ]{3,}|end of (report|list)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Row:
    number: int
    #: By field, each on one line unless it is `multiline`. A field with no column is absent.
    cells: dict[str, str]
    line: SheetRow


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    layout: Layout
    #: The rows that could not be read. Add the importer's own, then call `refuse_if_any`.
    problems: Problems
    #: Of the rows that were left out, such as totals.
    warnings: list[str]

    @property
    def ignored(self) -> list[str]:
        """Headings that no field took. Say so: one may be a misspelling."""
        return [each.text or each.label for each in self.layout.match.unread]

    def unread_cells(self, row: Row) -> dict[str, str]:
        """What the row has in the other columns, by heading. A namesake has its letter added."""
        found: dict[str, str] = {}
        for each in self.layout.match.unread:
            if (text := tidy_lines(_cell(row.line, each.key))) not in ("", workbook.UNCALCULATED):
                is_clear = each.text and each.text not in found
                found[each.text if is_clear else f"{each.text} ({each.key})".strip()] = text
        return found

    def refuse_over(self, most: int, things: str) -> None:
        if (count := len(self.rows)) > most:
            raise Refusal("tables.too_many", count=count, things=things, most=most)


@dataclass(frozen=True)
class Options:
    """What is said of an import besides where its table is."""

    replace: bool = False
    filename: str = ""
    actor: str = ""
    #: By the names in the importer's `settings`. One that was not given is absent.
    settings: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Importer:
    columns: Sequence[Column]
    #: Checks the rows and compares them with the database, in a reading transaction.
    plan: Callable[[Transaction, Table, Options], Plan]
    #: The names of its own options, such as "crs".
    settings: tuple[str, ...] = ()
    #: Whether a file can take the place of the whole list.
    replaces: bool = True


def read_table(content: bytes, columns: Sequence[Column], choices: Choices | None = None) -> Table:
    """Refuses a file that is too large, is not a table, leaves a question open or has no rows."""
    return table_of(lay_out(content, columns, choices or Choices()))


def table_of(layout: Layout) -> Table:
    layout.refuse_if_unsettled()
    taken = layout.match.taken
    wanted = [(each, taken[each.name].key) for each in layout.match.columns if each.name in taken]
    edge = _edge(layout)
    headed = [at for at, text in enumerate(layout.header.cells) if text]
    rows, problems, left_out = [], Problems(), []
    for line in layout.lines:
        if _is_no_entry(line) or sum(at in line.banner for at in headed) > 1:
            left_out.append(line)
            continue
        with problems.in_row(line.number):
            _check(line, None if len(line.cells) == len(layout.header.cells) else edge)
            cells = {column.name: _value(column, _cell(line, key)) for column, key in wanted}
            rows.append(Row(line.number, cells, line))
    if len(left_out) == len(layout.lines):
        raise Refusal("tables.no_rows", row=layout.header.number)
    warnings = [*layout.source.warnings, *([_left_out(left_out)] if left_out else [])]
    return Table(rows, layout, problems, warnings)


def _cell(line: SheetRow, key: str) -> str:
    return "".join(line.cells[position(key) : position(key) + 1])


def _edge(layout: Layout) -> int | None:
    """Where a text file's uneven rows must end. In a workbook a cell cannot slip sideways."""
    if layout.sheet or not any(layout.header.cells):
        return None
    headed = (each for each in layout.match.headings if each.text)
    return max(position(each.key) for each in (*headed, *layout.match.taken.values())) + 1


def _check(line: SheetRow, edge: int | None) -> None:
    if line.fault:
        raise Refusal.worded(line.fault)
    if edge and (extra := next(filter(None, map(tidy, line.cells[edge:])), "")):
        raise Refusal("tables.past_last_column", cell=quoted(extra))


def _value(column: Column, cell: str) -> str:
    text = tidy_lines(cell) if column.multiline else tidy(cell)
    if text == workbook.UNCALCULATED:
        raise Refusal("tables.no_result", name=column.name)
    if _FORMULA_FAULT.fullmatch(text) and not column.lenient:
        raise Refusal("tables.spreadsheet_error", name=column.name, text=text)
    return text


def _is_no_entry(line: SheetRow) -> bool:
    """A total or a footer. A firm called Total has an address, or some other words, beside it."""
    filled = (cell.strip() for cell in line.cells if cell.strip())
    first = next(filled, "")[:200]
    if _TOTAL.fullmatch(first):
        return all(each == workbook.UNCALCULATED or _is_figure(each) for each in filled)
    return bool(_FOOTER.fullmatch(first)) and all(_FOOTER.fullmatch(each[:200]) for each in filled)


def _is_figure(text: str) -> bool:
    """Not a phone number."""
    return bool(re.fullmatch(_FIGURE, text)) and not re.fullmatch(r"(\d[-. ]*){10,11}", text)


def _left_out(lines: list[SheetRow]) -> str:
    shown = [(each.number, quoted(next(filter(None, map(tidy, each.cells))))) for each in lines]
    return say("tables.left_out", rows=shown[:5], more=len(shown[5:]))
