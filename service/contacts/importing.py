"""Loading the contacts file."""

from collections import Counter
from dataclasses import dataclass, replace

from service.contacts import changes, directory
from service.contacts.details import Details, identity, read_body, read_details
from service.contacts.models import Contact
from service.errors import Refusal
from service.journal import entries
from service.journal.records import town_record
from service.site import Transaction
from service.tables.problems import quoted
from service.tables.reading import Column, Table, read_table
from workflows.town import Town

#: An import holds the one writer's lock, for which reports wait.
MOST_ROWS = 1_000

COLUMNS = (
    Column("name", ("contact", "contact name", "full name"), required=True),
    Column("body", ("department", "dept", "agency"), required=True),
    Column(
        "phone",
        (
            *("phone number", "phone no", "telephone", "telephone number", "tel"),
            *("mobile", "mobile phone", "mobile number", "cell", "cell phone", "cell number"),
        ),
    ),
    Column("email", ("email address", "mail")),
    Column("channels", ("channel", "notify by", "contact by")),
    Column("step", ("steps", "escalation step", "call order")),
    Column("hours", ("duty hours", "on duty", "weekly hours")),
    # Read only to be refused: unread, it would leave a switchboard's number looking direct.
    Column("extension", ("ext", "phone extension")),
)


@dataclass(frozen=True)
class Imported:
    added: int
    updated: int
    unchanged: int
    retired: int
    #: The required bodies that have nobody who can be told.
    nobody_for: list[str]
    ignored_columns: list[str]


def import_contacts(
    tx: Transaction, content: bytes, actor: str, *, replace: bool = False
) -> Imported:
    """Nothing is written until every row has been read."""
    known = changes.by_identity(tx)
    table = read_table(content, COLUMNS)
    wanted = _read_rows(tx.town, table, known)
    counts = Counter(added=0, updated=0, unchanged=0, retired=0)
    for key, details in wanted.items():
        contact = known.get(key)
        is_new = not contact or contact.retired_at
        changed = changes.store(tx, contact, details, actor)
        counts["added" if is_new else "updated" if changed else "unchanged"] += 1
    for key, contact in known.items():
        if replace and key not in wanted and not contact.retired_at:
            changes.retire(tx, contact, actor)
            counts["retired"] += 1
    if counts.total() > counts["unchanged"]:
        entries.append(tx, town_record(tx).id, "contacts_imported", actor, **counts)
    directory.announce_change(tx)
    nobody_for = directory.unreachable(tx, tx.town.required_bodies)
    return Imported(**counts, nobody_for=nobody_for, ignored_columns=table.ignored)


def _read_rows(
    town: Town, table: Table, known: dict[tuple[str, str], Contact]
) -> dict[tuple[str, str], Details]:
    if len(table.rows) > MOST_ROWS:
        raise Refusal(f"The file has {len(table.rows):,} contacts. The limit is {MOST_ROWS:,}.")
    found: dict[tuple[str, str], tuple[int, Details]] = {}
    for row in table.rows:
        with table.problems.in_row(row.number):
            key = identity(read_body(town, row.cells["body"]), row.cells["name"])
            contact = known.get(key)
            in_use = contact if contact and not contact.retired_at else None
            typed = dict(row.cells)
            if any(map(str.isdigit, typed.get("extension", ""))):
                typed["phone"] = f"{typed.get('phone', '')} x{typed['extension']}"
            details = read_details(town, typed, in_use)
            first_row, first = found.setdefault(key, (row.number, details))
            if replace(details, name=first.name) != first:
                raise Refusal(
                    f"{quoted(details.name)} is also in row {first_row}, for the same body, with "
                    "other details. Remove one row, or give each its own name."
                )
    table.problems.refuse_if_any()
    return {key: details for key, (_, details) in found.items()}
