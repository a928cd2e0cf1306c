"""Reading a zip archive in memory, within limits. Nothing is ever extracted to disk."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import PurePosixPath

from service import limits
from service.core.errors import Refusal
from service.toolkit.spreadsheets.import_plans import quoted

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)
_ENCRYPTED = 0x1
#: However well it packed, a file of this size does no harm.
_SMALL_BYTES = limits.MEGABYTE


def zipped(files: Mapping[str, bytes]) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


class Archive:
    def __init__(self, content: bytes, within: "Archive | None" = None) -> None:
        """One that came out of another shares its allowance."""
        # Counted before the directory is parsed, which for millions of entries would be slow.
        if content.count(b"PK\x01\x02") > limits.ARCHIVE_FILES:
            raise Refusal("map_archives.too_many_files")
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        except _DAMAGE as error:
            raise Refusal("map_archives.cut_short") from error
        listed = (
            (PurePosixPath(info.filename.replace("\\", "/")), info) for info in self._zip.infolist()
        )
        self._files = {
            path: info
            for path, info in listed
            if path.name[:1] not in ("", ".") and "__MACOSX" not in path.parts and not info.is_dir()
        }
        self._outermost: Archive = within._outermost if within else self
        self._expanded = 0

    def ending(self, *suffixes: str) -> list[PurePosixPath]:
        return sorted(path for path in self._files if path.suffix.lower() in suffixes)

    def beside(self, path: PurePosixPath, suffix: str) -> PurePosixPath | None:
        wanted = str(path.with_suffix(suffix)).lower()
        return next((each for each in self._files if str(each).lower() == wanted), None)

    def read(self, path: PurePosixPath) -> bytes:
        info = self._files[path]
        self._outermost._expanded += info.file_size
        if self._outermost._expanded > limits.MAP_EXPANDED_BYTES:
            raise Refusal("map_archives.expands", name=quoted(path.name))
        if info.file_size > max(_SMALL_BYTES, info.compress_size * limits.MAP_EXPANSION_TIMES):
            raise Refusal("map_archives.expands_many_times", name=quoted(path.name))
        if info.flag_bits & _ENCRYPTED:
            raise Refusal("map_archives.password")
        # Only these two are expanded no further than the size that the archive declares.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refusal("map_archives.compression")
        try:
            with self._zip.open(info) as opened:
                return opened.read(info.file_size)
        except _DAMAGE as error:
            raise Refusal("map_archives.damaged", name=quoted(path.name)) from error
