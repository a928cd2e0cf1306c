"""The imports that the command and the upload page share."""

from collections.abc import Callable
from dataclasses import replace as changed
from functools import partial
from typing import Any

from service.core.installation import Transaction
from service.releases.facility_pages.actions import pass_type_on
from service.toolkit.spreadsheets.import_plans import Plan
from service.toolkit.spreadsheets.reading import unread
from service.town.contacts.importing import plan_contacts, read_contacts
from service.town.facilities.file_reader import read_facilities
from service.town.facilities.importing import plan_facilities

IMPORTERS: dict[str, tuple[Callable[[bytes], Any], Callable[..., Plan]]] = {
    "contacts": (read_contacts, plan_contacts),
    "facilities": (read_facilities, partial(plan_facilities, retyped=pass_type_on)),
}


def read(kind: str, content: bytes, *, replace: bool) -> Callable[[Transaction], Plan]:
    """The slow part needs no transaction. What it returns compares the file with the database."""
    parse, compare = IMPORTERS[kind]
    parsed = parse(content)

    def make_plan(tx: Transaction) -> Plan:
        plan = compare(tx, parsed, replace=replace)
        return changed(plan, warnings=unread(parsed.ignored) + plan.warnings)

    return make_plan
