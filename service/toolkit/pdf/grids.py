"""Tables, whose cells wrap and may run over a page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, zip_longest

from service.toolkit.pdf.rows import WIDTH, Box, PageRow, keep_together, words
from service.toolkit.pdf.typesetting import Style, TextLine, typeset

_CELL = Style(9.5, 12.5)
_STRONG = Style(9.5, 12.5, bold=True)
_PADDING, _SPACE = 4, 3
#: A table's row of up to this many lines is never split between pages.
_SHORT_ROW = 12
#: A taller header would leave each page little room for anything else.
_TALLEST_REPEATED = 120
_MEASURED_ROWS, _MEASURED_CHARACTERS = 200, 120


@dataclass(frozen=True)
class _Column:
    left: float
    width: float
    align: str

    def place(self, line: TextLine) -> tuple[float, TextLine]:
        slack = self.width - line.width
        shift = {"r": slack - line.indent, "c": slack / 2 - line.indent}.get(self.align, 0)
        return self.left + shift, line


def table_rows(
    headers: Iterable[object],
    body: Iterable[Iterable[object]],
    widths: Sequence[float] | None,
    align: str | None,
    total: bool,
) -> list[PageRow]:
    names, cells = list(map(words, headers)), [list(map(words, row)) for row in body]
    count = len(names) or max(map(len, cells), default=0)
    if not count:
        return []
    if any(len(row) > count for row in cells):
        raise ValueError(f"A row has more cells than the table's {count} columns.")
    if widths and (len(widths) != count or min(widths) <= 0):
        raise ValueError(f"The table needs {count} widths above zero, not {widths}.")
    shares = widths or _fitted([names, *cells[:_MEASURED_ROWS], *cells[-1:]])
    spans = [WIDTH * share / sum(shares) for share in shares]
    columns = [
        _Column(right - span + _PADDING, span - 2 * _PADDING, side)
        for right, span, side in zip(
            accumulate(spans), spans, (align or "").ljust(count)[:count], strict=True
        )
    ]
    head = _band(names, columns, _STRONG, rule=60) if any(names) else []
    for row in head:
        row.boxes.insert(0, Box(0, 0, WIDTH, row.height + (row is not head[-1]), gray=235))
        row.stays_with_next = bool(cells)
    header = tuple(head) if sum(row.height for row in head) <= _TALLEST_REPEATED else ()
    rows = list(head)
    for number, values in enumerate(cells, start=1):
        remaining = len(cells) - number
        is_total, leads_total = total and not remaining, total and remaining == 1
        band = _band(values, columns, _STRONG if is_total else _CELL, 60 if leads_total else 200)
        band[-1].stays_with_next = leads_total
        for row in band:
            row.header = header
        rows += band
    return rows


def _band(values: Sequence[str], columns: list[_Column], style: Style, rule: int) -> list[PageRow]:
    """One row of the table, as a row of the page for each of its lines."""
    cells = [
        [column.place(line) for line in typeset(value, style, column.width)]
        for value, column in zip(values or [""], columns, strict=False)
    ]
    lines = [
        PageRow(style.leading, [cell for cell in each if cell]) for each in zip_longest(*cells)
    ]
    foot = PageRow(_SPACE + 0.5, boxes=[Box(0, _SPACE, WIDTH, 0.5, gray=rule)])
    return keep_together([PageRow(_SPACE), *lines, foot], _SHORT_ROW + 2)


def _fitted(rows: list[list[str]]) -> list[float]:
    """Narrow columns get all that they ask for, and wide ones share what is left."""
    wanted = [max(map(_natural_width, set(column))) for column in zip_longest(*rows, fillvalue="")]
    widths, room = list(wanted), float(WIDTH)
    for done, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[index] = min(wanted[index], room / (len(wanted) - done))
        room -= widths[index]
    return widths


def _natural_width(text: str) -> float:
    lines = typeset(text[:_MEASURED_CHARACTERS], _STRONG, WIDTH)
    return max(_STRONG.size, *(line.width for line in lines)) + 2 * _PADDING + 1
