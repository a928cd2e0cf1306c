"""Parcels, wetlands and drains on a map, clipped to its frame and thinned to what can be seen."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from service.drawings.frames import Frame
from service.drawings.label_placement import LabelPlacer, shortened, width_of
from service.drawings.shapes import WIDTH, Circle, Path, Rect, Shape, Spot

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

#: In the order of painting.
AREA_STYLES = (
    *("buffer", "resource", "parcel", "abutter", "subject", "drain", "radius"),
    *("isolation", "pipe", "upstream", "unsure_flow", "flow", "basin"),
)
#: Lines that are drawn with arrows, from their first point to their last.
FLOWS = ("flow", "unsure_flow")
_ARROWS_APART = 60
#: Pipes by the thousand, which are painted as one shape.
_NETWORKS = ("pipe", "upstream")
#: A clipped edge lies out of sight, or it would pass for a boundary.
_OVERHANG = 4
_MOST_CORNERS = 20_000
_TOLERANCES = (0.2, 0.6, 1.5)
#: More parcel lines than this would be a gray smear.
MOST_PARCELS = 2_000
_MOST_TITLES = 200
_POINT_RADIUS = 3


@dataclass(frozen=True)
class Area:
    #: Polygons, lines or points, in longitude and latitude.
    geometry: "BaseGeometry"
    style: str
    label: str = ""

    def __post_init__(self) -> None:
        if self.style not in AREA_STYLES:
            raise ValueError(f"An area's style is one of {AREA_STYLES}, not {self.style!r}.")


def in_frame(areas: Sequence[Area], frame: Frame) -> list[Area]:
    """What can be seen of each, in the drawing's own units and in the order of painting."""
    if not areas:
        return []
    import shapely

    ordered = sorted(areas, key=lambda area: AREA_STYLES.index(area.style))
    placed = shapely.transform([area.geometry for area in ordered], frame.spots)
    broken = ~shapely.is_valid(placed)
    placed[broken] = shapely.make_valid(placed[broken])
    edge = shapely.box(-_OVERHANG, -_OVERHANG, WIDTH + _OVERHANG, frame.height + _OVERHANG)
    # Clipping may turn a line around.
    is_flow = [area.style in FLOWS for area in ordered]
    crossing = ~(shapely.contains(edge, placed) | is_flow)
    placed[crossing] = shapely.intersection(placed[crossing], edge)
    for tolerance in _TOLERANCES:
        thinned = shapely.simplify(placed, tolerance)
        if shapely.get_num_coordinates(thinned).sum() <= _MOST_CORNERS:
            break
    seen = shapely.intersects(shapely.box(0, 0, WIDTH, frame.height), placed)
    return [
        Area(geometry, area.style, area.label)
        for area, geometry, is_seen in zip(ordered, thinned, seen, strict=True)
        if is_seen
    ]


def area_shapes(areas: Sequence[Area]) -> Iterator[Shape]:
    is_titled = len(areas) <= _MOST_TITLES
    dotted = set()
    for area in areas:
        style, title = area.style, area.label if is_titled else ""
        if style in _NETWORKS:
            yield Path(_all_lines(area.geometry), style=style)
            continue
        for piece in _pieces(area.geometry):
            if piece.geom_type == "Polygon":
                rings = tuple(_spots(ring)[:-1] for ring in (piece.exterior, *piece.interiors))
                yield Path(rings, closed=True, style=style, title=title)
            elif piece.geom_type != "Point":
                yield Path((_spots(piece),), style=style, title=title)
                yield from _arrows(piece) if style in FLOWS else ()
            elif (cell := (style, piece.x // 6, piece.y // 6)) not in dotted:
                dotted.add(cell)
                yield Circle(piece.x, piece.y, _POINT_RADIUS, style=style, title=title)


def _all_lines(geometry: Any) -> tuple[tuple[Spot, ...], ...]:
    import shapely

    spots, owners = shapely.get_coordinates(shapely.get_parts(geometry), return_index=True)
    lines: dict[int, list[Spot]] = {}
    for owner, (x, y) in zip(owners.tolist(), spots.tolist(), strict=True):
        lines.setdefault(owner, []).append((x, y))
    return tuple(map(tuple, lines.values()))


def _arrows(line: Any) -> Iterator[Shape]:
    count = round(line.length / _ARROWS_APART)
    for number in range(count):
        along = (number + 0.5) * line.length / count
        tail, tip = (complex(*line.interpolate(along + step).coords[0]) for step in (-5, 7))
        corners = tip, tail + (tip - tail) * 0.55j, tail - (tip - tail) * 0.55j
        yield Path((tuple((each.real, each.imag) for each in corners),), True, style="arrow")


def keep_clear(areas: Sequence[Area], labels: LabelPlacer) -> bool:
    """No lettering may hide a spill's path or a basin. Returns whether there is any."""
    kept = [area for area in areas if area.style in (*FLOWS, "basin")]
    for piece in (piece for area in kept for piece in _pieces(area.geometry)):
        for spot in _spots(piece.segmentize(_POINT_RADIUS)):
            labels.reserve(spot, _POINT_RADIUS)
    return bool(kept)


def name_areas(areas: Sequence[Area], labels: LabelPlacer) -> None:
    """A parcel's label is drawn only within its width, lest it be taken for a neighbor's."""
    for area in [area for area in reversed(areas) if area.label][:_MOST_TITLES]:
        text = shortened(area.label, "name", WIDTH / 2)
        inside = area.geometry.representative_point()
        west, _, east, _ = area.geometry.bounds
        if not area.geometry.area:
            labels.place_beside(text, "name", (inside.x, inside.y), _POINT_RADIUS + 7)
        elif area.style != "radius" and width_of(text, "name") <= (east - west) * 1.2:
            labels.place(text, "name", (inside.x, inside.y))


def swatch(style: str, areas: Iterable[Area]) -> tuple[Shape, ...]:
    its = (area for area in areas if area.style == style and style not in _NETWORKS)
    kinds = {piece.geom_type for area in its for piece in _pieces(area.geometry)} or {"LineString"}
    if "Polygon" in kinds:
        return (Rect(2, 2, 16, 12, style=style),)
    line = [Path((((0, 8), (20, 8)),), style=style)] if kinds - {"Point"} else []
    return (*line, *([Circle(10, 8, _POINT_RADIUS, style=style)] if "Point" in kinds else []))


def _pieces(geometry: Any) -> Iterator[Any]:
    if hasattr(geometry, "geoms"):
        for part in geometry.geoms:
            yield from _pieces(part)
    elif not geometry.is_empty:
        yield geometry


def _spots(line: Any) -> tuple[Spot, ...]:
    return tuple((x, y) for x, y, *_ in line.coords)
