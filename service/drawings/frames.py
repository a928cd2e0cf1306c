"""The ground that a map covers, with its scale bar and north arrow."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from service.drawings.shapes import WIDTH, Caption, Path, Rect, Shape, Spot
from workflows.common.places import on_plane

#: West, south, east and north, in degrees.
Bounds = tuple[float, float, float, float]

FOOT = 26
_FEET_PER_DEGREE = on_plane(1, 0, 0).imag / 0.3048
_CLOSE_UP_HEIGHT = 340
_LOWEST, _TALLEST = 240, 440
_MARGIN = 18
_LEAST_FEET_ACROSS = 400


@dataclass(frozen=True)
class Frame:
    """A flat map, true enough across one town. North is up."""

    west: float
    north: float
    per_longitude: float
    per_latitude: float
    height: float

    @classmethod
    def around(cls, latitude: float, longitude: float, radius_feet: float) -> "Frame":
        if not radius_feet > 0:
            raise ValueError(f"A map's radius must be above zero, not {radius_feet}.")
        feet = 2 * radius_feet / _CLOSE_UP_HEIGHT
        return cls._centered(latitude, longitude, feet, _CLOSE_UP_HEIGHT)

    @classmethod
    def fitting(cls, bounds: Bounds) -> "Frame":
        west, south, east, north = bounds
        latitude = (south + north) / 2
        across = (east - west) * _FEET_PER_DEGREE * math.cos(math.radians(latitude))
        down = (north - south) * _FEET_PER_DEGREE
        feet = max(
            max(across, _LEAST_FEET_ACROSS) / (WIDTH - 2 * _MARGIN), down / (_TALLEST - 2 * _MARGIN)
        )
        height = max(round(down / feet) + 2 * _MARGIN, _LOWEST)
        return cls._centered(latitude, (west + east) / 2, feet, height)

    @classmethod
    def _centered(cls, latitude: float, longitude: float, feet: float, height: float) -> "Frame":
        per_latitude = _FEET_PER_DEGREE / feet
        per_longitude = per_latitude * math.cos(math.radians(latitude))
        west, north = longitude - WIDTH / 2 / per_longitude, latitude + height / 2 / per_latitude
        return cls(west, north, per_longitude, per_latitude, height)

    @property
    def feet_per_unit(self) -> float:
        return _FEET_PER_DEGREE / self.per_latitude

    @property
    def bounds(self) -> Bounds:
        south = self.north - self.height / self.per_latitude
        return self.west, south, self.west + WIDTH / self.per_longitude, self.north

    def spot(self, latitude: float, longitude: float) -> Spot:
        x = (longitude - self.west) * self.per_longitude
        return x, (self.north - latitude) * self.per_latitude

    def spots(self, degrees: Any) -> Any:
        """For shapely's arrays of longitude and latitude."""
        return (degrees - (self.west, self.north)) * (self.per_longitude, -self.per_latitude)

    def holds(self, spot: Spot) -> bool:
        return 0 <= spot[0] <= WIDTH and 0 <= spot[1] <= self.height

    def surround(self) -> Iterator[Shape]:
        """Painted last, in a strip below the map, where it hides nothing."""
        yield Rect(0, self.height, WIDTH, FOOT, style="paper")
        yield Rect(0.5, 0.5, WIDTH - 1, self.height - 0.5, style="frame")
        most = self.feet_per_unit * WIDTH / 3
        power = 10.0 ** math.floor(math.log10(most))
        feet = next((power * n for n in (5, 2) if power * n <= most), power)
        end, y = 1 + feet / self.feet_per_unit, self.height + FOOT / 2
        yield Path((((1, y - 4), (1, y + 3), (end, y + 3), (end, y - 4)),), style="axis")
        yield Caption(end + 6, y, f"{feet:,.0f} ft", style="label")
        x = WIDTH - 7
        yield Path((((x, y - 9), (x + 6, y + 8), (x, y + 4), (x - 6, y + 8)),), True, style="ink")
        yield Caption(x - 9, y, "N", "end", style="amount")
