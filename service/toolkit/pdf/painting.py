"""Puts rows on a PDF's page."""

from typing import TYPE_CHECKING

from service.toolkit.pdf.rows import MARGIN, Page
from service.toolkit.pdf.typesetting import TextLine

if TYPE_CHECKING:
    from fpdf import FPDF


def paint(pdf: "FPDF", page: Page) -> None:
    for top, row in page:
        for box in row.boxes:
            pdf.set_fill_color(box.gray)
            pdf.rect(MARGIN + box.x, top + box.y, box.width, box.height, style="F")
    for top, row in page:
        if row.art:
            row.art(pdf, top)
        for x, line in row.lines:
            paint_line(pdf, line, MARGIN + x + line.indent, baseline=top + 0.75 * row.height)


def paint_line(pdf: "FPDF", line: TextLine, x: float, baseline: float) -> None:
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
