"""What opening a backup may take of the machine. Its sizes and its schema may be lies."""

import resource
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from service import limits
from service.core.errors import Refusal
from service.limits import MEGABYTE

#: For what a migration adds to a small database.
_SLACK_BYTES = 50 * MEGABYTE


def check_room(folder: Path, size: int, copies: int) -> None:
    """Before anything is written, since the disk is the one that the live data is on."""
    needed, free = size * copies + _SLACK_BYTES, shutil.disk_usage(folder).free
    if needed > free:
        size, free, needed = (each // MEGABYTE for each in (size, free, needed))
        raise Refusal("backups.no_room", size=size, free=free, needed=needed)


@contextmanager
def memory_capped() -> Iterator[None]:
    """Only Linux enforces it."""
    try:
        with _capped(resource.RLIMIT_DATA, _memory_in_use() + limits.BACKUP_MEMORY_BYTES):
            yield
    except MemoryError as error:
        raise Refusal("backups.too_costly", most=limits.BACKUP_MEMORY_BYTES // MEGABYTE) from error


@contextmanager
def growth_capped(database: Path) -> Iterator[None]:
    """No file may grow far past the database's size, be it the log or one that SQLite sorts in."""
    with _capped(resource.RLIMIT_FSIZE, 3 * database.stat().st_size + _SLACK_BYTES):
        yield


@contextmanager
def _capped(kind: int, most: int) -> Iterator[None]:
    soft, hard = resource.getrlimit(kind)
    if soft == resource.RLIM_INFINITY or most < soft:
        with suppress(ValueError):
            resource.setrlimit(kind, (most, hard))
    try:
        yield
    finally:
        resource.setrlimit(kind, (soft, hard))


def _memory_in_use() -> int:
    with suppress(OSError):
        return int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    return limits.BACKUP_MEMORY_BYTES
