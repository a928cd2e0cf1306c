"""The town's projected system, in feet. Importing this loads shapely and pyproj."""

import math
from functools import cache
from typing import Any

import pyproj
import shapely
from shapely.geometry.base import BaseGeometry

from service.core.errors import Refusal
from service.places.shapes.spatial_index import Box
from service.toolkit.spreadsheets.import_plans import quoted
from workflows.town.profile import Town

_METERS_IN_A_FOOT = 0.3048
#: Less than anywhere on earth, so that a box made with it is never too small.
_FEET_IN_A_DEGREE = 360_000
#: A system's stated area hugs the coast and the state line; neighbors and layers do not.
_MARGIN_DEGREES = 1


class Plane:
    def __init__(self, system: pyproj.CRS) -> None:
        self._projection = pyproj.Transformer.from_crs(system.geodetic_crs, system, always_xy=True)
        self._feet_in_a_unit = system.axis_info[0].unit_conversion_factor / _METERS_IN_A_FOOT
        area = system.area_of_use
        west, south, east, north = area.bounds if area else (-179, -60, 179, 89)
        margin = _MARGIN_DEGREES
        #: Where its distances can be trusted.
        self.region: Box = (west - margin, south - margin, east + margin, north + margin)

    def to_feet(self, geometry: BaseGeometry) -> BaseGeometry:
        return self.all_to_feet([geometry])[0]

    def all_to_feet(self, geometries: list[BaseGeometry]) -> list[BaseGeometry]:
        return list(shapely.transform(geometries, self._forward))

    def to_degrees(self, geometry: BaseGeometry) -> BaseGeometry:
        return shapely.transform(geometry, self._backward)

    def _forward(self, points: Any) -> Any:
        units = points.copy()
        units[:, 0], units[:, 1] = self._projection.transform(*points.T)
        return units * self._feet_in_a_unit

    def _backward(self, feet: Any) -> Any:
        points = feet / self._feet_in_a_unit
        x, y = points.T
        points[:, 0], points[:, 1] = self._projection.transform(x, y, direction="INVERSE")
        return points


def plane_of(town: Town) -> Plane:
    if not town.state_plane:
        raise Refusal("maps.no_state_plane")
    return _plane(town.state_plane)


def box_around(geometry: BaseGeometry, feet: float) -> Box:
    """Holds everything within the distance, and a little more."""
    west, south, east, north = geometry.bounds
    tall = (feet + 1) / _FEET_IN_A_DEGREE
    wide = tall / math.cos(math.radians(min(89, max(abs(south), abs(north)) + tall)))
    return west - wide, south - tall, east + wide, north + tall


@cache
def _plane(name: str) -> Plane:
    refusal = Refusal("maps.bad_state_plane", name=quoted(name))
    try:
        system = pyproj.CRS(name)
    except pyproj.exceptions.CRSError as error:
        raise refusal from error
    if not system.is_projected:
        raise refusal
    return Plane(system)
