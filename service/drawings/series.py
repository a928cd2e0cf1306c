"""Tells a chart's series apart by texture as well as by color."""

import math
from collections.abc import Iterator, Sequence

from service.drawings.shapes import LegendKey, Path, Rect, Shape, Spot
from service.drawings.styles import SERIES

_SPACING = 5
_TEXTURES = ("/", "|", "\\", "-", "/\\", "|-")


def block(series: int, x: float, y: float, width: float, height: float) -> Iterator[Shape]:
    yield Rect(x, y, width, height, style=SERIES[_color(series)])
    strokes = _TEXTURES[(series - 1) % len(_TEXTURES)] if series else ""
    lines = tuple(
        ((x + x1, y + y1), (x + x2, y + y2))
        for stroke in strokes
        for (x1, y1), (x2, y2) in _hatching(stroke, width, height)
    )
    if lines:
        yield Path(lines, style="texture")


def legend_of(names: Sequence[str]) -> tuple[LegendKey, ...]:
    if len(names) < 2:
        return ()
    return tuple(
        LegendKey(name, tuple(block(n, 1, 2, 18, 12)), name) for n, name in enumerate(names)
    )


def _color(series: int) -> int:
    """The first is too dark for a texture. Each round of the rest meets other textures."""
    rounds, step = divmod(series - 1, len(SERIES) - 1)
    return 1 + (step + rounds) % (len(SERIES) - 1) if series else 0


def _hatching(stroke: str, width: float, height: float) -> Iterator[tuple[Spot, Spot]]:
    reach = {"|": width, "-": height}.get(stroke, width + height)
    for at in range(_SPACING - 2, math.ceil(reach), _SPACING):
        if stroke == "|":
            yield (at, 0), (at, height)
        elif stroke == "-":
            yield (0, at), (width, at)
        else:
            left, right = max(0, at - height), min(at, width)
            if stroke == "/":
                yield (left, at - left), (right, at - right)
            else:
                yield (width - left, at - left), (width - right, at - right)
