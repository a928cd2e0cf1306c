"""Reading the facilities file: one row for each person who reports for a facility."""

from dataclasses import dataclass, field

from service import limits
from service.core.errors import Refusal
from service.toolkit.spreadsheets.contact_cells import (
    PHONE_HEADINGS,
    is_blank,
    read_email,
    read_phone,
)
from service.toolkit.spreadsheets.problems import quoted
from service.toolkit.spreadsheets.reading import Column, folded, read_table
from workflows.town.profile import FacilityType

COLUMNS = (
    Column("name", ("facility", "facility name", "business", "business name", "company"), True),
    Column("type", ("facility type", "kind")),
    Column("address", ("street address", "location", "site address")),
    Column("contact", ("contact name", "person", "operator", "responsible person")),
    Column("phone", (*PHONE_HEADINGS, "contact phone")),
    Column("email", ("email address", "contact email", "mail")),
)


@dataclass(frozen=True)
class ListedPerson:
    name: str
    phone: str
    email: str


@dataclass
class ListedFacility:
    row: int
    name: str
    address: str
    type: FacilityType | None = None
    people: list[ListedPerson] = field(default_factory=list)


@dataclass(frozen=True)
class FacilityFile:
    facilities: dict[tuple[str, str], ListedFacility]
    ignored: list[str]


def identity(name: str, address: str) -> tuple[str, str]:
    return folded(name), folded(address)


def read_facilities(content: bytes) -> FacilityFile:
    table = read_table(content, COLUMNS)
    table.refuse_over(limits.FACILITY_ROWS, "rows")
    found: dict[tuple[str, str], ListedFacility] = {}
    for row in table.rows:
        with table.problems.in_row(row.number):
            cells = {column.name: "" for column in COLUMNS} | row.cells
            name, address = cells["name"], cells["address"]
            if not folded(name):
                raise Refusal("facility_list.no_name")
            if any(len(cell) > limits.SHORT_TEXT_CHARACTERS for cell in cells.values()):
                raise Refusal("facility_list.long_cell")
            listed = found.setdefault(
                identity(name, address), ListedFacility(row.number, name, address)
            )
            _add_type(listed, cells["type"])
            contact = "" if is_blank(cells["contact"]) else cells["contact"]
            phone = read_phone(cells["phone"], "facility_list")
            email = read_email(cells["email"], "facility_list")
            _add_person(listed, ListedPerson(contact, phone, email))
    table.problems.refuse_if_any()
    return FacilityFile(found, table.ignored)


def _add_type(listed: ListedFacility, typed: str) -> None:
    if is_blank(typed) or folded(typed) == "unknown":
        return
    if folded(typed) not in set(FacilityType):
        raise Refusal("facility_list.bad_type", typed=quoted(typed), types=list(FacilityType))
    if listed.type not in (None, folded(typed)):
        raise Refusal("facility_list.two_types", name=quoted(listed.name))
    listed.type = FacilityType(folded(typed))


def _add_person(listed: ListedFacility, person: ListedPerson) -> None:
    """Rows for one name complete each other. With two phones or two addresses, both are kept."""
    for at, other in enumerate(listed.people):
        pairs = ((other.phone, person.phone), (other.email, person.email))
        is_namesake = person.name and folded(person.name) == folded(other.name)
        if is_namesake and all(a == b or not (a and b) for a, b in pairs):
            listed.people[at] = ListedPerson(other.name, *(a or b for a, b in pairs))
            return
    if (person.name or person.phone or person.email) and person not in listed.people:
        if len(listed.people) == limits.PEOPLE_PER_FACILITY:
            raise Refusal("facility_list.many_people", name=quoted(listed.name))
        listed.people.append(person)
