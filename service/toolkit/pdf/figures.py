"""Paints drawings as vector shapes, and places pictures."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING

from service.core.rendering import Renderer
from service.drawings.shapes import (
    SWATCH_HEIGHT,
    SWATCH_WIDTH,
    Caption,
    Circle,
    Dots,
    Drawing,
    LegendKey,
    Path,
    Rect,
    Shape,
    Spot,
)
from service.toolkit.pdf.blocks import MARGIN, WIDTH, Block, TextStyle

if TYPE_CHECKING:
    from service.toolkit.pdf.pages import Pages

_TALLEST_DRAWING, _TALLEST_PICTURE = 440, 290
#: A drawing's lettering is sized for a phone. Paper can be read at less.
_LETTERING = 0.72
_KEY = TextStyle(9, 13)
_SWATCH_SCALE = 0.75
#: Enough for print, at the size of a picture on the page.
_MOST_PIXELS = 1600


def drawing_block(
    pdf: "Pages",
    drawing: Drawing,
    width: float | None,
    tallest: float | None,
    indent: float | None = None,
) -> Block:
    """Whole on one page, and so made smaller if it is tall. A width and no indent centers it."""
    room = tallest or (WIDTH if width else _TALLEST_DRAWING)
    scale = min(min(width or WIDTH, WIDTH) / drawing.width, room / drawing.height)
    centered = (WIDTH - drawing.width * scale) / 2 if width else 0
    left = MARGIN + (centered if indent is None else indent)
    height = drawing.height * scale

    def draw() -> None:
        top = pdf.y
        with pdf.rect_clip(left, top, drawing.width * scale, height):
            _paint_shapes(drawing.shapes, left, scale, pdf, top)
        pdf.set_y(top + height)

    return Block(height, draw)


def legend_blocks(
    pdf: "Pages",
    legend: Sequence[LegendKey],
    renderer: Renderer,
    start: float = 0,
    end: float = WIDTH,
) -> list[Block]:
    """A block for each line of keys. `start` and `end` are from the left margin."""
    lines: list[list[tuple[float, float, LegendKey, str]]] = []
    x = float(WIDTH)
    for key in legend:
        label = key.label or renderer.phrase("legend", key.name, count=key.count)
        indent = SWATCH_WIDTH * _SWATCH_SCALE + 4 if key.swatch else 0
        width = indent + pdf.width_of(label, _KEY)
        if x + width > end:
            x = start
            lines.append([])
        lines[-1].append((x, x + indent, key, label))
        x += width + 14

    def draw(keys: list[tuple[float, float, LegendKey, str]]) -> None:
        top = pdf.y
        swatch_top = top + (_KEY.leading - SWATCH_HEIGHT * _SWATCH_SCALE) / 2
        for swatch_x, label_x, key, label in keys:
            _paint_shapes(key.swatch, MARGIN + swatch_x, _SWATCH_SCALE, pdf, swatch_top)
            pdf.set_y(top)
            pdf.put(label, _KEY, MARGIN + label_x, end - label_x)

    def height(keys: list[tuple[float, float, LegendKey, str]]) -> float:
        """A key that is wider than the column has a line to itself, and wraps."""
        return _KEY.leading * max(len(pdf.wrap(label, _KEY, end - x)) for _, x, _, label in keys)

    return [Block(height(keys), partial(draw, keys)) for keys in lines]


def picture_block(pdf: "Pages", content: bytes) -> Block | None:
    """None if it is no JPEG or PNG that can be read."""
    from PIL import Image, ImageOps

    try:
        with Image.open(BytesIO(content), formats=("JPEG", "PNG")) as opened:
            opened.thumbnail((_MOST_PIXELS, _MOST_PIXELS))
            upright = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    # Encoding it afresh also leaves behind where and by whom it was taken.
    flat, encoded = Image.new("RGB", upright.size, "white"), BytesIO()
    flat.paste(upright, mask=upright)
    flat.save(encoded, opened.format if opened.format == "PNG" else "JPEG", quality=85)
    scale = min(WIDTH / flat.width, _TALLEST_PICTURE / flat.height, 1)
    width, height = flat.width * scale, flat.height * scale
    return Block(
        height, partial(pdf.image, encoded, MARGIN + (WIDTH - width) / 2, w=width, h=height)
    )


def _paint_shapes(
    shapes: Iterable[Shape], left: float, scale: float, pdf: "Pages", top: float
) -> None:
    def at(x: float, y: float) -> Spot:
        return left + x * scale, top + y * scale

    for shape in shapes:
        if isinstance(shape, Caption):
            _paint_text(pdf, shape, at(shape.x, shape.y), min(scale, _LETTERING))
        elif isinstance(shape, Dots):
            with pdf.local_context(
                draw_color=shape.paint.stroke,
                line_width=shape.paint.line_width * scale,
                stroke_cap_style="round",
            ):
                for x, y in shape.spots:
                    pdf.line(*at(x, y), *at(x + 0.1, y))
        elif shape.paint.opacity or shape.paint.stroke:
            _paint_outline(pdf, shape, at, scale)


def _paint_outline(
    pdf: "Pages", shape: Rect | Circle | Path, at: Callable[[float, float], Spot], scale: float
) -> None:
    from fpdf.enums import IntersectionRule, StrokeJoinStyle

    paint = shape.paint
    with pdf.new_path() as path:
        style = path.style
        style.auto_close = False
        style.fill_color = None if isinstance(shape, Path) and not shape.closed else paint.fill
        style.stroke_color = paint.stroke
        style.stroke_width = paint.line_width * scale
        style.stroke_join_style = StrokeJoinStyle.ROUND
        style.intersection_rule = IntersectionRule.EVENODD
        if paint.opacity < 1:
            style.fill_opacity = paint.opacity
        if paint.dashes:
            style.stroke_dash_pattern = [length * scale for length in paint.dashes]
        if isinstance(shape, Rect):
            path.rectangle(*at(shape.x, shape.y), shape.width * scale, shape.height * scale)
        elif isinstance(shape, Circle):
            path.circle(*at(shape.x, shape.y), shape.radius * scale)
        else:
            for first, *rest in shape.parts:
                path.move_to(*at(*first))
                for spot in rest:
                    path.line_to(*at(*spot))
                if shape.closed:
                    path.close()


def _paint_text(pdf: "Pages", text: Caption, spot: Spot, scale: float) -> None:
    paint, (x, y) = text.paint, spot
    size = paint.font_size * scale
    gray = int((paint.fill or "#000000")[3:5], 16)
    style = TextStyle(size, size, paint.bold, gray)
    width = pdf.width_of(text.text, style)
    start = x - width * {"start": 0, "middle": 0.5, "end": 1}[text.anchor]
    with pdf.rotation(-text.angle, x, y):
        if paint.halo:
            with pdf.local_context(fill_color="#ffffff", fill_opacity=0.75):
                pdf.rect(start - 1, y - size / 2, width + 2, size, style="F")
        pdf.set_y(y - size / 2)
        pdf.put(text.text, style, start, WIDTH, align="L")
