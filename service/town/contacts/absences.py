"""Entering and cancelling the days on which a contact is away."""

from collections.abc import Sequence
from datetime import date

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.town.contacts.changes import journal
from service.town.contacts.directory import announce_change
from service.town.contacts.models import Absence, Contact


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


def cancel_absence(tx: Transaction, contact: Contact, absence_id: int, actor: str) -> None:
    for absence in absences_not_over(tx):
        if (absence.id, absence.contact_id) == (absence_id, contact.id):
            days = {"first_on": absence.first_on, "last_on": absence.last_on}
            tx.session.delete(absence)
            journal(tx, contact, "absence_cancelled", actor, **days)
            announce_change(tx)
