"""Keeping a map's file while its preview is read: in pieces, so that no report waits for it."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column
from werkzeug.datastructures import FileStorage

from service import limits
from service.core.db import Model
from service.core.errors import Refusal
from service.core.installation import Installation
from service.core.journal.attachments import has_room
from service.desk.imports import pending_files
from service.desk.imports.models import Upload
from service.places.map_files.archives import zipped
from service.toolkit.staging import batches

#: Of its `Upload`, which holds no content.
KIND = "map"


class UploadPiece(Model):
    __tablename__ = "upload_pieces"

    id: Mapped[int] = mapped_column(primary_key=True)
    #: No foreign key, which would have all of them deleted in one transaction.
    token: Mapped[str] = mapped_column(index=True)
    content: Mapped[bytes]


def hold(installation: Installation, files: Sequence[FileStorage], actor: str) -> Upload:
    """Several files, such as a shapefile's parts, are kept as one archive."""
    if not (parts := {file.filename or "": file.read() for file in files if file}):
        raise Refusal("map_uploads.no_file")
    name = min(parts, key=lambda name: (not name.lower().endswith(".shp"), name))
    content = zipped(parts) if len(parts) > 1 else parts[name]
    if not has_room(installation, len(content)):
        raise Refusal("map_uploads.no_room")
    with installation.writing() as tx:
        upload = pending_files.hold(tx, KIND, name, b"", actor, replace=False)
    starts = range(0, len(content), limits.MEGABYTE)
    pieces = ({"content": content[start : start + limits.MEGABYTE]} for start in starts)
    insert = sa.insert(UploadPiece).values(token=upload.token)
    batches.insert(installation, insert, pieces, lambda _: None)
    sweep(installation)
    return upload


def content_of(installation: Installation, upload: Upload) -> bytes:
    query = sa.select(UploadPiece.content).filter_by(token=upload.token).order_by(UploadPiece.id)
    with installation.reading() as tx:
        return b"".join(tx.session.scalars(query))


def sweep(installation: Installation) -> None:
    """Clears away the pieces of files that have been imported, or have waited too long."""
    waiting = sa.select(Upload.token).where(Upload.outcome.is_(None))
    batches.delete(installation, UploadPiece.__table__, UploadPiece.token.not_in(waiting))
