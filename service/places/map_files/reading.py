"""From a file's bytes to sound geometries in longitude and latitude, or a refusal."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar

import pyproj
import shapely
from shapely.geometry.base import BaseGeometry

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.places.map_files import shapefiles
from service.places.map_files.archives import Archive
from service.places.map_files.features import NAME_FIELDS, Collection, Feature, refuse_any
from service.places.map_files.geojson import read_geojson
from service.places.shapes.projection import plane_of
from service.places.shapes.spatial_index import Box
from service.toolkit.limited_process import LimitedProcess, TooCostly
from service.toolkit.spreadsheets.import_plans import quoted
from workflows.town.profile import Town

P = ParamSpec("P")
T = TypeVar("T")

_READER = LimitedProcess(
    lambda: (limits.MAP_MEMORY_BYTES, limits.MAP_SECONDS, 2 * limits.MAP_SECONDS)
)
_DEGREES = "EPSG:4326"
_SHAPEFILE_MARK = b"\x00\x00\x27\x0a"
_REASON = re.compile(r"(.*?)(?:\[(\S+) (\S+).*\])?")


@dataclass(frozen=True)
class Map:
    collection: Collection
    shapes: list[tuple[Feature, BaseGeometry]]
    #: The name of the coordinate system that it was read in.
    system: str


def under_a_cap(work: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
    """`work` calls `read_map`, and does all else whose cost the file decides."""
    try:
        return _READER.run(work, *arguments, **options)
    except TooCostly:
        raise Refusal("maps.too_costly") from None


def read_map(
    town: Town,
    content: bytes,
    *,
    crs: str | None = None,
    member: str | None = None,
    parcel_fields: frozenset[str] = frozenset(),
) -> Map:
    """`crs` overrules the file. `member` chooses among an archive's shapefiles."""
    region = plane_of(town).region
    collection = _collection(content, member, parcel_fields)
    if not (features := collection.features):
        raise Refusal("maps.no_features")
    stated = crs or collection.system
    if collection.member and not stated:
        raise Refusal("maps.no_prj", name=quoted(collection.member))
    system, to_degrees = _system(stated or _DEGREES)
    faults, shapes = [], []
    for feature in features:
        try:
            drawn = _sound(feature)
            placed = shapely.transform(drawn, to_degrees.transform, interleaved=False)
            if not _holds(region, placed.bounds):
                raise Refusal.worded(_misplaced(town, drawn, system, region))
        except Refusal as refusal:
            faults.append(feature.blamed(str(refusal)))
            continue
        # Edges that just touched can cross by a hair once they are projected.
        shapes.append((feature, placed if placed.is_valid else _mended(placed)))
        feature.geometry = None
    refuse_any(faults)
    return Map(collection, shapes, system.name)


def _collection(content: bytes, member: str | None, parcel_fields: frozenset[str]) -> Collection:
    if len(content) > limits.MAP_BYTES:
        raise Refusal("maps.too_many_bytes")
    if not content or content.isspace():
        raise Refusal("maps.empty")
    if content.startswith(_SHAPEFILE_MARK):
        raise Refusal("maps.one_part")
    wanted = parcel_fields or frozenset(NAME_FIELDS)
    if not content.startswith(b"PK"):
        return read_geojson(content, wanted)
    archive = Archive(content)
    if not archive.ending(".shp") and len(found := archive.ending(".geojson", ".json")) == 1:
        return read_geojson(archive.read(found[0]), wanted)
    read = shapefiles.read_parcels if parcel_fields else shapefiles.read_layer
    return read(archive, member, wanted)


def _system(stated: str) -> tuple[pyproj.CRS, Any]:
    unknown = Refusal("maps.unknown_system", name=quoted(stated))
    try:
        try:
            system = pyproj.CRS(stated)
        except pyproj.exceptions.CRSError:
            # ArcGIS calls its own numbers for State Plane in feet EPSG's.
            system = pyproj.CRS(re.sub(r".*EPSG:+(?=10\d{4}$)", "ESRI:", stated))
        if not (system.is_projected or system.is_geographic):
            raise unknown
        return system, pyproj.Transformer.from_crs(system, _DEGREES, always_xy=True)
    except (pyproj.exceptions.ProjError, ValueError) as error:
        raise unknown from error


def _sound(feature: Feature) -> BaseGeometry:
    if feature.geometry is None or feature.geometry.is_empty:
        raise Refusal.worded(feature.fault or say("maps.no_geometry"))
    if shapely.get_num_coordinates(feature.geometry) > limits.MAP_SHAPE_POINTS:
        raise Refusal("maps.too_many_points")
    geometry = shapely.force_2d(feature.geometry)
    if geometry.is_valid:
        return geometry
    parts = _REASON.fullmatch(shapely.is_valid_reason(geometry))
    assert parts
    reason, x, y = parts.groups()
    # A ring that touches itself at a point is how ArcGIS draws a hole at a parcel's edge.
    if reason == "Ring Self-intersection":
        mended = _mended(geometry)
        if mended.area and math.isclose(mended.area, geometry.area, rel_tol=1e-6):
            return mended
    where = f"{float(x):.10g}, {float(y):.10g}" if x else ""
    raise Refusal("maps.broken", reason=reason.lower(), where=where)


def _mended(geometry: BaseGeometry) -> BaseGeometry:
    return shapely.make_valid(geometry, method="structure", keep_collapsed=False)


def _holds(region: Box, box: Box) -> bool:
    west, south, east, north = box
    return region[0] <= west <= east <= region[2] and region[1] <= south <= north <= region[3]


def _misplaced(town: Town, drawn: BaseGeometry, system: pyproj.CRS, region: Box) -> str:
    west, south, east, north = drawn.bounds
    if not system.is_geographic:
        fault = "far_in_system"
    elif not _holds((-180, -180, 180, 180), drawn.bounds):
        fault = "not_degrees"
    else:
        fault = "swapped" if _holds(region, (south, west, north, east)) else "far"
    corners = f"{west:.10g}, {south:.10g}", f"{east:.10g}, {north:.10g}"
    return say(f"maps.{fault}", corners=corners, town=town, system=system.name)
