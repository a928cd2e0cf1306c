"""Keeps a map's lettering off its marks, its edges and its other lettering."""

import math
import unicodedata
from dataclasses import replace

from service.drawings.frames import Frame
from service.drawings.shapes import Caption, Spot
from service.drawings.styles import STYLES
from workflows.common.text import one_line

_MOST_CHARACTERS = 200
_CELL = 4


def width_of(text: str, style: str) -> float:
    paint = STYLES[style]
    return sum(map(_ems, text)) * paint.font_size * (1.08 if paint.bold else 1)


def shortened(text: str, style: str, room: float) -> str:
    text = one_line(text)[:_MOST_CHARACTERS]
    if width_of(text, style) <= room:
        return text
    used = width_of("…", style)
    for end, character in enumerate(text):
        if (used := used + width_of(character, style)) > room:
            return text[:end].rstrip() + "…"
    return text


def _ems(character: str) -> float:
    if character in " .,:;'!|iljtfrI-()":
        return 0.36
    if character in "mwMW@%…" or unicodedata.east_asian_width(character) in "WF":
        return 1
    return 0.72 if character.isupper() else 0.62


class LabelPlacer:
    """Places each label where no earlier one lies, or leaves it off."""

    def __init__(self, frame: Frame) -> None:
        self.placed: list[Caption] = []
        self._frame = frame
        self._taken: set[tuple[int, int]] = set()

    def reserve(self, spot: Spot, radius: float) -> None:
        x, y = (round(each / _CELL) for each in spot)
        reach = range(-round(radius / _CELL), round(radius / _CELL) + 1)
        self._taken.update((x + across, y + down) for across in reach for down in reach)

    def place(self, text: str, style: str, spot: Spot, angle: float = 0) -> bool:
        """Centers the text on the spot, if there is room."""
        x, y = spot
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        half = math.ceil(width_of(text, style) / 2)
        ends = [(x + a * cos, y + a * sin + b) for a in (-half - 2, half + 2) for b in (-7, 7)]
        if not all(map(self._frame.holds, ends)):
            return False
        cells = set()
        for along in (*range(-half, half, _CELL), half):
            for across in (-5, -2, 2, 5):
                cell = (
                    round((x + along * cos - across * sin) / _CELL),
                    round((y + along * sin + across * cos) / _CELL),
                )
                if cell in self._taken:
                    return False
                cells.add(cell)
        self._taken |= cells
        self.placed.append(Caption(x, y, text, "middle", angle, style=style))
        return True

    def place_beside(self, text: str, style: str, spot: Spot, gap: float) -> bool:
        x, y = spot
        aside = gap + width_of(text, style) / 2
        # Anchored at the near end, it stays close however small it is set.
        if self.place(text, style, (x + aside, y)):
            self.placed[-1] = replace(self.placed[-1], x=x + gap - 3, anchor="start")
        elif self.place(text, style, (x - aside, y)):
            self.placed[-1] = replace(self.placed[-1], x=x - gap + 3, anchor="end")
        else:
            return any(self.place(text, style, (x, y + side * (gap + 3))) for side in (-1, 1))
        return True
