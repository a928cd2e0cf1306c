"""The backup file: a ZIP archive, which docs/reference/backups.md describes.

Every later release must open what this one writes. Add members and manifest fields freely, and
change the meaning of none.
"""

import hashlib
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Annotated

import msgspec

from service.app.backups import caps
from service.app.backups.swap_in import DATABASE
from service.core.errors import Refusal

HEADS = "heads.txt"
_MANIFEST = "manifest.json"
#: An older backup has `secret.key` too. It is left there, since it would open the server.
_MEMBERS = (DATABASE, HEADS)
_FORMAT = "spillwire-backup"
_VERSION = 1
_CHUNK_BYTES = 1 << 20
_SQLITE_MARK = b"SQLite format 3\0"
#: What zipfile and msgspec raise, depending on which byte is wrong.
_UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    msgspec.MsgspecError,
    EOFError,
    KeyError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


class _Label(msgspec.Struct):
    """All that can be assumed of a later version's manifest."""

    format: str
    version: int


class Manifest(_Label):
    taken_at: Annotated[datetime, msgspec.Meta(tz=True)]
    schema: str
    records: int
    #: By member's name.
    sha256: dict[str, str]

    @property
    def heads_digest(self) -> str:
        return self.sha256[HEADS]


def pack(folder: Path, file: Path, *, taken_at: datetime, schema: str, records: int) -> Manifest:
    members = [folder / name for name in _MEMBERS]
    digests = {member.name: digest_of(member) for member in members}
    manifest = Manifest(_FORMAT, _VERSION, taken_at, schema, records, digests)
    # Photos do not shrink, so a higher level would cost much time for little room.
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
        for member in members:
            # Whoever unzips it by hand gets this mode.
            member.chmod(0o600)
            archive.write(member, member.name)
    return manifest


def is_backup(file: Path) -> bool:
    try:
        _read_manifest(file)
    except Refusal:
        return False
    return True


def unpack(file: Path, folder: Path) -> Manifest:
    """Only members of known names are written, and each must match its digest."""
    text = _read_manifest(file)
    with _reading():
        if msgspec.json.decode(text, type=_Label).version > _VERSION:
            raise Refusal("backups.too_new")
        manifest = msgspec.json.decode(text, type=Manifest)
    _check_sizes(file, folder)
    for name in _MEMBERS:
        with (folder / name).open("wb") as copy:
            copy.writelines(_chunks(file, name))
        if digest_of(folder / name) != manifest.sha256.get(name):
            raise Refusal("backups.altered", name=name)
    return manifest


def digest_of(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _check_sizes(file: Path, folder: Path) -> None:
    with _reading(), zipfile.ZipFile(file) as archive:
        size = archive.getinfo(DATABASE).file_size
        if archive.getinfo(HEADS).file_size > size:
            raise ValueError
        with _open(archive, DATABASE) as database:
            header = database.read(100)
    if not header.startswith(_SQLITE_MARK):
        raise Refusal("backups.not_a_database", database=DATABASE)
    # One copy to check, its log while it is migrated or copied, and one in the data folder.
    caps.check_room(folder, size, copies=3)
    page_bytes, pages = int.from_bytes(header[16:18]), int.from_bytes(header[28:32])
    if size != pages * (65536 if page_bytes == 1 else page_bytes):
        raise Refusal("backups.wrong_size", database=DATABASE)


def _open(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    # Only these two are expanded a piece at a time, and no further than the declared size.
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refusal("backups.unusual_compression")
    return archive.open(name)


def _read_manifest(file: Path) -> bytes:
    if not file.is_file():
        raise Refusal.worded("It is not a file." if file.exists() else "There is no such file.")
    with file.open("rb") as opened, _reading(), zipfile.ZipFile(opened) as archive:
        with _open(archive, _MANIFEST) as member:
            text = member.read(_CHUNK_BYTES)
        if msgspec.json.decode(text, type=_Label).format != _FORMAT:
            raise ValueError
    return text


def _chunks(file: Path, name: str) -> Iterator[bytes]:
    """A generator, so that a full disk at the other end is not taken for a damaged backup."""
    with _reading(), zipfile.ZipFile(file) as archive, _open(archive, name) as member:
        while chunk := member.read(_CHUNK_BYTES):
            yield chunk


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except _UNREADABLE as error:
        raise Refusal("backups.damaged") from error
