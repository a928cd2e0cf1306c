"""Loading the facilities file: one row for each person who reports for a facility."""

from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from service import limits
from service.errors import Refusal
from service.facilities.models import Facility, FacilityPerson
from service.journal import entries
from service.journal.records import town_record
from service.site import Transaction
from service.tables.problems import quoted
from service.tables.reading import Column, folded, read_table
from workflows.addresses import AddressError, parse_email, parse_phone
from workflows.town import FacilityType

#: An import holds the one writer's lock, for which reports wait.
MOST_ROWS = 5_000

COLUMNS = (
    Column("name", ("facility", "facility name", "business", "business name", "company"), True),
    Column("type", ("facility type", "kind")),
    Column("address", ("street address", "location", "site address")),
    Column("contact", ("contact name", "person", "operator", "responsible person")),
    Column("phone", ("phone number", "telephone", "mobile", "cell", "contact phone")),
    Column("email", ("email address", "contact email")),
)


@dataclass(frozen=True)
class _Wanted:
    name: str
    type: FacilityType | None
    address: str
    contact: str
    phone: str
    email: str


def import_facilities(
    tx: Transaction, content: bytes, actor: str
) -> tuple[Counter[str], list[str]]:
    """Adds or updates by name and address. Returns the counts, and the columns not read."""
    table = read_table(content, COLUMNS)
    if len(table.rows) > MOST_ROWS:
        raise Refusal(f"The file has {len(table.rows):,} rows. The limit is {MOST_ROWS:,}.")
    wanted: dict[tuple[str, str], list[_Wanted]] = {}
    for row in table.rows:
        with table.problems.in_row(row.number):
            one = _read(row.cells)
            same = wanted.setdefault((folded(one.name), folded(one.address)), [])
            if one.type and any(other.type not in (None, one.type) for other in same):
                raise Refusal(f"{quoted(one.name)} has another type in an earlier row.")
            same.append(one)
    table.problems.refuse_if_any()

    everything = tx.session.scalars(sa.select(Facility).options(selectinload(Facility.people)))
    known = {(folded(each.name), folded(each.address)): each for each in everything}
    counts = Counter(added=0, updated=0, unchanged=0)
    for key, rows in wanted.items():
        facility = known.get(key) or Facility(name=rows[0].name, address=rows[0].address, people=[])
        tx.session.add(facility)
        changed = [_apply(facility, row) for row in rows]
        counts["added" if key not in known else "updated" if any(changed) else "unchanged"] += 1
    if counts.total() > counts["unchanged"]:
        entries.append(tx, town_record(tx).id, "facilities_imported", actor, **counts)
    return counts, table.ignored


def _read(cells: dict[str, str]) -> _Wanted:
    if not folded(cells["name"]):
        raise Refusal("The facility has no name.")
    if any(len(cell) > limits.SHORT_TEXT_CHARACTERS for cell in cells.values()):
        raise Refusal(f"A cell is longer than {limits.SHORT_TEXT_CHARACTERS} characters.")
    kind, phone, email = (cells.get(name, "") for name in ("type", "phone", "email"))
    if kind and folded(kind) not in set(FacilityType):
        raise Refusal(f"The type {quoted(kind)} is not one of {', '.join(FacilityType)}.")
    try:
        phone, email = phone and parse_phone(phone), email and parse_email(email)
    except AddressError as error:
        raise Refusal(str(error)) from error
    type_ = FacilityType(folded(kind)) if kind else None
    return _Wanted(
        cells["name"], type_, cells.get("address", ""), cells.get("contact", ""), phone, email
    )


def _apply(facility: Facility, row: _Wanted) -> bool:
    """True if anything changed. A blank cell leaves what is known."""
    before = _state(facility)
    facility.type = row.type or facility.type
    if row.contact or row.phone or row.email:
        person = next((each for each in facility.people if _is_same(each, row)), None)
        if not person:
            facility.people.append(person := FacilityPerson(name=row.contact, phone="", email=""))
        person.phone, person.email = row.phone or person.phone, row.email or person.email
    return _state(facility) != before


def _is_same(person: FacilityPerson, row: _Wanted) -> bool:
    if row.contact:
        return folded(person.name) == folded(row.contact)
    return person.phone == row.phone if row.phone else person.email == row.email


def _state(facility: Facility) -> object:
    return facility.type, [(each.name, each.phone, each.email) for each in facility.people]
