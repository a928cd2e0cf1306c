"""Files kept with a record. They live in the database, so one backup is the whole record."""

import hashlib

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.models import Attachment


def attach(
    tx: Transaction,
    record_id: int,
    *,
    kind: str,
    filename: str,
    content_type: str,
    content: bytes,
    actor: str,
) -> Attachment:
    """The journal keeps the file's hash, so a swapped file shows."""
    sha256 = hashlib.sha256(content).hexdigest()
    attachment = Attachment(
        record_id=record_id,
        kind=kind,
        filename=filename,
        content_type=content_type,
        sha256=sha256,
        created_at=tx.now,
        content=content,
    )
    tx.session.add(attachment)
    tx.session.flush()
    entries.append(tx, record_id, "attached", actor, filename=filename, sha256=sha256)
    return attachment


def first_altered(tx: Transaction, record_id: int) -> str | None:
    """The name of the first file that is no longer what the journal says was attached."""
    kept = {hashlib.sha256(each.content).hexdigest() for each in attachments_of(tx, record_id)}
    filed = (line.details for line in entries.read(tx, record_id, "attached") if line.details)
    return next((each["filename"] for each in filed if each["sha256"] not in kept), None)


def attachments_of(tx: Transaction, record_id: int, *kinds: str) -> list[Attachment]:
    query = sa.select(Attachment).where(Attachment.record_id == record_id).order_by(Attachment.id)
    return list(tx.session.scalars(query.where(Attachment.kind.in_(kinds)) if kinds else query))
