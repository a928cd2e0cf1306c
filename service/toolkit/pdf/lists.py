"""Lists and links."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import quote

from service.toolkit.pdf.rows import MARGIN, WIDTH, Box, PageRow, keep_together, text_rows, words
from service.toolkit.pdf.typesetting import Style, typeset

if TYPE_CHECKING:
    from fpdf import FPDF

_FOLLOWED = ("https://", "http://", "mailto:", "tel:")


def item_rows(items: Iterable[object], style: Style, numbered: bool) -> list[PageRow]:
    texts = list(map(words, items))
    indent = 12 + 6 * len(str(len(texts))) if numbered else 14
    rows = []
    for number, text in enumerate(texts, start=1):
        lines = typeset(text, style, WIDTH - indent)
        item = [PageRow(style.leading, [(indent, line)]) for line in lines]
        [marker] = typeset(f"{number}." if numbered else "•", style, WIDTH)
        item[0].lines.insert(0, (indent - 6 - marker.width, marker))
        item[0].space_above = 3
        rows += keep_together(item)
    return rows


def link_rows(text: object, url: str, style: Style, address_style: Style) -> list[PageRow]:
    rows = text_rows(text or url, style)
    if url.lower().startswith(_FOLLOWED):
        for row in rows:
            [(_, line)] = row.lines
            row.boxes = [Box(line.indent, 0.75 * row.height + 1.5, line.width, 0.5, gray=80)]
            row.art = partial(_paint_link, url, MARGIN + line.indent, line.width, row.height)
    return rows + (text_rows(url, address_style) if text and words(text) != url else [])


def _paint_link(url: str, x: float, width: float, height: float, pdf: "FPDF", top: float) -> None:
    pdf.link(x, top, width, height, quote(url, safe="%/:?#@!$&'*+,;=[]", errors="replace"))
