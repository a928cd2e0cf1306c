"""Whether the disk can spare room for a file. What is left on it is for reports."""

import logging
import shutil

from service import limits
from service.core.installation import Installation

log = logging.getLogger(__name__)


def free_bytes(installation: Installation) -> int | None:
    """PostgreSQL's disk cannot be seen from here, so there only the daily limits guard it."""
    return (
        shutil.disk_usage(installation.settings.data_dir).free
        if installation.database.is_sqlite
        else None
    )


def has_room(installation: Installation, size_bytes: int) -> bool:
    if (free := free_bytes(installation)) is None:
        return True
    # It is written twice: to the write-ahead log, and then to the database.
    if free - 2 * size_bytes >= limits.FREE_DISK_BYTES:
        return True
    log.error("A file was not kept: the disk has only %d MB free.", free // limits.MEGABYTE)
    return False
