"""Loading the town's address points."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace as changed
from statistics import median

import sqlalchemy as sa

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Installation, Transaction
from service.core.journal.records import town_record
from service.core.obligations.timers import set_timer
from service.places.addresses.gazetteer import Listed, stored_addresses
from service.places.addresses.points import checked_system, read_point
from service.places.addresses.spelling import split_address, street_key, tidy_number, tidy_street
from service.places.models import ADDRESSES, ADDRESSES_CHANGED, AddressEdition, AddressPoint
from service.toolkit.spreadsheets.import_plans import Plan, carry_out, compared, quoted
from service.toolkit.spreadsheets.reading import Column, Options, Table, read_table
from service.toolkit.spreadsheets.whole_lists import edition_plan
from service.toolkit.staging import editions
from workflows.common.places import meters_between
from workflows.town.profile import Town

#: From the middle of the file's points. No town is so wide.
_FARTHEST_METERS = 50_000
#: Between the middles of a file and of the list, beyond which they may not be one town's.
_ELSEWHERE_METERS = 15_000
#: Two exports of one point differ by their rounding and datum.
_SAME_POINT_METERS = 2
_AXIS = ("point_{}", "{}_coord", "{}_coordinate", "{}_meters", "{}_m", "{}_feet", "{}_ft")

COLUMNS = (
    Column(
        "address",
        ("full address", "street address", "site address", "site_addr"),
        required=True,
        unless=("street",),
    ),
    Column(
        "number",
        (
            *("addr_num", "full_number_standardized", "full_numbe", "address number"),
            *("house number", "street number", "add_number", "no", "num"),
        ),
    ),
    Column("street", ("full_str", "street name", "full street name")),
    Column("latitude", ("lat",), required=True, unless=("x", "y")),
    Column("longitude", ("lon", "long", "lng"), required=True, unless=("x", "y")),
    Column("x", ("easting", *(each.format("x") for each in _AXIS))),
    Column("y", ("northing", *(each.format("y") for each in _AXIS))),
)
# "A MAIN ST" is the tail of "12A" only where the file also has a Main St: T Wharf is a street.
_LETTER_FIRST = re.compile(r"([A-DR]) (.+)")
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d.*|\d+/\d+/\d+|\d+-(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*", re.I
)


Addresses = dict[tuple[str, str], list[Listed]]


def import_addresses(
    installation: Installation, content: bytes, actor: str, *, replace: bool = False
) -> Plan:
    """For a file that needs no choice and no preview."""

    def make_plan(installation: Installation) -> Plan:
        with installation.reading() as tx:
            return plan_addresses(tx, read_table(content, COLUMNS), Options(replace))

    return carry_out(installation, make_plan, actor)


def plan_addresses(tx: Transaction, table: Table, options: Options) -> Plan:
    """Adds or moves addresses, by number and street. Its details are the list as it would be."""
    crs = checked_system(typed) if (typed := options.settings.get("crs")) else ""
    rows = table.rows
    if table.layout.source.is_map:
        # Maps also have points for sheds and lots, which nobody can take out without a GIS.
        rows = [row for row in rows if row.cells.get("street") or row.cells.get("address")] or rows
    plan = _plan(tx, _read_rows(tx.town, changed(table, rows=rows), crs), replace=options.replace)
    if count := len(table.rows) - len(rows):
        return changed(plan, warnings=[say("addresses.no_address", count=count), *plan.warnings])
    return plan


def plan_removal(tx: Transaction) -> Plan:
    return _plan(tx, [], replace=True)


def _plan(tx: Transaction, listed: list[Listed], *, replace: bool) -> Plan:
    seen, stored = editions.live_number(tx, ADDRESSES), stored_addresses(tx)
    before = _by_address(stored)
    wanted = {
        key: before[key] if _are_the_same(before.get(key, []), points) else points
        for key, points in _by_address(listed).items()
    }
    after = wanted if replace else before | wanted
    rows = sorted(point for points in after.values() for point in points)
    digest = hashlib.sha256(repr(rows).encode()).hexdigest()
    apart = meters_between(_middle(listed), _middle(stored)) if listed and stored else 0

    def note(tx: Transaction) -> None:
        tx.session.execute(sa.delete(AddressEdition))
        if rows:
            tx.session.add(AddressEdition(digest=digest))
            set_timer(tx, town_record(tx).id, ADDRESSES_CHANGED, tx.now)

    names = ("number", "street", "latitude", "longitude")
    return edition_plan(
        ADDRESSES,
        seen,
        {AddressPoint.__table__: (dict(zip(names, row, strict=True)) for row in rows)},
        compared(before, wanted, _shown, replace=replace),
        warnings=[say("addresses.elsewhere", meters=apart)] if apart > _ELSEWHERE_METERS else [],
        details=rows,
        as_it_goes_live=note,
    )


def _shown(points: list[Listed]) -> tuple[str, dict[str, str]]:
    at = "; ".join(f"{latitude:.6f}, {longitude:.6f}" for _, _, latitude, longitude in points)
    return " ".join(points[0][:2]).strip(), {"point": at}


def _middle(points: list[Listed]) -> tuple[float, float]:
    return median(each[2] for each in points), median(each[3] for each in points)


def _read_rows(town: Town, table: Table, crs: str) -> list[Listed]:
    table.refuse_over(limits.ADDRESS_ROWS, "addresses")
    found: dict[int, Listed] = {}
    for row in table.rows:
        with table.problems.in_row(row.number):
            found[row.number] = (*_read_address(row.cells), *read_point(town, row.cells, crs))
    if found:
        middle = _middle(list(found.values()))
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


def _by_address(rows: Iterable[Listed]) -> Addresses:
    grouped = defaultdict(list)
    # A preview shows the first few, which should have house numbers.
    for row in sorted(set(rows), key=lambda each: (not each[0], each)):
        grouped[row[0], street_key(row[1])].append(row)
    return dict(grouped)


def _are_the_same(ones: list[Listed], others: list[Listed]) -> bool:
    return len(ones) == len(others) and all(
        meters_between(one[2:], other[2:]) <= _SAME_POINT_METERS
        for one, other in zip(ones, others, strict=True)
    )
