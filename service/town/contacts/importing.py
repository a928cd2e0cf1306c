"""Loading the contacts file."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import town_record
from service.toolkit.spreadsheets import import_plans
from service.toolkit.spreadsheets.contact_cells import PHONE_HEADINGS
from service.toolkit.spreadsheets.import_plans import Change, Plan, RowOutcome, quoted
from service.toolkit.spreadsheets.reading import Column, Options, Table
from service.town.contacts import changes, directory
from service.town.contacts.details import ContactDetails, identity, read_body, read_details
from service.town.contacts.models import Absence, Contact
from service.town.contacts.warnings import turns_left_by
from workflows.common.addresses import show_phone
from workflows.town.profile import Town

COLUMNS = (
    Column("name", ("contact", "contact name", "contact person", "full name"), required=True),
    Column("body", ("department", "dept", "agency"), required=True),
    Column("phone", PHONE_HEADINGS),
    Column("email", ("email address", "mail")),
    Column("channels", ("channel", "notify by", "contact by")),
    Column("step", ("steps", "escalation step", "call order")),
    Column("hours", ("duty hours", "on duty", "weekly hours")),
    # Read only to be refused: unread, it would leave a switchboard's number looking direct.
    Column("extension", ("ext", "phone extension")),
)


def plan_contacts(tx: Transaction, table: Table, options: Options) -> Plan:
    table.refuse_over(limits.CONTACT_ROWS, "contacts")
    tables = (Contact.__table__, Absence.__table__)
    still_holds = import_plans.unchanged(
        tx, *(each.select().order_by(each.c.id) for each in tables)
    )
    known = changes.by_identity(tx)
    wanted = _read_rows(tx.town, table, known)
    in_use = {key: contact for key, contact in known.items() if not contact.retired_at}
    others = [contact for key, contact in in_use.items() if key not in wanted]
    leaving, staying = (others, []) if options.replace else ([], others)
    listed = [_change(tx.town, in_use.get(key), details) for key, details in wanted.items()]
    listed += [
        Change(RowOutcome.RETIRED, each.name, tx.town.body_name(each.body)) for each in leaving
    ]

    stored = [
        (contact.id if (contact := known.get(key)) else None, asdict(details))
        for key, details in wanted.items()
    ]

    def carry_out(tx: Transaction, actor: str) -> None:
        _write(tx, stored, [each.id for each in leaving], actor)
        if plan.changes_anything:
            import_plans.journal_import(tx, "contacts", actor, **plan.counts)
        directory.announce_change(tx)

    after = [*staying, *(Contact(**asdict(details)) for details in wanted.values())]
    plan = Plan(listed, list(_warnings(tx, after, leaving)), still_holds, carry_out)
    return plan


def _write(
    tx: Transaction, stored: list[tuple[int | None, dict[str, Any]]], leaving: list[int], actor: str
) -> None:
    """As `changes.store` and `changes.retire` would, but in a few statements for them all."""
    known = {each.id: each for each in tx.session.scalars(sa.select(Contact))}
    notes: list[tuple[Contact, str, dict[str, Any]]] = []
    for contact_id, fields in stored:
        contact = known[contact_id] if contact_id else Contact()
        if not contact_id or contact.retired_at:
            notes.append((contact, "contact_added", fields))
        elif was := {k: old for k, new in fields.items() if (old := getattr(contact, k)) != new}:
            notes.append((contact, "contact_changed", fields | {"was": was}))
        else:
            continue
        for name, value in (fields | {"retired_at": None}).items():
            setattr(contact, name, value)
        tx.session.add(contact)
    for contact in map(known.__getitem__, leaving):
        contact.retired_at = tx.now
        notes.append((contact, "contact_retired", {}))
    tx.session.flush()
    town = town_record(tx)
    said = (
        (kind, {"contact_id": each.id, "body": each.body, "name": each.name} | details)
        for each, kind, details in notes
    )
    entries.append_all(tx, [entries.NewEntry(town.id, kind, actor, more) for kind, more in said])


def _change(town: Town, contact: Contact | None, details: ContactDetails) -> Change:
    found = import_plans.differences(_shown(contact) if contact else {}, _shown(details))
    if not contact:
        outcome, found = RowOutcome.ADDED, tuple(each for each in found if each.field != "name")
    else:
        outcome = RowOutcome.UPDATED if found else RowOutcome.UNCHANGED
    return Change(outcome, details.name, town.body_name(details.body), found)


def _shown(contact: Contact | ContactDetails) -> dict[str, str]:
    return {
        "name": contact.name,
        "phone": show_phone(contact.phone),
        "email": contact.email,
        "channels": " ".join(contact.channels),
        "step": str(contact.step),
        "hours": contact.hours,
    }


def _warnings(tx: Transaction, after: list[Contact], leaving: list[Contact]) -> Iterator[str]:
    warn = partial(tx.phrase, "import_warnings")
    reached = {each.body for each in after if directory.routes_to(tx, each, each.body)[0]}
    for body in dict.fromkeys((*tx.town.required_bodies, *(each.body for each in leaving))):
        if body not in reached:
            yield warn("nobody", body=body)
    gone = {each.id for each in leaving}
    standing_in = {a.stand_in_id for a in changes.absences_not_over(tx) if a.contact_id not in gone}
    yield from (warn("stand_in", name=each.name) for each in leaving if each.id in standing_in)
    yield from turns_left_by(tx, leaving)


def _read_rows(
    town: Town, table: Table, known: dict[tuple[str, str], Contact]
) -> dict[tuple[str, str], ContactDetails]:
    found: dict[tuple[str, str], tuple[int, ContactDetails]] = {}
    for row in table.rows:
        with table.problems.in_row(row.number):
            key = identity(read_body(town, row.cells["body"]), row.cells["name"])
            contact = known.get(key)
            in_use = contact if contact and not contact.retired_at else None
            typed = dict(row.cells)
            if any(map(str.isdigit, typed.get("extension", ""))):
                typed["phone"] = f"{typed.get('phone', '')} x{typed['extension']}"
            details = read_details(town, typed, in_use)
            number, first = found.setdefault(key, (row.number, details))
            if replace(details, name=first.name) != first:
                raise Refusal("contacts.repeated", name=quoted(details.name), row=number)
    table.problems.refuse_if_any()
    return {key: details for key, (_, details) in found.items()}
