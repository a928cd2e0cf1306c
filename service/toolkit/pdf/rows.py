"""A document as rows, and how they are dealt onto pages. Lengths are in points."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from service.toolkit.pdf.typesetting import Style, TextLine, typeset

if TYPE_CHECKING:
    from fpdf import FPDF

PAGE_WIDTH, PAGE_HEIGHT = 612, 792
MARGIN = 66
WIDTH = PAGE_WIDTH - 2 * MARGIN
#: A block of up to this many lines is never split between pages.
_SHORT_BLOCK = 6


@dataclass(frozen=True)
class Box:
    """A filled rectangle, placed from the top left of its row. A thin one is a rule."""

    x: float
    y: float
    width: float
    height: float
    gray: int


@dataclass
class PageRow:
    height: float
    #: Each line with its distance from the left margin.
    lines: list[tuple[float, TextLine]] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    space_above: float = 0
    stays_with_next: bool = False
    starts_page: bool = False
    #: Repeated above this row, should it come first on a page.
    header: "tuple[PageRow, ...]" = ()
    #: Paints whatever is neither line nor box, given the row's distance from the top edge.
    art: "Callable[[FPDF, float], None] | None" = None


#: Each row with its distance from the top edge.
Page = list[tuple[float, PageRow]]


def words(value: object) -> str:
    return "" if value is None else str(value)


def text_rows(value: object, style: Style, *, centered: bool = False) -> list[PageRow]:
    return [
        PageRow(style.leading, [((WIDTH - line.width) / 2 - line.indent if centered else 0, line)])
        for line in typeset(words(value), style, WIDTH)
    ]


def keep_together(rows: list[PageRow], short: int = _SHORT_BLOCK) -> list[PageRow]:
    """All of a short block, and the first and last lines of a long one."""
    for row in rows[:-1] if len(rows) <= short else [*rows[:2], *rows[-3:-1]]:
        row.stays_with_next = True
    return rows


def paginate(rows: list[PageRow], bottom: float) -> list[Page]:
    pages: list[Page] = [[]]
    y: float = MARGIN
    for group in _inseparable(rows):
        height = sum(row.space_above + row.height for row in group)
        # A group that no page could hold is split like any other text.
        needed = height if MARGIN + height <= bottom else 0
        for row in group:
            is_full = y + max(needed, row.space_above + row.height) > bottom
            if pages[-1] and (is_full or row.starts_page):
                pages.append([])
            if pages[-1]:
                y += row.space_above
            else:
                y = MARGIN
            for each in (row,) if pages[-1] else (*row.header, row):
                pages[-1].append((y, each))
                y += each.height
            needed = 0
    return pages


def _inseparable(rows: list[PageRow]) -> Iterator[list[PageRow]]:
    group: list[PageRow] = []
    for row in rows:
        if row.starts_page:
            yield group
            group = []
        group.append(row)
        if not row.stays_with_next:
            yield group
            group = []
    yield group
