"""Builds a PDF from a template's calls, so that nobody's words are ever read as markup.

Each call adds rows. The rows are then dealt onto pages and painted. Lengths are in points.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from service.core.rendering import Renderer
from service.drawings.shapes import Drawing, LegendKey
from service.toolkit.pdf.figures import drawing_rows, legend_rows, picture_row
from service.toolkit.pdf.grids import table_rows
from service.toolkit.pdf.labels import label_sheets
from service.toolkit.pdf.lists import item_rows, link_rows
from service.toolkit.pdf.painting import paint
from service.toolkit.pdf.rows import (
    PAGE_HEIGHT,
    PAGE_WIDTH,
    WIDTH,
    Box,
    Page,
    PageRow,
    keep_together,
    paginate,
    text_rows,
    words,
)
from service.toolkit.pdf.typesetting import Style, TextLine, typeset

_FOOT_MARGIN = 40
_LABEL_WIDTH, _GUTTER = 132, 12
_NOTE_PADDING = 12
_PAGE_NUMBER_WIDTH = 72
_MOST_FOOTER_LINES = 8

_TITLE = Style(21, 25, bold=True)
_SUBTITLE = Style(11.5, 16, gray=80)
_HEADING = Style(12.5, 17, bold=True)
_BODY = Style(10.5, 14.5)
_LABEL = Style(9.5, 14.5, bold=True, gray=80)
_CAPTION = Style(9, 12.5, gray=80)
_SMALL = Style(7.5, 10, gray=80)
#: A table or chart no taller than this is never split between pages.
_SHORT_TABLE = 280


def render_pdf(renderer: Renderer, name: str, /, **context: Any) -> bytes:
    """The template `documents/<name>.txt` calls `doc`, and its own output is discarded."""
    document = Document(renderer)
    renderer.render(f"documents/{name}.txt", doc=document, **context)
    return document.to_pdf()


class Document:
    """What a template knows as `doc`. A value may be anything that prints; None is blank."""

    def __init__(self, renderer: Renderer | None = None) -> None:
        self._wording = renderer
        self._rows: list[PageRow] = []
        #: Each run of label sheets, after how many rows it comes.
        self._sheets: list[tuple[int, list[Page]]] = []
        self._starts_page = False
        self._title = ""
        self._footer: list[TextLine] = []
        self._space_below = 0.0

    def title(self, text: object, subtitle: object = None) -> None:
        self._title = self._title or " ".join(_words(text).split())
        rows = text_rows(text, _TITLE) + (text_rows(subtitle, _SUBTITLE) if subtitle else [])
        rows.append(PageRow(9, boxes=[Box(0, 7.5, WIDTH, 1.5, gray=0)]))
        self._add(rows, above=24, below=12, leads=True)

    def footer(self, text: object) -> None:
        """Small print on every page, beside its number."""
        lines = typeset(_words(text), _SMALL, WIDTH - _PAGE_NUMBER_WIDTH)
        self._footer = lines[:_MOST_FOOTER_LINES]

    def heading(self, text: object) -> None:
        rows = [*text_rows(text, _HEADING), PageRow(3, boxes=[Box(0, 2, WIDTH, 0.5, gray=170)])]
        self._add(rows, above=16, below=5, leads=True)

    def paragraph(self, text: object = None, caller: Callable[[], str] | None = None) -> str:
        self._add(text_rows(_words(text, caller), _BODY), above=7, below=7)
        # Jinja writes out whatever a `call` block returns.
        return ""

    def note(self, text: object = None, caller: Callable[[], str] | None = None) -> str:
        lines = typeset(_words(text, caller), _BODY, WIDTH - 2 * _NOTE_PADDING)
        rows = [
            PageRow(8),
            *(PageRow(_BODY.leading, [(_NOTE_PADDING, line)]) for line in lines),
            PageRow(8),
        ]
        for row in rows:
            # The slices overlap, or a viewer would show seams between them.
            height = row.height + 1
            row.boxes = [Box(0, 0, WIDTH, height, gray=241), Box(0, 0, 2.5, height, gray=60)]
        self._add(rows, above=10, below=10)
        return ""

    def field(self, label: object, value: object) -> None:
        indent = _LABEL_WIDTH + _GUTTER
        labels = [(0.0, line) for line in typeset(_words(label), _LABEL, _LABEL_WIDTH)]
        values = [(indent, line) for line in typeset(_words(value), _BODY, WIDTH - indent)]
        rows = [
            PageRow(_BODY.leading, [cell for cell in cells if cell])
            for cells in zip_longest(labels, values)
        ]
        self._add(rows, above=3.5, below=3.5)

    def address(self, text: object) -> None:
        self._add(text_rows(text, _BODY), above=14, below=14)

    def lines(self, count: int) -> None:
        """Ruled lines to write on."""
        self._add([PageRow(24, boxes=[Box(0, 23, WIDTH, 0.5, gray=140)]) for _ in range(count)])

    def signature(self, label: object) -> None:
        # A signature alone on a page would vouch for nothing.
        if self._rows:
            self._rows[-1].stays_with_next = True
        rule = PageRow(36, boxes=[Box(0, 34, WIDTH * 0.6, 0.75, gray=0)])
        self._add([rule, *text_rows(label, _LABEL)], above=6, below=7)

    def banner(self, text: object, size: float = 32) -> None:
        rows = text_rows(text, Style(size, size * 1.2, bold=True), centered=True)
        self._add(rows, above=size / 3, below=size / 3)

    def items(self, items: Iterable[object], numbered: bool = False) -> None:
        self._add(item_rows(items, _BODY, numbered), above=7, whole=False)

    def link(self, text: object, url: str) -> None:
        """The address is printed too, since paper cannot be clicked."""
        self._add(link_rows(text, url, _BODY, _CAPTION), above=7)

    def table(
        self,
        headers: Iterable[object],
        rows: Iterable[Iterable[object]],
        widths: Sequence[float] | None = None,
        align: str | None = None,
        total: bool = False,
    ) -> None:
        """`widths` are proportions. `align` has l, c or r for each column."""
        self._add(table_rows(headers, rows, widths, align, total), above=8, below=10, whole=False)

    def figure(
        self, drawing: Drawing | None, caption: object = None, width: float | None = None
    ) -> None:
        if drawing is not None:
            legend = legend_rows(drawing.legend, self._label_of)
            self._add_figure(drawing_rows(drawing, width), legend, caption, centered=bool(width))

    def image(self, content: bytes, caption: object = None) -> None:
        """A damaged picture is noted in its place, and does not cost the document."""
        if row := picture_row(content):
            self._add_figure([row], [], caption, centered=True)
        else:
            self.note(self._phrase("unreadable", caption=words(caption)))

    def page_break(self) -> None:
        """Never makes a blank page."""
        self._starts_page = True

    def labels(self, labels: Iterable[object]) -> None:
        """Avery 5160 sheets of their own, which have no footer and are not counted as pages."""
        if sheets := label_sheets(labels):
            self._sheets.append((len(self._rows), sheets))

    def to_pdf(self) -> bytes:
        from fpdf import FPDF

        pdf = FPDF(unit="pt", format=(PAGE_WIDTH, PAGE_HEIGHT))
        pdf.set_auto_page_break(False)
        pdf.alias_nb_pages("")
        pdf.c_margin = 0
        pdf.set_lang("en-US")
        pdf.set_creator("Spillwire")
        if self._title:
            pdf.set_title(self._title.encode(errors="replace").decode())

        for page in self._pages():
            pdf.add_page()
            paint(pdf, page)
        return bytes(pdf.output())

    def _pages(self) -> Iterator[Page]:
        footer_top = PAGE_HEIGHT - _FOOT_MARGIN - _SMALL.leading * max(len(self._footer), 1)
        parts, start = [], 0
        for end, sheets in [*self._sheets, (len(self._rows), [])]:
            is_blank = start == end and bool(self._sheets)
            pages = [] if is_blank else paginate(self._rows[start:end], bottom=footer_top - 20)
            parts.append((pages, sheets))
            start = end
        number, count = 0, sum(len(pages) for pages, _ in parts)
        for pages, sheets in parts:
            for page in pages:
                number += 1
                yield [*page, *self._foot(footer_top, f"Page {number} of {count}")]
            yield from sheets

    def _add(
        self,
        rows: list[PageRow],
        *,
        above: float = 0,
        below: float = 7,
        leads: bool = False,
        whole: bool = True,
    ) -> None:
        """A block that `leads` stays with what follows. One not `whole` has set its own breaks."""
        if not rows:
            return
        rows[0].space_above = max(above, self._space_below)
        rows[0].starts_page, self._starts_page = self._starts_page, False
        self._space_below = below
        is_short = not whole and sum(row.height for row in rows) <= _SHORT_TABLE
        for row in rows if leads else rows[:-1] if is_short else ():
            row.stays_with_next = True
        self._rows += keep_together(rows) if whole else rows

    def _add_figure(
        self, art: list[PageRow], legend: list[PageRow], caption: object, *, centered: bool
    ) -> None:
        under = legend + (text_rows(caption, _CAPTION, centered=centered) if caption else [])
        if under:
            under[0].space_above = 4
            for row in [art[-1], *under[:-1]]:
                row.stays_with_next = True
        self._add(keep_together(art) + under, above=10, below=10, whole=False)

    def _label_of(self, key: LegendKey) -> str:
        return key.label or self._phrase(key.name, count=key.count)

    def _phrase(self, key: str, **context: object) -> str:
        return self._wording.phrase("legend", key, **context) if self._wording else key

    def _foot(self, top: float, page_number: str) -> Iterator[tuple[float, PageRow]]:
        for index, line in enumerate(self._footer):
            yield top + index * _SMALL.leading, PageRow(_SMALL.leading, [(0, line)])
        [number] = typeset(page_number, _SMALL, WIDTH)
        rule = Box(0, -5, WIDTH, 0.5, gray=170)
        yield top, PageRow(_SMALL.leading, [(WIDTH - number.width, number)], [rule])


def _words(value: object, caller: Callable[[], str] | None = None) -> str:
    if caller is not None:
        return " ".join(caller().splitlines())
    return words(value)
