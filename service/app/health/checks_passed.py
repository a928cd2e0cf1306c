"""What has been seen to work, kept in the town's journal.

A proof speaks only for the settings under which it was made, so a changed key or address has to
be proved again.
"""

import hashlib
from typing import Any

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.entries import JournalLine
from service.core.journal.records import TOWN_REFERENCE, find_record, town_record

CHECKED = "setup_checked"
WEBHOOK_SEEN = "webhook_seen"


def keep(tx: Transaction, kind: str, actor: str, basis: list[str], **details: Any) -> None:
    entries.append(tx, town_record(tx).id, kind, actor, basis=_digest(basis), **details)


def latest(tx: Transaction, kind: str, basis: list[str]) -> JournalLine | None:
    wanted = (kind, _digest(basis))
    lines = reversed(tx.once(_all))
    return next((line for line in lines if (line.kind, line.details.get("basis")) == wanted), None)


def _all(tx: Transaction) -> list[JournalLine]:
    town = find_record(tx, TOWN_REFERENCE)
    return entries.read(tx, town.id, CHECKED, WEBHOOK_SEEN) if town else []


def _digest(basis: list[str]) -> str:
    """The secrets among these are long and random, so it gives none of them away."""
    return hashlib.sha256("\n".join(basis).encode()).hexdigest()[:16]
