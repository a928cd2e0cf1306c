"""What a person is told of a file that was read."""

from collections.abc import Iterable
from dataclasses import dataclass

import shapely
from shapely.geometry.base import BaseGeometry

from service import limits
from service.places.map_files.features import told
from service.places.map_files.placing import Placed

_SKETCHED_SHAPES = 6_000
_SKETCHED_POINTS = 40_000
#: About as many dots as the sketch is wide.
_FINENESS = 700


@dataclass(frozen=True)
class FileReport:
    #: The coordinate system that it was read in.
    system: str
    warnings: list[str]
    mended: list[str]
    left_out: list[str]
    #: Each use, with the field that was taken for it.
    taken: list[tuple[str, str]]
    #: Its shapes or an even sample of them, thinned to what a small map can show.
    sketch: BaseGeometry
    is_sample: bool


def report_of(read: Placed, warnings: list[str], taken: Iterable[tuple[str, str]]) -> FileReport:
    shapes = [each.geometry for each in read.features]
    west, south, east, north = shapely.total_bounds(shapes)
    tolerance = max(east - west, north - south) / _FINENESS
    thinned = shapely.simplify(shapes[:: 1 + len(shapes) // _SKETCHED_SHAPES], tolerance)
    thinned = thinned[:: 1 + int(shapely.get_num_coordinates(thinned).sum()) // _SKETCHED_POINTS]
    thinned = thinned[shapely.get_num_coordinates(thinned) <= _SKETCHED_POINTS]
    return FileReport(
        " and ".join(read.systems),
        warnings,
        told(read.mended, limits.MAP_FAULTS_LISTED),
        told(read.left_out, limits.MAP_FAULTS_LISTED),
        list(dict.fromkeys(taken)),
        shapely.GeometryCollection(list(thinned)),
        is_sample=len(thinned) < len(shapes),
    )
