"""Files kept with a record. They live in the database, so one backup is the whole record."""

import hashlib
import logging
import shutil

import sqlalchemy as sa

from service import limits
from service.core.errors import Refusal
from service.core.installation import Installation, Transaction
from service.core.journal import entries
from service.core.journal.models import Attachment

log = logging.getLogger(__name__)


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
    contents = sa.select(Attachment.content).filter_by(record_id=record_id)
    one_by_one = tx.session.scalars(contents.execution_options(yield_per=1))
    kept = {hashlib.sha256(content).hexdigest() for content in one_by_one}
    filed = (line.details for line in entries.read(tx, record_id, "attached") if line.details)
    return next((each["filename"] for each in filed if each["sha256"] not in kept), None)


def attachments_of(tx: Transaction, record_id: int, *kinds: str) -> list[Attachment]:
    query = sa.select(Attachment).where(Attachment.record_id == record_id).order_by(Attachment.id)
    return list(tx.session.scalars(query.where(Attachment.kind.in_(kinds)) if kinds else query))


_TYPES = {
    b"%PDF-": ("pdf", "application/pdf"),
    b"\xff\xd8\xff": ("jpg", "image/jpeg"),
    b"\x89PNG\r\n\x1a\n": ("png", "image/png"),
    b"II*\x00": ("tif", "image/tiff"),
    b"MM\x00*": ("tif", "image/tiff"),
}


def type_of(scan: bytes, field: str = "scan") -> tuple[str, str]:
    """Its extension and content type, by what is in it and not by its name."""
    if len(scan) > limits.SCAN_BYTES:
        megabytes = limits.SCAN_BYTES // limits.MEGABYTE
        raise Refusal("journal.scan_too_large", megabytes=megabytes, field=field)
    for signature, kind in _TYPES.items():
        if scan.startswith(signature):
            return kind
    raise Refusal("journal.scan_type", field=field)


def file_scan(
    tx: Transaction, record_id: int, kind: str, name: str, scan: bytes, actor: str
) -> Attachment:
    """The same file is kept once."""
    extension, content_type = type_of(scan)
    sha256 = hashlib.sha256(scan).hexdigest()
    same = (each for each in attachments_of(tx, record_id, kind) if each.sha256 == sha256)
    return next(same, None) or attach(
        tx,
        record_id,
        kind=kind,
        filename=f"{name}.{extension}",
        content_type=content_type,
        content=scan,
        actor=actor,
    )


def free_bytes(installation: Installation) -> int | None:
    """PostgreSQL's disk cannot be seen from here, so there only the daily limits guard it."""
    if not installation.database.is_sqlite:
        return None
    return shutil.disk_usage(installation.settings.data_dir).free


def has_room(installation: Installation, size_bytes: int) -> bool:
    """Whether the disk can spare room for a file. What is left on it is for reports."""
    free = free_bytes(installation)
    # It is written twice: to the write-ahead log, and then to the database.
    if free is None or free - 2 * size_bytes >= limits.FREE_DISK_BYTES:
        return True
    log.error("A file was not kept: the disk has only %d MB free.", free // limits.MEGABYTE)
    return False
