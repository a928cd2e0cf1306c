"""Changes to contacts and their days away. Each is journalled on the town's record."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import date
from typing import Any

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import town_record
from service.town.contacts.details import ContactDetails, identity
from service.town.contacts.directory import announce_change
from service.town.contacts.models import Absence, Contact

#: The journal entries that tell of one contact.
KINDS = (
    "contact_added",
    "contact_changed",
    "contact_retired",
    "contact_reinstated",
    "absence_added",
    "absence_cancelled",
)


def by_identity(tx: Transaction) -> dict[tuple[str, str], Contact]:
    """Retired contacts too, except where one in use has the same body and name."""
    query = sa.select(Contact).order_by(Contact.retired_at.is_(None), Contact.id)
    return {identity(each.body, each.name): each for each in tx.session.scalars(query)}


def save_contact(
    tx: Transaction, contact: Contact | None, details: ContactDetails, actor: str
) -> None:
    """Add one, if `contact` is None. Adding one that was retired brings it back."""
    namesake = by_identity(tx).get(identity(details.body, details.name))
    if namesake and namesake is not contact and not namesake.retired_at:
        body = tx.town.body_name(details.body)
        raise Refusal("contacts.namesake", body=body, name=namesake.name, field="name")
    if store(tx, contact or namesake, details, actor):
        announce_change(tx)


def retire_contact(tx: Transaction, contact: Contact, actor: str, reason: str = "") -> None:
    if not contact.retired_at:
        retire(tx, contact, actor, reason)
        announce_change(tx)


def bring_back(tx: Transaction, contact: Contact, actor: str, reason: str) -> None:
    if not contact.retired_at:
        return
    namesake = by_identity(tx)[identity(contact.body, contact.name)]
    if not namesake.retired_at:
        raise Refusal("contacts.back_already", name=namesake.name)
    contact.retired_at = None
    journal(tx, contact, "contact_reinstated", actor, reason=reason)
    announce_change(tx)


def retired(tx: Transaction) -> list[Contact]:
    """Those that could be brought back, the last to go first."""
    gone = (each for each in by_identity(tx).values() if each.retired_at)
    known = (each for each in gone if each.body in tx.town.bodies)
    return sorted(known, key=lambda each: each.retired_at or tx.now, reverse=True)


def store(tx: Transaction, contact: Contact | None, details: ContactDetails, actor: str) -> bool:
    """True if anything changed. The caller announces it."""
    fields = asdict(details)
    if contact and not contact.retired_at:
        was = {name: old for name in fields if (old := getattr(contact, name)) != fields[name]}
        if not was:
            return False
        kind, more = "contact_changed", {"was": was}
    else:
        kind, more = "contact_added", {}
    contact = contact or Contact()
    for name, value in (fields | {"retired_at": None}).items():
        setattr(contact, name, value)
    tx.session.add(contact)
    tx.session.flush()
    journal(tx, contact, kind, actor, **fields, **more)
    return True


def retire(tx: Transaction, contact: Contact, actor: str, reason: str = "") -> None:
    """The caller announces it."""
    contact.retired_at = tx.now
    journal(tx, contact, "contact_retired", actor, reason=reason)


def journal(tx: Transaction, contact: Contact, kind: str, actor: str, **details: Any) -> None:
    who = {"contact_id": contact.id, "body": contact.body, "name": contact.name}
    entries.append(tx, tx.once(town_record).id, kind, actor, **who | details)


def absences_not_over(tx: Transaction) -> Sequence[Absence]:
    query = sa.select(Absence).where(Absence.last_on >= tx.today).order_by(Absence.first_on)
    return tx.session.scalars(query).all()


def add_absence(
    tx: Transaction,
    contact: Contact,
    first_on: date,
    last_on: date,
    stand_in_id: int | None,
    actor: str,
) -> None:
    if last_on < first_on:
        raise Refusal("contacts.ends_before_start", field="last_on")
    if last_on < tx.today:
        raise Refusal("contacts.days_over", field="last_on")
    stand_in = tx.session.get(Contact, stand_in_id) if stand_in_id else None
    if stand_in_id and (not stand_in or stand_in.retired_at or stand_in is contact):
        raise Refusal("contacts.bad_stand_in", field="stand_in")
    for other in absences_not_over(tx):
        if other.contact_id != contact.id or other.last_on < first_on or last_on < other.first_on:
            continue
        # The same form, sent twice.
        if (other.first_on, other.last_on, other.stand_in_id) == (first_on, last_on, stand_in_id):
            return
        raise Refusal("contacts.already_away", name=contact.name, field="first_on")
    days = {"first_on": first_on, "last_on": last_on}
    tx.session.add(Absence(contact_id=contact.id, stand_in_id=stand_in_id, **days))
    journal(tx, contact, "absence_added", actor, stand_in=stand_in.name if stand_in else "", **days)
    announce_change(tx)


def cancel_absence(
    tx: Transaction, contact: Contact, absence_id: int, actor: str, reason: str = ""
) -> None:
    absence = tx.find(Absence, absence_id)
    if not absence or absence.contact_id != contact.id or absence.last_on < tx.today:
        raise Refusal("edit_forms.gone_already")
    days = {"first_on": absence.first_on, "last_on": absence.last_on}
    tx.session.delete(absence)
    journal(tx, contact, "absence_cancelled", actor, reason=reason, **days)
    announce_change(tx)
