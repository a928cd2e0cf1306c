"""A drawing, and the shapes of which it is made. The origin is at the top left."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from service.drawings.styles import STYLES, Paint

#: At this width the lettering of a map or chart can still be read on a phone.
WIDTH = 400
SWATCH_WIDTH, SWATCH_HEIGHT = 20, 16

Spot = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class _Shape:
    style: str
    href: str | None = None
    #: What a screen reader says, and a pointer shows. A link needs one.
    title: str = ""

    @property
    def paint(self) -> Paint:
        return STYLES[self.style]


@dataclass(frozen=True)
class Rect(_Shape):
    kind: ClassVar = "rect"
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Circle(_Shape):
    kind: ClassVar = "circle"
    x: float
    y: float
    radius: float


@dataclass(frozen=True)
class Path(_Shape):
    """Lines, or if closed a polygon, in which a part inside another is a hole."""

    kind: ClassVar = "path"
    parts: tuple[tuple[Spot, ...], ...]
    closed: bool = False

    @property
    def y(self) -> float:
        return min((y for part in self.parts for _, y in part), default=0)

    @property
    def outline(self) -> str:
        """As SVG's path data."""
        end = "Z" if self.closed else ""
        return "".join(f"M{' '.join(map(_pair, part))}{end}" for part in self.parts)


@dataclass(frozen=True)
class Dots(_Shape):
    """Many points at little cost, each as wide as the style's line."""

    kind: ClassVar = "dots"
    spots: tuple[Spot, ...]

    @property
    def y(self) -> float:
        return min((y for _, y in self.spots), default=0)

    @property
    def outline(self) -> str:
        return "".join(f"M{x:.0f} {y:.0f}h.1" for x, y in self.spots)


@dataclass(frozen=True)
class Caption(_Shape):
    """One line, centered on `y`, so that a painter may set it smaller and leave it in place."""

    kind: ClassVar = "text"
    x: float
    y: float
    text: str
    anchor: Literal["start", "middle", "end"] = "start"
    #: In degrees, clockwise.
    angle: float = 0


Shape = Rect | Circle | Path | Dots | Caption


@dataclass(frozen=True)
class LegendKey:
    """A line of a legend. Without a label, the glossary's [legend] words its `name`."""

    name: str
    swatch: tuple[Shape, ...] = ()
    label: str = ""
    count: int = 0


@dataclass(frozen=True)
class Drawing:
    width: float
    height: float
    shapes: tuple[Shape, ...]
    description: str
    legend: tuple[LegendKey, ...] = ()

    @property
    def has_named_shapes(self) -> bool:
        return any(shape.href or shape.title for shape in self.shapes)


def _pair(spot: Spot) -> str:
    return f"{round(spot[0], 1):g} {round(spot[1], 1):g}"
