"""A point as a table gives it: in degrees, or as x and y."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from service.core.errors import Refusal
from service.toolkit.spreadsheets.import_plans import quoted
from workflows.common.places import is_on_earth
from workflows.common.text import visible
from workflows.town.profile import Town

if TYPE_CHECKING:
    from pyproj import Transformer

#: A coordinate system's stated area hugs the coast.
_MARGIN_DEGREES = 0.1
_CODE = re.compile(r"(?:(EPSG|ESRI)[: ]*)?(\d{4,6})$", re.IGNORECASE)
_GROUPED = re.compile(r"-?\d{1,3}(,\d{3})+(\.\d+)?")
_GROUPED_WITH_POINTS = re.compile(r"-?\d{1,3}(\.\d{3})+,\d+")


def read_point(town: Town, cells: Mapping[str, str], crs: str = "") -> tuple[float, float]:
    """Latitude and longitude. A row that also has x and y is read by its degrees.

    `crs` is the system of x and y, if it is not the town's state plane.
    """
    if cells.get("latitude") or cells.get("longitude") or "x" not in cells:
        return _degrees(town, _number(cells, "latitude"), _number(cells, "longitude"))
    x, y = _number(cells, "x"), _number(cells, "y")
    if abs(x) <= 180 and abs(y) <= 180:
        return _degrees(town, y, x)
    if not (plane := crs or town.state_plane):
        raise Refusal("addresses.no_state_plane")
    longitude, latitude = _to_degrees(plane).transform(x, y)
    if _is_in_region(town, latitude, longitude):
        return round(latitude, 6), round(longitude, 6)
    longitude, latitude = _to_degrees(plane).transform(y, x)
    if _is_in_region(town, latitude, longitude):
        raise Refusal("addresses.xy_swapped", x=x, y=y)
    raise Refusal("addresses.outside_plane", x=x, y=y, plane=plane)


def checked_system(typed: str) -> str:
    """Only a registered code: a definition written out could name files to open."""
    import pyproj

    if found := _CODE.match(typed.strip()):
        code = f"{(found[1] or 'EPSG').upper()}:{found[2]}"
        with suppress(pyproj.exceptions.CRSError):
            if (system := pyproj.CRS(code)).is_projected or system.is_geographic:
                return code
    raise Refusal("addresses.bad_crs", typed=quoted(typed))


@cache
def usual_systems(state_plane: str | None) -> dict[str, str]:
    """By code, the names of the systems that a town's files most often come in."""
    import pyproj

    names = ["EPSG:3857"]
    if state_plane and (plane := _to_degrees(state_plane).source_crs):
        west, _, east, _ = _region(state_plane)
        zone, in_meters = int((west + east) / 2 + 186) // 6, plane.name.removesuffix(" (ftUS)")
        names[:0] = in_meters, f"{in_meters} (ftUS)", f"NAD83 / UTM zone {zone}N"
    found = {}
    for name in names:
        with suppress(pyproj.exceptions.CRSError):
            system = pyproj.CRS(name)
            found[system.to_string()] = system.name
    return found


def _degrees(town: Town, latitude: float, longitude: float) -> tuple[float, float]:
    if _is_in_region(town, latitude, longitude):
        return round(latitude, 6), round(longitude, 6)
    if _is_in_region(town, longitude, latitude):
        fault = "degrees_swapped"
    else:
        fault = "wrong_sign" if _is_in_region(town, latitude, -longitude) else "not_in_town"
    raise Refusal(f"addresses.{fault}", latitude=latitude, longitude=longitude, town=town)


def _number(cells: Mapping[str, str], name: str) -> float:
    if not (cell := cells.get(name, "")):
        raise Refusal("addresses.missing", name=name)
    text = visible(cell).replace(" ", "").replace("'", "").removesuffix("°")
    # Degrees have no thousands, so there a comma can only be a decimal mark.
    if name in ("x", "y") and _GROUPED.fullmatch(text):
        text = text.replace(",", "")
    elif _GROUPED_WITH_POINTS.fullmatch(text):
        text = text.replace(".", "")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise Refusal("addresses.not_a_number", name=name, cell=quoted(cell))
    return value


def _is_in_region(town: Town, latitude: float, longitude: float) -> bool:
    west, south, east, north = _region(town.state_plane)
    return (
        is_on_earth(latitude, longitude)
        and south - _MARGIN_DEGREES <= latitude <= north + _MARGIN_DEGREES
        and west - _MARGIN_DEGREES <= longitude <= east + _MARGIN_DEGREES
    )


@cache
def _region(state_plane: str | None) -> tuple[float, float, float, float]:
    system = _to_degrees(state_plane).source_crs if state_plane else None
    if system and system.area_of_use:
        return system.area_of_use.bounds
    # Only Antarctica lies farther south, and that is where swapped American degrees land.
    return -180, -60, 180, 90


@cache
def _to_degrees(state_plane: str) -> "Transformer":
    import pyproj

    try:
        return pyproj.Transformer.from_crs(state_plane, "EPSG:4326", always_xy=True)
    except pyproj.exceptions.ProjError as error:
        raise Refusal("addresses.bad_state_plane", name=quoted(state_plane)) from error
