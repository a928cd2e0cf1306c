"""Builds a PDF from a template's calls, so that nobody's words are ever read as markup.

Each call adds rows. The rows are then dealt onto pages and painted. Lengths are in points.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from service.documents.typesetting import Line, Style, typeset
from service.wording import Wording

if TYPE_CHECKING:
    from fpdf import FPDF

_PAGE_WIDTH, _PAGE_HEIGHT = 612, 792
_MARGIN = 66
_WIDTH = _PAGE_WIDTH - 2 * _MARGIN
_FOOT_MARGIN = 40
_LABEL_WIDTH, _GUTTER = 132, 12
_NOTE_PADDING = 12
_PAGE_NUMBER_WIDTH = 72
_MOST_FOOTER_LINES = 8
#: A block of up to this many lines is never split between pages.
_SHORT_BLOCK = 6

_TITLE = Style(21, 25, bold=True)
_SUBTITLE = Style(11.5, 16, gray=80)
_HEADING = Style(12.5, 17, bold=True)
_BODY = Style(10.5, 14.5)
_LABEL = Style(9.5, 14.5, bold=True, gray=80)
_SMALL = Style(7.5, 10, gray=80)


def render_pdf(wording: Wording, name: str, /, **context: Any) -> bytes:
    """The template `documents/<name>.txt` calls `doc`, and its own output is discarded."""
    document = Document()
    wording.render(f"documents/{name}.txt", doc=document, **context)
    return document.to_pdf()


@dataclass(frozen=True)
class _Box:
    """A filled rectangle, placed from the top left of its row. A thin one is a rule."""

    x: float
    y: float
    width: float
    height: float
    gray: int


@dataclass
class _Row:
    height: float
    #: Each line with its distance from the left margin.
    lines: list[tuple[float, Line]] = field(default_factory=list)
    boxes: list[_Box] = field(default_factory=list)
    space_above: float = 0
    stays_with_next: bool = False


class Document:
    """What a template knows as `doc`. A value may be anything that prints; None is blank."""

    def __init__(self) -> None:
        self._rows: list[_Row] = []
        self._title = ""
        self._footer: list[Line] = []
        self._space_below = 0.0

    def title(self, text: object, subtitle: object = None) -> None:
        self._title = self._title or " ".join(_words(text).split())
        rows = _text_rows(text, _TITLE) + (_text_rows(subtitle, _SUBTITLE) if subtitle else [])
        rows.append(_Row(9, boxes=[_Box(0, 7.5, _WIDTH, 1.5, gray=0)]))
        self._add(rows, above=24, below=12, leads=True)

    def footer(self, text: object) -> None:
        """Small print on every page, beside its number."""
        lines = typeset(_words(text), _SMALL, _WIDTH - _PAGE_NUMBER_WIDTH)
        self._footer = lines[:_MOST_FOOTER_LINES]

    def heading(self, text: object) -> None:
        rows = [*_text_rows(text, _HEADING), _Row(3, boxes=[_Box(0, 2, _WIDTH, 0.5, gray=170)])]
        self._add(rows, above=16, below=5, leads=True)

    def paragraph(self, text: object = None, caller: Callable[[], str] | None = None) -> str:
        self._add(_text_rows(_words(text, caller), _BODY), above=7, below=7)
        # Jinja writes out whatever a `call` block returns.
        return ""

    def note(self, text: object = None, caller: Callable[[], str] | None = None) -> str:
        lines = typeset(_words(text, caller), _BODY, _WIDTH - 2 * _NOTE_PADDING)
        rows = [_Row(8), *(_Row(_BODY.leading, [(_NOTE_PADDING, line)]) for line in lines), _Row(8)]
        for row in rows:
            # The slices overlap, or a viewer would show seams between them.
            height = row.height + 1
            row.boxes = [_Box(0, 0, _WIDTH, height, gray=241), _Box(0, 0, 2.5, height, gray=60)]
        self._add(rows, above=10, below=10)
        return ""

    def field(self, label: object, value: object) -> None:
        indent = _LABEL_WIDTH + _GUTTER
        labels = [(0.0, line) for line in typeset(_words(label), _LABEL, _LABEL_WIDTH)]
        values = [(indent, line) for line in typeset(_words(value), _BODY, _WIDTH - indent)]
        rows = [
            _Row(_BODY.leading, [cell for cell in cells if cell])
            for cells in zip_longest(labels, values)
        ]
        self._add(rows, above=3.5, below=3.5)

    def address(self, text: object) -> None:
        self._add(_text_rows(text, _BODY), above=14, below=14)

    def lines(self, count: int) -> None:
        """Ruled lines to write on."""
        self._add([_Row(24, boxes=[_Box(0, 23, _WIDTH, 0.5, gray=140)]) for _ in range(count)])

    def signature(self, label: object) -> None:
        # A signature alone on a page would vouch for nothing.
        if self._rows:
            self._rows[-1].stays_with_next = True
        rule = _Row(36, boxes=[_Box(0, 34, _WIDTH * 0.6, 0.75, gray=0)])
        self._add([rule, *_text_rows(label, _LABEL)], above=6, below=7)

    def to_pdf(self) -> bytes:
        from fpdf import FPDF

        pdf = FPDF(unit="pt", format=(_PAGE_WIDTH, _PAGE_HEIGHT))
        pdf.set_auto_page_break(False)
        pdf.alias_nb_pages("")
        pdf.c_margin = 0
        pdf.set_lang("en-US")
        pdf.set_creator("Spillwire")
        if self._title:
            pdf.set_title(self._title.encode(errors="replace").decode())

        footer_top = _PAGE_HEIGHT - _FOOT_MARGIN - _SMALL.leading * max(len(self._footer), 1)
        pages = _paginate(self._rows, bottom=footer_top - 20)
        for number, page in enumerate(pages, start=1):
            pdf.add_page()
            _paint(pdf, [*page, *self._foot(footer_top, f"Page {number} of {len(pages)}")])
        return bytes(pdf.output())

    def _add(
        self, rows: list[_Row], *, above: float = 0, below: float = 7, leads: bool = False
    ) -> None:
        """A block that `leads` stays on the page of whatever follows it."""
        if not rows:
            return
        rows[0].space_above = max(above, self._space_below)
        self._space_below = below
        kept = rows[:-1] if len(rows) <= _SHORT_BLOCK else [*rows[:2], *rows[-3:-1]]
        for row in rows if leads else kept:
            row.stays_with_next = True
        self._rows += rows

    def _foot(self, top: float, page_number: str) -> Iterator[tuple[float, _Row]]:
        for index, line in enumerate(self._footer):
            yield top + index * _SMALL.leading, _Row(_SMALL.leading, [(0, line)])
        [number] = typeset(page_number, _SMALL, _WIDTH)
        rule = _Box(0, -5, _WIDTH, 0.5, gray=170)
        yield top, _Row(_SMALL.leading, [(_WIDTH - number.width, number)], [rule])


def _words(value: object, caller: Callable[[], str] | None = None) -> str:
    if caller is not None:
        return " ".join(caller().splitlines())
    return "" if value is None else str(value)


def _text_rows(value: object, style: Style) -> list[_Row]:
    return [_Row(style.leading, [(0, line)]) for line in typeset(_words(value), style, _WIDTH)]


def _paginate(rows: list[_Row], bottom: float) -> list[list[tuple[float, _Row]]]:
    """Each page's rows, with their distances from its top edge."""
    pages: list[list[tuple[float, _Row]]] = [[]]
    y: float = _MARGIN
    for group in _inseparable(rows):
        height = sum(row.space_above + row.height for row in group)
        # A group that no page could hold is split like any other text.
        needed = height if _MARGIN + height <= bottom else 0
        for row in group:
            if pages[-1] and y + max(needed, row.space_above + row.height) > bottom:
                pages.append([])
            y = y + row.space_above if pages[-1] else _MARGIN
            pages[-1].append((y, row))
            y += row.height
            needed = 0
    return pages


def _inseparable(rows: list[_Row]) -> Iterator[list[_Row]]:
    group = []
    for row in rows:
        group.append(row)
        if not row.stays_with_next:
            yield group
            group = []
    yield group


def _paint(pdf: "FPDF", page: list[tuple[float, _Row]]) -> None:
    for top, row in page:
        for box in row.boxes:
            pdf.set_fill_color(box.gray)
            pdf.rect(_MARGIN + box.x, top + box.y, box.width, box.height, style="F")
    for top, row in page:
        for x, line in row.lines:
            _paint_line(pdf, line, _MARGIN + x + line.indent, baseline=top + 0.75 * row.height)


def _paint_line(pdf: "FPDF", line: Line, x: float, baseline: float) -> None:
    size = line.style.size
    pdf.set_text_color(line.style.gray)
    for run in line.runs:
        run.face.select(pdf, size)
        if run.shaped:
            pdf.set_text_shaping(True, direction="rtl" if run.level % 2 else "ltr")
            # Only a cell is shaped, and its baseline lies 0.8 of the font size below its top.
            pdf.set_xy(x, baseline - 0.8 * size)
            pdf.cell(h=size, text=run.text)
            pdf.set_text_shaping(False)
        else:
            pdf.text(x, baseline, run.text)
        x += run.width
