"""Points on the ground: a phone's pin, the distance between two, and a link to a map."""

import math
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import quote

from workflows.common.text import one_line

FEET_PER_METER = 3.281
_METERS_PER_DEGREE = 111_195
_QUERY_CHARACTERS = 200


class Doubt(StrEnum):
    OUTSIDE_TOWN = "outside_town"
    NEAR_TOWN_LINE = "near_town_line"
    UNMATCHED = "unmatched"


@dataclass(frozen=True)
class Pin:
    """Where a phone said that it was, which need not be where the release is."""

    latitude: float
    longitude: float
    accuracy_meters: float | None = None


def is_on_earth(latitude: float, longitude: float) -> bool:
    """0, 0 is what a device or a spreadsheet gives when it has no position."""
    return abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude, longitude) != (0, 0)


def parse_pin(text: str | None) -> Pin | None:
    """From "latitude,longitude,accuracy". A bad accuracy does not cost the position."""
    parts = (text or "")[:200].replace("−", "-").split(",")
    if len(parts) not in (2, 3):
        return None
    latitude, longitude, accuracy = map(_number, [*parts, ""][:3])
    if not is_on_earth(latitude, longitude):
        return None
    return Pin(latitude, longitude, accuracy if 0 <= accuracy < math.inf else None)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def on_plane(latitude: float, longitude: float, around_latitude: float) -> complex:
    """Meters east and north, on a flat map that is true enough across one town."""
    east = longitude * math.cos(math.radians(around_latitude))
    return complex(east, latitude) * _METERS_PER_DEGREE


def meters_between(one: tuple[float, float], other: tuple[float, float]) -> float:
    middle = (one[0] + other[0]) / 2
    return abs(on_plane(*one, middle) - on_plane(*other, middle))


def map_url(
    template: str,
    town_name: str,
    state: str,
    words: str,
    latitude: float | None,
    longitude: float | None,
) -> str:
    """A search for the point, or else for the words. A blank town or state is left out."""
    if latitude is not None and longitude is not None:
        query = f"{latitude:.6f},{longitude:.6f}"
    else:
        query = ", ".join(filter(None, (one_line(words)[:_QUERY_CHARACTERS], town_name, state)))
    return template.replace("{query}", quote(query, safe=","))
