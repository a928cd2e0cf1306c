"""Loading the town's address points."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import median

import sqlalchemy as sa

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.places.addresses.cache import stored_addresses
from service.places.addresses.coordinates import read_point
from service.places.addresses.spelling import split_address, street_key, tidy_number, tidy_street
from service.places.models import AddressEdition, AddressPoint
from service.toolkit.spreadsheets.import_plans import Imported, journal_import, tally
from service.toolkit.spreadsheets.problems import quoted
from service.toolkit.spreadsheets.reading import Column, Table, read_table
from workflows.common.places import meters_between
from workflows.town.profile import Town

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

Listed = tuple[str, str, float, float]


@dataclass(frozen=True)
class ImportedAddresses(Imported):
    ignored_columns: list[str]


def import_addresses(
    tx: Transaction, content: bytes, actor: str, *, replace: bool = False
) -> ImportedAddresses:
    """Adds or moves addresses, by number and street. Nothing is written until all is read."""
    table = read_table(content, COLUMNS)
    before = _by_address(stored_addresses(tx))
    wanted = {
        key: before[key] if _are_the_same(before.get(key, []), points) else points
        for key, points in _by_address(_read_rows(tx.town, table)).items()
    }
    counts = tally(before, wanted, replace=replace)
    if (after := wanted if replace else before | wanted) != before:
        _store(tx, sorted(point for points in after.values() for point in points))
        journal_import(tx, "addresses", actor, **counts)
    return ImportedAddresses(**counts, ignored_columns=table.ignored)


def _read_rows(town: Town, table: Table) -> list[Listed]:
    table.refuse_over(limits.ADDRESS_ROWS, "addresses")
    if table.rows:
        _check_columns(set(table.rows[0].cells))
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


def _check_columns(names: set[str]) -> None:
    if not names & {"address", "street"}:
        raise Refusal("addresses.no_street_column")
    if not (names >= {"latitude", "longitude"} or names >= {"x", "y"}):
        raise Refusal("addresses.no_point_columns")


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


def _store(tx: Transaction, rows: list[Listed]) -> None:
    tx.session.execute(sa.delete(AddressPoint))
    tx.session.execute(sa.delete(AddressEdition))
    names = ("number", "street", "latitude", "longitude")
    points = [dict(zip(names, row, strict=True)) for row in rows]
    tx.session.execute(sa.insert(AddressPoint), points)
    tx.session.add(AddressEdition(digest=hashlib.sha256(repr(rows).encode()).hexdigest()))
