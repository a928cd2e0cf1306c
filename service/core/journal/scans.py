"""Filing the scan of a signed paper."""

import hashlib

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal.attachments import attach, attachments_of
from service.core.journal.models import Attachment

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
