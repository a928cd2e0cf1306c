"""Loading the town's address points."""

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from statistics import median
from typing import TYPE_CHECKING

import sqlalchemy as sa

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Installation, Transaction
from service.places.addresses.gazetteer import Listed, stored_addresses
from service.places.addresses.spelling import split_address, street_key, tidy_number, tidy_street
from service.places.models import ADDRESSES, AddressEdition, AddressPoint
from service.toolkit.spreadsheets.import_plans import Imported, journal_import, quoted, tally
from service.toolkit.spreadsheets.reading import Column, Table, read_table
from service.toolkit.staging import editions
from workflows.common.places import is_on_earth, meters_between
from workflows.common.text import visible
from workflows.town.profile import Town

if TYPE_CHECKING:
    from pyproj import Transformer

#: A coordinate system's stated area hugs the coast.
_MARGIN_DEGREES = 0.1
_GROUPED = re.compile(r"-?\d{1,3}(,\d{3})+(\.\d+)?")
_GROUPED_WITH_POINTS = re.compile(r"-?\d{1,3}(\.\d{3})+,\d+")


def read_point(town: Town, cells: Mapping[str, str]) -> tuple[float, float]:
    """Latitude and longitude. A row that also has x and y is read by its degrees."""
    if cells.get("latitude") or cells.get("longitude") or "x" not in cells:
        return _degrees(town, _number(cells, "latitude"), _number(cells, "longitude"))
    x, y = _number(cells, "x"), _number(cells, "y")
    if abs(x) <= 180 and abs(y) <= 180:
        return _degrees(town, y, x)
    if not town.state_plane:
        raise Refusal("addresses.no_state_plane")
    longitude, latitude = _to_degrees(town.state_plane).transform(x, y)
    if _is_in_region(town, latitude, longitude):
        return round(latitude, 6), round(longitude, 6)
    longitude, latitude = _to_degrees(town.state_plane).transform(y, x)
    if _is_in_region(town, latitude, longitude):
        raise Refusal("addresses.xy_swapped", x=x, y=y)
    raise Refusal("addresses.outside_plane", x=x, y=y, plane=town.state_plane)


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


#: From the middle of the file's points. No town is so wide.
_FARTHEST_METERS = 50_000
#: Two exports of one point differ by their rounding and datum.
_SAME_POINT_METERS = 2

COLUMNS = (
    Column("address", ("full address", "street address", "site address")),
    Column(
        "number",
        ("addr_num", "address number", "house number", "street number", "add_number", "no", "num"),
    ),
    Column("street", ("full_str", "street name", "full street name")),
    Column("latitude", ("lat",)),
    Column("longitude", ("lon", "long", "lng")),
    Column("x", ("easting", "point_x", "x_coord")),
    Column("y", ("northing", "point_y", "y_coord")),
)
# "A MAIN ST" is the tail of "12A" only where the file also has a Main St: T Wharf is a street.
_LETTER_FIRST = re.compile(r"([A-DR]) (.+)")
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d.*|\d+/\d+/\d+|\d+-(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*", re.I
)


@dataclass(frozen=True)
class ImportedAddresses(Imported):
    ignored_columns: list[str]


def import_addresses(
    installation: Installation, content: bytes, actor: str, *, replace: bool = False
) -> ImportedAddresses:
    """Adds or moves addresses, by number and street. Nothing is written until all is read."""
    table = read_table(content, COLUMNS)
    listed = _by_address(_read_rows(installation.town, table))
    with installation.reading() as tx:
        seen, stored = editions.live_number(tx, ADDRESSES), stored_addresses(tx)
    before = _by_address(stored)
    wanted = {
        key: before[key] if _are_the_same(before.get(key, []), points) else points
        for key, points in listed.items()
    }
    counts = tally(before, wanted, replace=replace)
    if (after := wanted if replace else before | wanted) != before:
        rows = sorted(point for points in after.values() for point in points)
        _store(installation, rows, seen, actor, counts)
    editions.sweep(installation, ADDRESSES, AddressPoint.__table__)
    return ImportedAddresses(**counts, ignored_columns=table.ignored)


def _read_rows(town: Town, table: Table) -> list[Listed]:
    table.refuse_over(limits.ADDRESS_ROWS, "addresses")
    if table.rows:
        names = set(table.rows[0].cells)
        if not names & {"address", "street"}:
            raise Refusal("addresses.no_street_column")
        if not (names >= {"latitude", "longitude"} or names >= {"x", "y"}):
            raise Refusal("addresses.no_point_columns")
    found: dict[int, Listed] = {}
    for row in table.rows:
        with table.problems.in_row(row.number):
            found[row.number] = (*_read_address(row.cells), *read_point(town, row.cells))
    if found:
        middle = median(each[2] for each in found.values()), median(e[3] for e in found.values())
        for number, listed in found.items():
            if (meters := meters_between(middle, listed[2:])) > _FARTHEST_METERS:
                table.problems.add(number, say("addresses.far", meters=meters))
    table.problems.refuse_if_any()
    streets = {street_key(each[1]) for each in found.values()}
    return [_with_its_letter(each, streets) for each in found.values()]


def _read_address(cells: Mapping[str, str]) -> tuple[str, str]:
    number, street = cells.get("number", ""), cells.get("street", "")
    if not (street and "number" in cells):
        leading, street = split_address(cells.get("address") or street)
        number = number or leading
    if len(number) + len(street) > limits.SHORT_TEXT_CHARACTERS:
        raise Refusal("addresses.too_long")
    if _DATE.fullmatch(number):
        raise Refusal("addresses.number_is_date", number=quoted(number))
    if not re.search("[a-z]", street_key(street := tidy_street(street))):
        raise Refusal("addresses.no_street")
    return tidy_number(number), street


def _with_its_letter(listed: Listed, streets: set[str]) -> Listed:
    number, street, latitude, longitude = listed
    if (found := _LETTER_FIRST.fullmatch(street)) and street_key(found[2]) in streets:
        return number + found[1] * number.isdecimal(), found[2], latitude, longitude
    return listed


def _by_address(rows: Iterable[Listed]) -> dict[tuple[str, str], list[Listed]]:
    grouped = defaultdict(list)
    for row in sorted(set(rows)):
        grouped[row[0], street_key(row[1])].append(row)
    return dict(grouped)


def _are_the_same(ones: list[Listed], others: list[Listed]) -> bool:
    return len(ones) == len(others) and all(
        meters_between(one[2:], other[2:]) <= _SAME_POINT_METERS
        for one, other in zip(ones, others, strict=True)
    )


def _store(
    installation: Installation, rows: list[Listed], seen: int, actor: str, counts: dict[str, int]
) -> None:
    digest = hashlib.sha256(repr(rows).encode()).hexdigest()

    def note(tx: Transaction) -> None:
        tx.session.execute(sa.delete(AddressEdition))
        tx.session.add(AddressEdition(digest=digest))
        journal_import(tx, ADDRESSES, actor, **counts)

    names = ("number", "street", "latitude", "longitude")
    points = {AddressPoint.__table__: (dict(zip(names, row, strict=True)) for row in rows)}
    editions.publish(installation, ADDRESSES, points, seen=seen, as_it_goes_live=note)
