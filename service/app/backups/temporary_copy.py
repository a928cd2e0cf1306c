"""Reading a private copy of the database, in a folder of its own."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from service.app.backups.files import DATABASE
from service.core.errors import Refusal
from service.core.installation import Installation
from service.core.settings import Settings


def write_heads(folder: Path, file: Path) -> int:
    """A line for each journal; returns how many. Plain SQL, since the schema may be any age."""
    count = 0
    query = "SELECT reference, journal_length, journal_head FROM records ORDER BY reference"
    with closing(sqlite3.connect(folder / DATABASE)) as copy, file.open("wb") as lines:
        for reference, length, head in copy.execute(query):
            lines.write(f"{reference} {length} {head}\n".encode())
            count += 1
    return count


def schema_of(folder: Path) -> str:
    with closing(sqlite3.connect(folder / DATABASE)) as copy:
        return str(copy.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0])


def check_integrity(folder: Path) -> None:
    with closing(sqlite3.connect(folder / DATABASE)) as copy:
        if copy.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise Refusal("backups.fails_integrity_check")
        if orphan := copy.execute("PRAGMA foreign_key_check").fetchone():
            raise Refusal("backups.orphan", table=orphan[0], parent=orphan[2])


@contextmanager
def installation_in(folder: Path, settings: Settings) -> Iterator[Installation]:
    installation = Installation(replace(settings, data_dir=folder))
    try:
        yield installation
    finally:
        installation.database.engine.dispose()
