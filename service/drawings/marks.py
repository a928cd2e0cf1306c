"""Points of interest on a map. Each style has a symbol of its own, as well as a color."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from service.drawings.frames import Frame
from service.drawings.shapes import Circle, Path, Rect, Shape, Spot

OUTFALLS = ("outfall", "unsure_outfall")
#: These are no reports, so they are never counted in with any.
_FIXTURES = (*OUTFALLS, "facility")
#: The gravest comes first, and stands for any that are merged with it.
MARK_STYLES = ("focus", "hazardous", "unknown", "nonhazardous", "other", *_FIXTURES)
RADIUS = 7
_APART = 2 * RADIUS
#: Beyond this many pins, they are spread out to leave room for their counts.
_CROWD, _APART_IN_A_CROWD = 40, 36
_MOST_NAMED = 5
_LONGEST_NAME = 120


@dataclass(frozen=True)
class Mark:
    latitude: float
    longitude: float
    style: str = "other"
    label: str = ""
    href: str | None = None

    def __post_init__(self) -> None:
        if self.style not in MARK_STYLES:
            raise ValueError(f"A mark's style is one of {MARK_STYLES}, not {self.style!r}.")
        if not (abs(self.latitude) <= 90 and abs(self.longitude) <= 180):
            raise ValueError(f"{self.latitude}, {self.longitude} is not a latitude and longitude.")


@dataclass
class MapPin:
    """One symbol, for all the marks that would lie beneath it."""

    spot: Spot
    marks: list[Mark] = field(default_factory=list)

    @property
    def style(self) -> str:
        return self.marks[0].style

    def shapes(self) -> Iterator[Shape]:
        yield from symbol(self.style, *self.spot)
        names = [mark.label[:_LONGEST_NAME] for mark in self.marks[:_MOST_NAMED] if mark.label]
        title = "; ".join(names)
        if names and (more := len(self.marks) - len(names)):
            title += f" (+{more:,})"
        href = next((mark.href for mark in self.marks if mark.href), None)
        if title or href:
            yield Circle(*self.spot, RADIUS + 3, style="target", href=href, title=title)


def pins_of(marks: Iterable[Mark], frame: Frame) -> list[MapPin]:
    """Those within the frame, gravest first."""
    ranked = sorted(marks, key=lambda mark: MARK_STYLES.index(mark.style))
    spotted = [(frame.spot(mark.latitude, mark.longitude), mark) for mark in ranked]
    alone = [MapPin(spot, [mark]) for spot, mark in spotted if frame.holds(spot)]
    pins = _merged([pin for pin in alone if pin.style not in _FIXTURES], _APART)
    pins = _merged(pins, _APART_IN_A_CROWD) if len(pins) > _CROWD else pins
    return pins + [pin for pin in alone if pin.style in _FIXTURES]


def symbol(style: str, x: float, y: float) -> Iterator[Shape]:
    if style == "focus":
        yield Circle(x, y, RADIUS + 0.5, style=style)
        yield Circle(x, y, 4.6, style="paper")
        yield Circle(x, y, 3.2, style=style)
    elif style == "hazardous":
        yield Path((((x, y - 7.5), (x + 7.5, y + 6), (x - 7.5, y + 6)),), True, style=style)
    elif style == "unknown":
        corners = (x, y - 6.5), (x + 6.5, y), (x, y + 6.5), (x - 6.5, y)
        yield Path((corners,), True, style=style)
    elif style in OUTFALLS:
        corners = (x, y - 8), (x + 8, y), (x, y + 8), (x - 8, y)
        yield Path((corners,), True, style=style)
    elif style in ("nonhazardous", "facility"):
        yield Rect(x - 5, y - 5, 10, 10, style=style)
    else:
        yield Circle(x, y, 4.5, style=style)


def _merged(pins: list[MapPin], apart: float) -> list[MapPin]:
    kept: list[MapPin] = []
    near: dict[tuple[int, int], list[MapPin]] = defaultdict(list)
    for pin in pins:
        column, row = int(pin.spot[0] // apart), int(pin.spot[1] // apart)
        for other in near[column, row]:
            if math.dist(pin.spot, other.spot) < apart:
                other.marks += pin.marks
                break
        else:
            kept.append(pin)
            for across in (-1, 0, 1):
                for down in (-1, 0, 1):
                    near[column + across, row + down].append(pin)
    return kept
