"""Staff's changes to a facility and its people. Each goes in the facility's journal."""

from typing import Any

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries, private_links
from service.core.outbox import queue
from service.core.outbox.models import Message
from service.town.facilities.lookup import facility_record, live_facilities
from service.town.facilities.models import Facility, FacilityPerson
from workflows.releases.facility_matching import address_key, name_key
from workflows.town.profile import FacilityType

#: The purpose of an operator's private link, and the cause of the message that carries it.
OPERATOR_LINK = "operator_link"


def note(tx: Transaction, facility: Facility, kind: str, actor: str, /, **details: Any) -> None:
    entries.append(tx, facility_record(tx, facility).id, kind, actor, **details)


def likeness(name: str, address: str) -> tuple[str, str]:
    """Equal for two that are taken to be the same facility."""
    return name_key(name), address_key(address) or name_key(address)


def add_facility(
    tx: Transaction, actor: str, *, name: str, type: FacilityType | None, address: str
) -> Facility:
    _refuse_twin(tx, name, address)
    facility = Facility(name=name, type=type, address=address, people=[])
    tx.session.add(facility)
    note(tx, facility, "facility_added", actor, name=name, type=type, address=address)
    tx.session.flush()
    return facility


def change_facility(
    tx: Transaction,
    facility: Facility,
    actor: str,
    *,
    name: str,
    type: FacilityType | None,
    address: str,
) -> None:
    if (name, address) != (facility.name, facility.address):
        _refuse_twin(tx, name, address, but=facility)
    if changes := _assign(facility, name=name, type=type, address=address):
        note(tx, facility, "facility_changed", actor, changes=changes)


def retire(tx: Transaction, facility: Facility, actor: str, reason: str = "") -> None:
    if not facility.retired_at:
        facility.retired_at = tx.now
        note(tx, facility, "facility_retired", actor, reason=reason)


def reinstate(tx: Transaction, facility: Facility, actor: str, reason: str = "") -> None:
    if facility.retired_at:
        facility.retired_at = None
        note(tx, facility, "facility_reinstated", actor, reason=reason)


def add_person(
    tx: Transaction, facility: Facility, actor: str, *, name: str, phone: str, email: str
) -> None:
    if any((each.name, each.phone, each.email) == (name, phone, email) for each in facility.people):
        return
    _refuse_namesake(facility, name)
    facility.people.append(FacilityPerson(name=name, phone=phone, email=email))
    note(tx, facility, "facility_person_added", actor, name=name, phone=phone, email=email)


def change_person(
    tx: Transaction, person: FacilityPerson, actor: str, *, name: str, phone: str, email: str
) -> None:
    facility, old_email = person.facility, person.email
    if name.casefold() != person.name.casefold():
        _refuse_namesake(facility, name)
    if changes := _assign(person, name=name, phone=phone, email=email):
        note(tx, facility, "facility_person_changed", actor, name=name, changes=changes)
        _end_link_unless_shared(tx, facility, old_email)


def remove_person(tx: Transaction, person: FacilityPerson, actor: str, reason: str = "") -> None:
    facility = person.facility
    tx.session.delete(person)
    tx.session.flush()
    tx.session.expire(facility, ["people"])
    named = person.name or person.email or person.phone
    note(tx, facility, "facility_person_removed", actor, name=named, reason=reason)
    _end_link_unless_shared(tx, facility, person.email)


def end_link(tx: Transaction, facility: Facility, email: str) -> None:
    if facility.record_id and email:
        private_links.revoke(tx, facility.record_id, OPERATOR_LINK, email)
        unsent = Message.cause == OPERATOR_LINK, Message.address == email
        queue.cancel(tx, facility.record_id, *unsent)


def _end_link_unless_shared(tx: Transaction, facility: Facility, email: str) -> None:
    if all(each.email != email for each in facility.people):
        end_link(tx, facility, email)


def _assign(row: Facility | FacilityPerson, **wanted: Any) -> dict[str, list[Any]]:
    """Returns each field that changed, with what it was and what it is."""
    changes = {k: [getattr(row, k), v] for k, v in wanted.items() if getattr(row, k) != v}
    for field in changes:
        setattr(row, field, wanted[field])
    return changes


def _refuse_twin(tx: Transaction, name: str, address: str, but: Facility | None = None) -> None:
    if not name_key(name):
        raise Refusal("facility_list.enter_name", field="name")
    same_name: sa.Select[Facility] = live_facilities().filter_by(name_key=name_key(name))
    for other in tx.session.scalars(same_name):
        if other is not but and likeness(other.name, other.address) == likeness(name, address):
            raise Refusal("facility_list.already_registered", other=other, field="name")


def _refuse_namesake(facility: Facility, name: str) -> None:
    if any(each.name.casefold() == name.casefold() for each in facility.people):
        raise Refusal("facility_list.already_listed", name=name, field="name")
