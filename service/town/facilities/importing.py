"""Reading the facilities file, and bringing the register into line with it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from functools import partial

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.toolkit.spreadsheets import contact_cells, import_plans
from service.toolkit.spreadsheets.import_plans import Change, Difference, Plan, RowOutcome, quoted
from service.toolkit.spreadsheets.reading import Column, Options, Row, Table, folded
from service.town.facilities import changes
from service.town.facilities.bulk_changes import BulkChanges, Retyped
from service.town.facilities.models import Facility, FacilityPerson
from service.town.facilities.namesakes import Namesakes
from workflows.common.addresses import show_phone
from workflows.releases.facility_matching import name_key
from workflows.town.profile import FacilityType

COLUMNS = (
    Column(
        "name",
        ("facility", "facility name", "business", "business name", "company", "company name"),
        required=True,
    ),
    Column("type", ("facility type", "kind")),
    Column("address", ("street address", "location", "site address")),
    Column("contact", ("contact name", "person", "operator", "responsible person")),
    Column("phone", (*contact_cells.PHONE_HEADINGS, "contact phone")),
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


Listing = dict[tuple[str, str], ListedFacility]


def identity(name: str, address: str) -> tuple[str, str]:
    return folded(name), folded(address)


def read_facilities(table: Table, known: Iterable[Facility] = ()) -> Listing:
    table.refuse_over(limits.FACILITY_ROWS, "rows")
    namesakes = Namesakes(known, ((row.cells["name"], _address(row)) for row in table.rows))
    found: Listing = {}
    for row in table.rows:
        with table.problems.in_row(row.number):
            cells = {column.name: "" for column in COLUMNS} | row.cells
            if not folded(name := cells["name"]):
                raise Refusal("facility_list.no_name")
            if any(len(cell) > limits.SHORT_TEXT_CHARACTERS for cell in cells.values()):
                raise Refusal("facility_list.long_cell")
            address = _address(row) or namesakes.address_of(name)
            listed = found.setdefault(
                identity(name, address), ListedFacility(row.number, name, address)
            )
            _add_type(listed, cells["type"])
            contact = "" if contact_cells.is_blank(cells["contact"]) else cells["contact"]
            phone = contact_cells.read_phone(cells["phone"], "facility_list")
            email = contact_cells.read_email(cells["email"], "facility_list")
            _add_person(listed, ListedPerson(contact, phone, email))
    table.problems.refuse_if_any()
    return found


def _address(row: Row) -> str:
    return "" if contact_cells.is_blank(typed := row.cells.get("address", "")) else typed


def _add_type(listed: ListedFacility, typed: str) -> None:
    if contact_cells.is_blank(typed) or folded(typed) == "unknown":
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


@dataclass(frozen=True)
class _Step:
    listed: ListedFacility
    facility: Facility | None
    #: Each person who is new, has changed or has left, as they are and as they will be.
    people: list[tuple[FacilityPerson | None, ListedPerson | None]]

    @property
    def is_retyped(self) -> bool:
        return bool(self.facility and self.listed.type not in (None, self.facility.type))


def plan_facilities(tx: Transaction, table: Table, options: Options, *, retyped: Retyped) -> Plan:
    columns = Facility.__table__.c["id", "name", "type", "address", "merged_into_id", "retired_at"]
    register = sa.select(*columns), FacilityPerson.__table__.select()
    still_holds = import_plans.unchanged(tx, *(each.order_by("id") for each in register))
    query = sa.select(Facility).options(selectinload(Facility.people)).order_by(Facility.id)
    known = {each.id: each for each in tx.session.scalars(query)}
    listing, replace = read_facilities(table, known.values()), options.replace
    warn = partial(tx.phrase, "import_warnings")
    steps, warnings, named = [], [], set()
    for listed, facility, doubt in _matched(listing, list(known.values())):
        about = {"row": listed.row, "name": listed.name}
        if facility and facility.merged_into_id:
            # An old list's row for the duplicate must not overwrite what staff kept.
            warnings.append(warn("merged", **about, survivor=known[facility.merged_into_id].name))
            named.add(facility.merged_into_id)
            continue
        if doubt:
            warnings.append(warn("read_as" if facility else "look_alike", **about, other=doubt))
        steps.append(_Step(listed, facility, list(_people(listed, facility, replace=replace))))
        if facility:
            named.add(facility.id)
            warnings += [warn("brought_back", **about)] if facility.retired_at else []
    if any(step.is_retyped for step in steps):
        warnings.append(warn("retyped"))
    in_use = (each for each in known.values() if not (each.retired_at or each.merged_into_id))
    leaving = [each for each in in_use if replace and each.id not in named]

    bulk = _gather(steps, leaving)

    def carry_out(tx: Transaction, actor: str) -> None:
        bulk.write(tx, actor, retyped)
        if plan.changes_anything:
            import_plans.journal_import(tx, "facilities", actor, **plan.counts)

    retirements = (Change(RowOutcome.RETIRED, each.name, each.address) for each in leaving)
    shown = [*map(_change, steps), *retirements]
    plan = Plan(shown, warnings, still_holds, carry_out, bulk.open_journals)
    count = len(leaving) + sum(len(each.differences) for each in plan.those(RowOutcome.UPDATED))
    if count > limits.FACILITY_CHANGES:
        raise Refusal("facility_list.many_changes", count=count)
    return plan


def _matched(
    listing: Listing, known: list[Facility]
) -> Iterator[tuple[ListedFacility, Facility | None, Facility | ListedFacility | None]]:
    """Each with its facility, and with whatever it resembles if it is not spelled the same."""
    # Among namesakes the last wins: one in use, then a retired one, then a merged one.
    known.sort(key=lambda each: (not each.merged_into_id, not each.retired_at))
    exact = {identity(each.name, each.address): each for each in known}
    alike: dict[tuple[str, str], Facility | ListedFacility] = {
        changes.likeness(each.name, each.address): each for each in known
    }
    taken = {exact[key] for key in listing if key in exact}
    rows_named = Counter(name_key(each.name) for each in listing.values())
    for key, listed in listing.items():
        if key in exact:
            yield listed, exact[key], None
            continue
        other = alike.setdefault(changes.likeness(listed.name, listed.address), listed)
        if other is listed and (unplaced := alike.get(changes.likeness(listed.name, ""))):
            # Registered with no address. Of several in the file, nothing tells which it is.
            if rows_named[name_key(listed.name)] > 1:
                yield listed, None, unplaced
                continue
            other = unplaced
        if isinstance(other, Facility) and other not in taken:
            taken.add(other)
            yield listed, other, other
        else:
            yield listed, None, None if other is listed else other


def _people(
    listed: ListedFacility, facility: Facility | None, *, replace: bool
) -> Iterator[tuple[FacilityPerson | None, ListedPerson | None]]:
    """A blank cell leaves what is known, and so does a facility that is listed with nobody."""
    stored = {_as_listed(each): each for each in (facility.people if facility else ())}
    free = [each for said, each in stored.items() if said not in listed.people]
    for person in (each for each in listed.people if each not in stored):
        if not (same := next((each for each in free if _is_same(each, person)), None)):
            yield None, person
            continue
        free.remove(same)
        whole = ListedPerson(same.name, person.phone or same.phone, person.email or same.email)
        if whole != _as_listed(same):
            yield same, whole
    if replace and listed.people:
        yield from ((each, None) for each in free)


def _is_same(stored: FacilityPerson, person: ListedPerson) -> bool:
    if person.name:
        return folded(stored.name) == folded(person.name)
    return stored.phone == person.phone if person.phone else stored.email == person.email


def _as_listed(stored: FacilityPerson) -> ListedPerson:
    return ListedPerson(stored.name, stored.phone, stored.email)


def _change(step: _Step) -> Change:
    listed, facility = step.listed, step.facility
    old = {"type": (facility and facility.type) or ""}
    found = [*import_plans.differences(old, {"type": listed.type or old["type"]})]
    found += [Difference("person", _shown(was), _shown(now)) for was, now in step.people]
    if not facility:
        return Change(RowOutcome.ADDED, listed.name, listed.address, tuple(found))
    if listed.address and not facility.address:
        found.append(Difference("address", "", listed.address))
    if facility.retired_at:
        found.append(Difference("state", "retired", "in use"))
    outcome = RowOutcome.UPDATED if found else RowOutcome.UNCHANGED
    return Change(outcome, facility.name, facility.address, tuple(found))


def _shown(one: FacilityPerson | ListedPerson | None) -> str:
    return ", ".join(filter(None, (one.name, show_phone(one.phone), one.email))) if one else ""


def _gather(steps: list[_Step], leaving: list[Facility]) -> BulkChanges:
    bulk = BulkChanges()
    for step in steps:
        listed, facility = step.listed, step.facility
        people = [(stored, asdict(person) if person else {}) for stored, person in step.people]
        if not facility:
            bulk.add(listed.name, listed.type, listed.address, [each for _, each in people])
            continue
        if facility.retired_at:
            bulk.reinstate(facility)
        if listed.address and not facility.address:
            bulk.give_address(facility, listed.address)
        bulk.set_people(facility, people)
        if listed.type and step.is_retyped:
            bulk.retype(facility, listed.type)
    for facility in leaving:
        bulk.retire(facility)
    return bulk
