"""Builds a PDF from a template's calls, so that nobody's words are ever read as markup.

Each call adds blocks, which are then laid out on pages. Lengths are in points.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from service.core.rendering import Renderer
from service.drawings.shapes import Drawing
from service.toolkit.pdf.blocks import MARGIN, SHORT, WIDTH, Block, TextStyle
from service.toolkit.pdf.figures import drawing_block, legend_blocks, picture_block
from service.toolkit.pdf.labels import draw_labels
from service.toolkit.pdf.panels import Column, columns_block, tiles_block
from service.toolkit.pdf.tables import table_block

_LABEL_WIDTH, _GUTTER = 132, 12
_TALLEST_WHOLE_TABLE, _TALLEST_LEADING = 450, 275
#: What a page holds above a caption and a footer of two lines each.
_FIRST_PAGE = 625

_TITLE = TextStyle(21, 25, bold=True)
_SUBTITLE = TextStyle(11.5, 16, gray=80)
_HEADING = TextStyle(12.5, 17, bold=True)
_BODY = TextStyle(10.5, 14.5)
_LABEL = TextStyle(9.5, 14.5, bold=True, gray=80)
_CAPTION = TextStyle(9, 12.5, gray=80)


def render_pdf(renderer: Renderer, name: str, /, **context: Any) -> bytes:
    """The template `documents/<name>.txt` calls `doc`, and its own output is discarded."""
    document = Document(renderer)
    renderer.render(f"documents/{name}.txt", doc=document, **context)
    return document.to_pdf()


class Document:
    """What a template knows as `doc`. A value may be anything that prints; None is blank.

    Journals hold the calls that made each signed paper, so a method's name and arguments must stay.
    """

    def __init__(self, renderer: Renderer) -> None:
        from service.toolkit.pdf.pages import Pages

        self._renderer = renderer
        self._pdf = Pages()
        self._blocks: list[Block] = []
        self._starts_page = False
        self._next_footer: tuple[list[str], str] | None = None
        self._title = ""
        self._space_below = 0.0

    def title(self, text: object, subtitle: object = None) -> None:
        self._title = self._title or " ".join(str(text).split())
        blocks = [self._pdf.text_block(text, _TITLE)]
        if subtitle:
            blocks.append(self._pdf.text_block(subtitle, _SUBTITLE))
        self._add([*blocks, self._pdf.rule_block(9, 1.5, gray=0)], above=24, below=12, leads=True)

    def footer(self, text: object) -> None:
        """Small print on every page, beside its number. After a page break, from there on."""
        if self._starts_page and self._pdf.small_print:
            self._next_footer = self._pdf.as_footer(text)
        else:
            self._pdf.set_small_print(text)

    def heading(self, text: object) -> None:
        blocks = [self._pdf.text_block(text, _HEADING), self._pdf.rule_block(3, 0.5, gray=170)]
        self._add(blocks, above=16, below=5, leads=True)

    def paragraph(self, text: object = None, caller: Callable[[], str] | None = None) -> str:
        self._add([self._pdf.text_block(_said(text, caller), _BODY)], above=7)
        # Jinja writes out whatever a `call` block returns.
        return ""

    def note(self, text: object = None, caller: Callable[[], str] | None = None) -> str:
        words = self._pdf.text_block(_said(text, caller), _BODY, padding=10, fill=True, border="L")

        def draw() -> None:
            self._pdf.set_fill_color(241)
            self._pdf.set_draw_color(60)
            self._pdf.set_line_width(2)
            words.draw()

        self._add([replace(words, draw=draw)], above=10, below=10)
        return ""

    def field(self, label: object, value: object, label_width: float = _LABEL_WIDTH) -> None:
        block = self._labelled(label, _LABEL, label_width, value, label_width + _GUTTER)
        self._add([block], above=3.5, below=3.5)

    def address(self, text: object) -> None:
        self._add([self._pdf.text_block(text, _BODY)], above=14, below=14)

    def lines(self, count: int) -> None:
        """Ruled lines to write on."""
        self._add([self._pdf.rule_block(24, 0.5, gray=140) for _ in range(count)])

    def signature(self, label: object) -> None:
        # A signature alone on a page would vouch for nothing.
        for before in self._blocks[-1:]:
            before.stays_with_next = True
            if before.height <= SHORT:
                before.opening = None
        rule = self._pdf.rule_block(35, 0.75, gray=0, width=WIDTH * 0.6)
        self._add([rule, self._pdf.text_block(label, _LABEL)], above=6)

    def banner(self, text: object, size: float = 32) -> None:
        block = self._pdf.text_block(text, TextStyle(size, size * 1.2, bold=True), align="C")
        self._add([block], above=size / 3, below=size / 3)

    def items(self, items: Iterable[object], numbered: bool = False) -> None:
        items = list(items)
        indent = 12 + 6 * len(str(len(items))) if numbered else 14
        blocks = []
        for number, item in enumerate(items, start=1):
            marker = f"{number}." if numbered else "•"
            blocks.append(self._labelled(marker, _BODY, indent - 6, item, indent, align="R"))
            blocks[-1].space_above = 3
        self._add(blocks, above=7)

    def table(
        self,
        headers: Iterable[object],
        rows: Iterable[Iterable[object]],
        widths: Sequence[float] | None = None,
        align: str | None = None,
        total: bool = False,
        caption: object = None,
    ) -> None:
        """`widths` are proportions. `align` has l, c or r for each column.

        A table with a caption stays whole, and with it, unless it would take most of a page.
        """
        blocks = [table := table_block(self._pdf, headers, rows, widths, align, total)]
        if caption:
            blocks.append(replace(self._pdf.text_block(caption, _CAPTION), space_above=4))
            if table.height <= _TALLEST_WHOLE_TABLE:
                table.opening, table.stays_with_next = None, True
        self._add(blocks, above=8, below=10)

    def figure(
        self,
        drawing: Drawing | None,
        caption: object = None,
        width: float | None = None,
        *,
        leads: bool = False,
    ) -> None:
        """One that leads a table is drawn smaller, and stays with it if a page holds both."""
        if drawing is not None:
            legend = legend_blocks(self._pdf, drawing.legend, self._renderer)
            art = drawing_block(self._pdf, drawing, width, _TALLEST_LEADING if leads else None)
            self._add_figure(art, legend, caption, align="C" if width else "L")
            self._blocks[-1].stays_with_next = leads

    def tiles(self, tiles: Sequence[tuple[str, str]], caption: object = None) -> None:
        """Large figures in a row, each given with its label."""
        self._add_figure(tiles_block(self._pdf, tiles), [], caption, align="L")

    def side_by_side(self, left: Column, right: Column, caption: object = None) -> None:
        """Ends a first page: the drawings take no more than what is left of it."""
        if left or right:
            room = _FIRST_PAGE - sum(block.space_above + block.height for block in self._blocks)
            art = columns_block(self._pdf, self._renderer, left, right, room)
            self._add_figure(art, [], caption, align="R")

    def image(self, content: bytes, caption: object = None) -> None:
        """A damaged picture is noted in its place, and does not cost the document."""
        if picture := picture_block(self._pdf, content):
            self._add_figure(picture, [], caption, align="C")
        else:
            self.note(self._renderer.phrase("legend", "unreadable", caption=caption))

    def page_break(self) -> None:
        """Never makes a blank page."""
        self._starts_page = True

    def labels(self, labels: Iterable[str]) -> None:
        """Makes the whole document sheets of mailing labels, with no footer."""
        self._pdf.small_print = None
        draw_labels(self._pdf, labels)

    def to_pdf(self) -> bytes:
        if self._title:
            self._pdf.set_title(self._title.encode(errors="replace").decode())
        self._pdf.lay_out(self._blocks)
        return bytes(self._pdf.output())

    def _add(
        self, blocks: list[Block], *, above: float = 0, below: float = 7, leads: bool = False
    ) -> None:
        """Blocks that are short all told stay together. Those that lead stay with what follows."""
        if not blocks:
            return
        blocks[0].space_above = max(above, self._space_below)
        blocks[0].starts_page, self._starts_page = self._starts_page, False
        blocks[0].footer, self._next_footer = self._next_footer, None
        self._space_below = below
        if sum(block.height for block in blocks) <= SHORT:
            for block in blocks if leads else blocks[:-1]:
                block.stays_with_next = True
        self._blocks += blocks

    def _labelled(
        self,
        label: object,
        style: TextStyle,
        label_width: float,
        value: object,
        indent: float,
        align: str = "L",
    ) -> Block:
        """Indented text, with a short label to its left."""
        pdf = self._pdf
        words = pdf.text_block(value, _BODY, indent)
        height = max(words.height, len(pdf.wrap(label, style, label_width)) * style.leading)

        def draw() -> None:
            pdf.put(label, style, MARGIN, label_width, align=align, new_y="TOP")
            words.draw()
            pdf.ln(height - words.height)

        return Block(height, draw, words.opening)

    def _add_figure(self, art: Block, legend: list[Block], caption: object, align: str) -> None:
        under = legend + ([self._pdf.text_block(caption, _CAPTION, align=align)] if caption else [])
        if under:
            under[0].space_above = 4
            for block in [art, *under[:-1]]:
                block.stays_with_next = True
        self._add([art, *under], above=10, below=10)


def _said(text: object, caller: Callable[[], str] | None) -> object:
    """The line breaks in a `call` block are only the template's layout."""
    return " ".join(caller().splitlines()) if caller else text
