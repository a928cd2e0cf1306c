"""Each record's append-only, hash-chained list of what happened."""

import hashlib
import json
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Entry, Payload, Record
from service.core.journal.tokens import without_tokens

SYSTEM = "Spillwire"
#: The entry that accounts for the erased payloads before it.
DISPOSED = "disposed"


@dataclass(frozen=True)
class NewEntry:
    record_id: int
    kind: str
    actor: str
    details: Mapping[str, Any]


@dataclass(frozen=True)
class JournalLine:
    """An entry as people read it."""

    position: int
    at: datetime
    kind: str
    actor: str
    details: Mapping[str, Any]


def append(tx: Transaction, record_id: int, kind: str, actor: str, /, **details: Any) -> None:
    append_all(tx, [NewEntry(record_id, kind, actor, details)])


def append_all(tx: Transaction, events: Sequence[NewEntry]) -> None:
    if not events:
        return
    entries, payloads = [], []
    for event in events:
        record = tx.session.get_one(Record, event.record_id)
        salt = secrets.token_hex(16)
        said = {"actor": event.actor, "details": event.details}
        # Once it is hashed, a link in it could never be taken out.
        content = without_tokens(json.dumps(said, default=_plain))
        digest = _sha256(salt, content)
        record.journal_length += 1
        record.journal_head = _link(
            record.journal_head, record.reference, record.journal_length, tx.now, event.kind, digest
        )
        key = {"record_id": record.id, "position": record.journal_length}
        entries.append(
            key | {"at": tx.now, "kind": event.kind, "digest": digest, "hash": record.journal_head}
        )
        payloads.append(key | {"salt": salt, "content": content})
    connection = tx.session.connection()
    connection.execute(sa.insert(Entry), entries)
    connection.execute(sa.insert(Payload), payloads)


def read(tx: Transaction, record_id: int, *kinds: str) -> list[JournalLine]:
    query = _with_payloads(record_id)
    query = query.where(Entry.kind.in_(kinds)) if kinds else query
    lines = []
    for entry, payload in tx.session.execute(query):
        content = json.loads(payload.content) if payload else {"actor": "", "details": {}}
        lines.append(JournalLine(entry.position, entry.at, entry.kind, **content))
    return lines


def first_fault(tx: Transaction, record: Record) -> int | None:
    """The position of the record's first altered or missing entry.

    A payload may be gone only if a later entry, itself whole, records the disposal.
    """
    rows = tx.session.execute(_with_payloads(record.id)).all()
    disposals = (entry.position for entry, payload in rows if payload and entry.kind == DISPOSED)
    disposed_at = max(disposals, default=0)
    head, position = "", 0
    for position, (entry, payload) in enumerate(rows, 1):
        head = _link(head, record.reference, position, entry.at, entry.kind, entry.digest)
        if payload:
            is_sound = _sha256(payload.salt, payload.content) == entry.digest
        else:
            is_sound = position < disposed_at
        if head != entry.hash or not is_sound:
            return position
    whole = (position, head) == (record.journal_length, record.journal_head)
    return None if whole else min(position + 1, max(record.journal_length, 1))


def _with_payloads(record_id: int) -> sa.Select[Entry, Payload]:
    query = sa.select(Entry, Payload).outerjoin(Payload)
    return query.where(Entry.record_id == record_id).order_by(Entry.position)


def _link(before: str, reference: str, position: int, at: datetime, kind: str, digest: str) -> str:
    instant = at.astimezone(UTC).isoformat(timespec="microseconds")
    return _sha256(before, reference, str(position), instant, kind, digest)


def _sha256(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def _plain(value: Any) -> str:
    return str(value.isoformat())
