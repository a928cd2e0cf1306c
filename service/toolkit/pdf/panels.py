"""What stands side by side on a page: large figures, and drawings in two columns."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from service.core.rendering import Renderer
from service.drawings.shapes import Drawing
from service.toolkit.pdf.blocks import MARGIN, WIDTH, Block, TextStyle
from service.toolkit.pdf.figures import drawing_block, legend_blocks

if TYPE_CHECKING:
    from service.toolkit.pdf.pages import Pages

#: Each drawing, under its title.
Column = Sequence[tuple[str, Drawing]]

_VALUE, _LABEL = TextStyle(17, 22, bold=True), TextStyle(8.5, 11, gray=80)
_TITLE = TextStyle(10.5, 16, bold=True)
_GAP, _PADDING, _GUTTER = 8, 7, 20
_SMALLEST_SCALE = 0.3


def tiles_block(pdf: "Pages", tiles: Sequence[tuple[str, str]]) -> Block:
    """A row of boxes, each with a value above its label."""
    step = (WIDTH + _GAP) / len(tiles)
    room = step - _GAP - 2 * _PADDING
    height = 2 * _PADDING + max(
        len(pdf.wrap(value, _VALUE, room)) * _VALUE.leading
        + len(pdf.wrap(label, _LABEL, room)) * _LABEL.leading
        for value, label in tiles
    )

    def draw() -> None:
        top = pdf.y
        for index, (value, label) in enumerate(tiles):
            left = MARGIN + index * step
            with pdf.local_context(fill_color=241):
                pdf.rect(left, top, step - _GAP, height, style="F")
            pdf.set_y(top + _PADDING)
            pdf.put(value, _VALUE, left + _PADDING, room)
            pdf.put(label, _LABEL, left + _PADDING, room)
        pdf.set_y(top + height)

    return Block(height, draw)


def columns_block(
    pdf: "Pages", renderer: Renderer, left: Column, right: Column, room: float
) -> Block:
    """The drawings shrink as far as they must for it to be no taller than `room`."""
    width = (WIDTH - _GUTTER) / 2

    def blocks_of(column: Column, indent: float) -> list[Block]:
        legends = [
            legend_blocks(pdf, drawing.legend, renderer, indent, indent + width)
            for _, drawing in column
        ]
        words = sum(_GAP + _TITLE.leading + sum(key.height for key in keys) for keys in legends)
        natural = [drawing.height * width / drawing.width for _, drawing in column]
        scale = max(min((room - words) / (sum(natural) or 1), 1), _SMALLEST_SCALE)
        blocks: list[Block] = []
        for (title, drawing), keys, height in zip(column, legends, natural, strict=True):
            put_title = partial(pdf.put, title, _TITLE, MARGIN + indent, width)
            blocks.append(Block(_TITLE.leading, put_title, space_above=_GAP if blocks else 0))
            blocks += [drawing_block(pdf, drawing, width, height * scale, indent), *keys]
        return blocks

    columns = blocks_of(left, 0), blocks_of(right, width + _GUTTER)
    height = max(sum(each.space_above + each.height for each in blocks) for blocks in columns)

    def draw() -> None:
        top = pdf.y
        for blocks in columns:
            pdf.set_y(top)
            for block in blocks:
                pdf.ln(block.space_above)
                block.draw()
        pdf.set_y(top + height)

    return Block(height, draw)
