"""A map's background. There are no street lines, so the addresses trace the streets."""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Protocol

from service.drawings.frames import Frame
from service.drawings.label_placement import LabelPlacer, shortened, width_of
from service.drawings.shapes import WIDTH, Dots, Spot

_MOST_DOTS = 3_000
_MOST_STREETS, _MOST_STREETS_FROM_AFAR = 12, 7
_MOST_NUMBERS = 45
#: At more feet than this to a unit, a number could belong to any of several dots.
_CLOSE_FEET = 5
_TRIES = 7
#: From afar a name would hide its street, so it runs alongside.
_ALONGSIDE = (-13, 13, -20, 20)


class StreetPoint(Protocol):
    @property
    def number(self) -> str: ...
    @property
    def street(self) -> str: ...
    @property
    def latitude(self) -> float: ...
    @property
    def longitude(self) -> float: ...


class Streets:
    def __init__(self, points: Iterable[StreetPoint], frame: Frame) -> None:
        west, south, east, north = frame.bounds
        self._houses = [
            (frame.spot(point.latitude, point.longitude), point)
            for point in points
            if south <= point.latitude <= north and west <= point.longitude <= east
        ]
        self._is_close = frame.feet_per_unit <= _CLOSE_FEET
        self._middle = WIDTH / 2, frame.height / 2

    def dots(self) -> list[Dots]:
        spots = [spot for spot, _ in self._houses]
        cell = 1.0
        while len(spots := _thinned(spots, cell)) > _MOST_DOTS:
            cell *= 1.5
        return [Dots(tuple(spots), style="house" if self._is_close else "address")] if spots else []

    def name(self, labels: LabelPlacer, *, with_numbers: bool, may_step_aside: bool) -> None:
        """Close up, the nearest come first. From afar, the streets with most addresses do."""
        houses = self._houses
        if self._is_close:
            houses = sorted(houses, key=lambda house: math.dist(house[0], self._middle))
        streets: dict[str, list[complex]] = defaultdict(list)
        for spot, point in houses:
            streets[point.street].append(complex(*spot))
        names = list(streets) if self._is_close else sorted(streets, key=lambda n: -len(streets[n]))
        wanted = _MOST_STREETS if self._is_close else _MOST_STREETS_FROM_AFAR
        close_up = (0, *_ALONGSIDE) if may_step_aside else (0,)
        offsets = close_up if self._is_close else _ALONGSIDE
        for name in names[: 2 * wanted]:
            if wanted and name and _name_street(name, streets[name], offsets, labels):
                wanted -= 1
        if self._is_close and with_numbers:
            numbered = {(point.number, point.street): spot for spot, point in houses}
            for (number, _), (x, y) in list(numbered.items())[:_MOST_NUMBERS]:
                text = shortened(number, "number", 44)
                if text and not labels.place(text, "number", (x, y - 8)):
                    labels.place(text, "number", (x, y + 8))


def _thinned(spots: Iterable[Spot], cell: float) -> list[Spot]:
    return list({(x // cell, y // cell): (x, y) for x, y in spots}.values())


def _name_street(
    name: str, houses: Sequence[complex], offsets: Sequence[int], labels: LabelPlacer
) -> bool:
    """Along the line that best fits a stretch of its houses, which runs between its two sides."""
    text = shortened(name, "street", WIDTH / 3)
    reach = max(width_of(text, "street") * 0.7, 45) if 0 in offsets else 25
    middle = sum(houses) / len(houses)
    outward = sorted(houses, key=lambda house: abs(house - middle))
    for anchor in outward[:: math.ceil(len(outward) / _TRIES)]:
        stretch = [house for house in houses if abs(house - anchor) <= reach]
        center = sum(stretch) / len(stretch)
        # Squaring doubles each bearing, so that opposite directions agree.
        trend = sum((house - center) ** 2 for house in stretch)
        angle = math.degrees(cmath.phase(trend)) / 2 if len(stretch) > 2 else 0
        for offset in offsets:
            at = center + cmath.rect(offset, math.radians(angle + 90))
            if labels.place(text, "street", (at.real, at.imag), round(angle)):
                return True
    return False
