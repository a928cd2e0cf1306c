"""Adding, changing and retiring contacts. Each change is journalled on the town's record."""

from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import town_record
from service.town.contacts.details import ContactDetails, identity
from service.town.contacts.directory import announce_change
from service.town.contacts.models import Contact

#: The journal entries that tell of one contact.
KINDS = (
    "contact_added",
    "contact_changed",
    "contact_retired",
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


def retire_contact(tx: Transaction, contact: Contact, actor: str) -> None:
    if not contact.retired_at:
        retire(tx, contact, actor)
        announce_change(tx)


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


def retire(tx: Transaction, contact: Contact, actor: str) -> None:
    """The caller announces it."""
    contact.retired_at = tx.now
    journal(tx, contact, "contact_retired", actor)


def journal(tx: Transaction, contact: Contact, kind: str, actor: str, **details: Any) -> None:
    who = {"contact_id": contact.id, "body": contact.body, "name": contact.name}
    entries.append(tx, tx.once(town_record).id, kind, actor, **who | details)
