"""From a layer's rows to sound shapes in longitude and latitude. The rest is mended or left out."""

import math
import re
from dataclasses import dataclass, field
from statistics import median_low
from typing import Any

import pyproj
import shapely
from shapely.geometry.base import BaseGeometry

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.places.map_files.contents import DEGREES, Rows
from service.places.map_files.features import Fault, Feature, refusal_of
from service.places.map_files.sealed import sealed
from service.places.shapes.projection import plane_of
from service.places.shapes.spatial_index import Box
from service.toolkit.spreadsheets.import_plans import quoted
from workflows.town.profile import Town

_REASON = re.compile(r"(.*?)(?:\[(\S+) (\S+).*\])?")
#: A shape that is farther than this both from the town's region and from its fellows is a stray.
_STRAY_DEGREES = 2
_EARTH = (-180, -90, 180, 90)
_NOTHING = shapely.Point()


@dataclass
class Placed:
    features: list[Feature] = field(default_factory=list)
    #: Of features that are among the first.
    mended: list[Fault] = field(default_factory=list)
    #: One that has shrunk to nothing has a point for its geometry. The others' is empty.
    left_out: list[Fault] = field(default_factory=list)
    #: The names of the coordinate systems that it was read in.
    systems: list[str] = field(default_factory=list)
    is_far: bool = False


def place(
    into: Placed, town: Town, member: str, rows: Rows, crs: str | None, *, may_be_far: bool
) -> None:
    """`crs` overrules the file."""
    if not (stated := crs or rows.system):
        raise Refusal("maps.no_prj", field="crs", name=quoted(member))
    system, to_degrees = _system(stated)
    with sealed():
        drawn = shapely.from_wkb(rows.shapes, on_invalid="fix")
        unclosed = shapely.is_missing(shapely.from_wkb(rows.shapes, on_invalid="ignore"))
        placed = shapely.transform(drawn, to_degrees.transform, interleaved=False)
    features = [Feature(n, fields, _NOTHING, member) for n, fields in enumerate(rows.fields, 1)]
    boxes: list[Box] = shapely.bounds(placed).tolist()
    region = home = plane_of(town).region
    if middle := _middle(boxes):
        x, y = middle
        home = (x - _STRAY_DEGREES, y - _STRAY_DEGREES, x + _STRAY_DEGREES, y + _STRAY_DEGREES)
    if not (middle and _holds(region, middle * 2)):
        faults = [
            Fault(feature, _misplaced(town, shape, system, region))
            for feature, shape in zip(features[:11], drawn, strict=False)
            if shape and math.isfinite(sum(shape.bounds))
        ]
        if middle and may_be_far and _is_plausible(system, middle, region):
            into.is_far = True
        elif faults or middle:
            raise refusal_of(faults[:3], "crs")
    sizes, are_valid = shapely.get_num_coordinates(placed), shapely.is_valid(placed)
    for at, (feature, shape, box) in enumerate(zip(features, placed, boxes, strict=True)):
        if not sizes[at]:
            cause = say("maps.no_geometry")
        elif sizes[at] > limits.MAP_SHAPE_POINTS:
            raise refusal_of([Fault(feature, say("maps.too_many_points"))])
        elif not (are_valid[at] or _is_finite(drawn[at])):
            cause = say("maps.not_a_number")
        elif not (_holds(region, box) or (_holds(home, box) and _holds(_EARTH, box))):
            cause = _misplaced(town, drawn[at], system, region)
        elif not (sound := shape if are_valid[at] else _mended(shape)).is_empty:
            feature.geometry = sound
            into.features.append(feature)
            if unclosed[at]:
                into.mended.append(Fault(feature, say("maps.open_ring")))
            elif not are_valid[at] and (broken := _what_is_broken(drawn[at])):
                into.mended.append(Fault(feature, broken))
            continue
        else:
            feature.geometry = shapely.MultiPoint(shapely.get_coordinates(shape)).convex_hull
            cause = say("maps.no_area" if shapely.get_dimensions(shape) == 2 else "maps.no_length")
        into.left_out.append(Fault(feature, cause))
    if system.name not in into.systems:
        into.systems.append(system.name)


def _system(stated: str) -> tuple[pyproj.CRS, Any]:
    try:
        with sealed():
            try:
                system = pyproj.CRS(stated)
            except pyproj.exceptions.CRSError:
                # ArcGIS calls its own numbers for State Plane in feet EPSG's.
                system = pyproj.CRS(re.sub(r".*EPSG:+(?=10\d{4}$)", "ESRI:", stated))
            if system.is_projected or system.is_geographic:
                return system, pyproj.Transformer.from_crs(system, DEGREES, always_xy=True)
    except (pyproj.exceptions.ProjError, ValueError):
        pass
    raise Refusal("maps.unknown_system", field="crs", name=quoted(stated))


def _middle(boxes: list[Box]) -> tuple[float, float] | None:
    if not (corners := [box[:2] for box in boxes if _holds(_EARTH, box)]):
        return None
    return median_low(x for x, _ in corners), median_low(y for _, y in corners)


def _is_plausible(system: pyproj.CRS, middle: tuple[float, float], region: Box) -> bool:
    """Whether the map is truly of somewhere else. With the wrong unit or axes it only seems so."""
    if system.is_geographic:
        return middle[1] > -60 and not _holds(region, middle[::-1] * 2)
    with sealed():
        # A .prj does not say where its system is meant for.
        code = system.to_authority()
        area = (pyproj.CRS.from_authority(*code) if code else system).area_of_use
    if not area or area.west > area.east:
        return True
    return _holds((area.west - 1, area.south - 1, area.east + 1, area.north + 1), middle * 2)


def _is_finite(shape: BaseGeometry) -> bool:
    return all(map(math.isfinite, shapely.get_coordinates(shape).flat))


def _mended(shape: BaseGeometry) -> BaseGeometry:
    return shapely.make_valid(shape, method="structure", keep_collapsed=False)


def _what_is_broken(drawn: BaseGeometry) -> str:
    """Blank for edges that just touched until they were projected."""
    parts = _REASON.fullmatch(shapely.is_valid_reason(drawn))
    assert parts
    reason, x, y = parts.groups()
    # A ring that touches itself at a point is how ArcGIS draws a hole at a parcel's edge.
    if drawn.is_valid or reason == "Ring Self-intersection":
        return ""
    where = f"{float(x):.10g}, {float(y):.10g}" if x else ""
    return say("maps.broken", reason=reason.lower(), where=where)


def _holds(region: Box, box: tuple[float, ...]) -> bool:
    west, south, east, north = box
    return region[0] <= west <= east <= region[2] and region[1] <= south <= north <= region[3]


def _misplaced(town: Town, drawn: BaseGeometry, system: pyproj.CRS, region: Box) -> str:
    west, south, east, north = drawn.bounds
    if not system.is_geographic:
        fault = "far_in_system"
    elif not _holds((-180, -180, 180, 180), drawn.bounds):
        fault = "not_degrees"
    else:
        is_swapped = _holds(region, (south, west, north, east)) or south < -60
        fault = "swapped" if is_swapped else "far"
    corners = f"{west:.10g}, {south:.10g}", f"{east:.10g}, {north:.10g}"
    return say(f"maps.{fault}", corners=corners, town=town, system=system.name)
