"""Tables, whose cells wrap and may run over a page."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from service.toolkit.pdf.blocks import SHORT, WIDTH, Block, TextStyle
from service.toolkit.pdf.fonts import printable

if TYPE_CHECKING:
    from fpdf.table import Table

    from service.toolkit.pdf.pages import Pages

_CELL = TextStyle(9.5, 12.5)
_STRONG = TextStyle(9.5, 12.5, bold=True)
_PADDING, _SPACE = 4, 3
#: A row of up to this many lines is never split between pages.
_SHORT_ROW = 12
_MEASURED_ROWS, _MEASURED_CHARACTERS = 200, 120

#: The lines of each of its cells.
_Row = list[list[str]]


def table_block(
    pdf: "Pages",
    headers: Iterable[object],
    body: Iterable[Iterable[object]],
    widths: Sequence[float] | None,
    align: str | None,
    total: bool,
) -> Block:
    names, cells = list(headers), [list(row) for row in body]
    count = len(names) or max(map(len, cells), default=0)
    if any(len(row) > count for row in cells):
        raise ValueError(f"A row has more cells than the table's {count} columns.")
    shares = widths or _fitted(pdf, [names, *cells[:_MEASURED_ROWS], *cells[-1:]])
    spans = [WIDTH * share / sum(shares) for share in shares]

    def wrapped(values: list[object], style: TextStyle) -> _Row:
        padded = values + [None] * (count - len(values))
        pairs = zip(padded, spans, strict=True)
        return [pdf.wrap(value, style, span - 2 * _PADDING) for value, span in pairs]

    styles = [_STRONG if total and row is cells[-1] else _CELL for row in cells]
    head = [wrapped(names, _STRONG)] if any(names) else []
    rows = head + list(map(wrapped, cells, styles))

    def draw() -> None:
        from fpdf import FontFace

        pdf.prepare(" ".join(line for row in rows for cell in row for line in cell), _CELL)
        # fpdf2 would fill every cell with any other color that was left set.
        pdf.set_fill_color(0)
        pdf.set_draw_color(200)
        pdf.set_line_width(0.5)
        with pdf.table(
            col_widths=spans,
            text_align=tuple((align or "").ljust(count, "l").upper()),
            v_align="TOP",
            line_height=_CELL.leading,
            borders_layout="NONE",
            # One that had to be split could not be repeated.
            first_row_as_headings=bool(head) and _line_count(head[0]) <= _SHORT_ROW,
            headings_style=FontFace(fill_color=235),
        ) as table:
            for row, style in zip(rows, [_STRONG] * len(head) + styles, strict=True):
                _add_row(table, row, style)

    heights = [_line_count(row) * _CELL.leading + 2 * _SPACE for row in rows]
    opening = min(sum(heights[:2]), SHORT) if sum(heights) > SHORT else None
    return Block(sum(heights), draw, opening)


def _add_row(table: "Table", row: _Row, style: TextStyle) -> None:
    """fpdf2 cannot split a row between pages, so a tall one is given to it line by line."""
    from fpdf import FontFace
    from fpdf.enums import CellBordersLayout

    count = _line_count(row)
    step = count if count <= _SHORT_ROW else 1
    for start in range(0, count, step):
        is_last = start + step == count
        part = table.row(style=FontFace(emphasis="B") if style.bold else None)
        for lines in row:
            part.cell(
                printable("\n".join(lines[start : start + step])) or " ",
                padding=(0 if start else _SPACE, _PADDING, _SPACE if is_last else 0, _PADDING),
                border=CellBordersLayout.BOTTOM if is_last else CellBordersLayout.NONE,
            )


def _line_count(row: _Row) -> int:
    return max(map(len, row))


def _fitted(pdf: "Pages", rows: list[list[object]]) -> list[float]:
    """Narrow columns get all that they ask for, and wide ones share what is left."""

    def natural_width(value: object) -> float:
        width = pdf.width_of(printable(value)[:_MEASURED_CHARACTERS], _STRONG)
        return max(width, _STRONG.size) + 2 * _PADDING + 1

    wanted = [max(map(natural_width, column)) for column in zip_longest(*rows)]
    widths, room = list(wanted), float(WIDTH)
    for done, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[index] = min(wanted[index], room / (len(wanted) - done))
        room -= widths[index]
    return widths
