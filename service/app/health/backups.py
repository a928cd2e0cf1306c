"""Whether the town has a recent backup. One that was killed or never started leaves no entry."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.entries import JournalLine
from service.core.journal.models import Entry, Payload
from service.core.journal.records import TOWN_REFERENCE, find_record
from service.core.providers.configured import configured_channels

#: A nightly backup that is half a day late.
OVERDUE_AFTER = timedelta(hours=36)
TAKEN, FAILED, DOWNLOADED = "backup_taken", "backup_failed", "backup_downloaded"
REHEARSED, WITHDRAWN = "restore_rehearsed", "rehearsal_withdrawn"


@dataclass(frozen=True)
class BackupState:
    taken_at: datetime | None = None
    #: None if no backup is owed.
    due_at: datetime | None = None
    #: "backup_failed" or "backup_overdue", as templates/app/messages/troubles.txt words them.
    trouble: str | None = None
    detail: str = ""
    is_sqlite: bool = True
    #: Where the last good one was written, if Spillwire wrote it.
    file: str = ""


def backup_state(tx: Transaction) -> BackupState:
    town, installation = find_record(tx, TOWN_REFERENCE), tx.installation
    # Only the demo, whose records are thrown away, has channels with no provider behind them.
    if not town or installation.channels != configured_channels(installation.settings):
        return BackupState()
    taken, of_taken = _latest(tx, town.id, TAKEN)
    failed, of_failed = _latest(tx, town.id, FAILED)
    days, taken_at = of_taken.get("good_for_days"), taken.at if taken else None
    due_at = (taken_at or town.created_at) + (timedelta(days=days) if days else OVERDUE_AFTER)
    trouble, detail = "backup_overdue" if tx.now >= due_at else None, ""
    if failed and not (taken and taken.position > failed.position):
        trouble, detail = "backup_failed", of_failed.get("detail", "")
    is_sqlite = installation.database.is_sqlite
    return BackupState(taken_at, due_at, trouble, detail, is_sqlite, of_taken.get("file", ""))


def last_rehearsal(tx: Transaction) -> JournalLine | None:
    if not (town := find_record(tx, TOWN_REFERENCE)):
        return None
    withdrawn = {line.details["withdraws"] for line in entries.read(tx, town.id, WITHDRAWN)}
    lines = reversed(entries.read(tx, town.id, REHEARSED))
    return next((line for line in lines if line.position not in withdrawn), None)


def _latest(tx: Transaction, record_id: int, kind: str) -> tuple[Entry | None, dict[str, Any]]:
    """With its details. The board asks each time, so the years before are not read."""
    query = sa.select(Entry, Payload.content).join(Payload)
    query = query.where(Entry.record_id == record_id, Entry.kind == kind)
    row = tx.session.execute(query.order_by(Entry.position.desc()).limit(1)).first()
    return (row[0], json.loads(row[1])["details"]) if row else (None, {})
