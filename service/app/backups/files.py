"""The files of a data folder, and putting one in place so that it survives a power cut."""

import os
from pathlib import Path

DATABASE = "spillwire.db"
COOKIE_KEY = "secret.key"
#: SQLite applies these to whichever file has the database's name, so they move with it.
DATABASE_FILES = (DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm", f"{DATABASE}-journal")


def put_in_place(draft: Path, path: Path) -> None:
    """Whole or not at all, for its owner alone. Both must be on one file system."""
    draft.chmod(0o600)
    flush(draft)
    draft.replace(path)
    flush(path.parent)


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
