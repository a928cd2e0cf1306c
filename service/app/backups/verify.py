"""Checking the record, whether it is the live one or a private copy of a backup."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import sqlalchemy as sa

from service.app.backups.swap_in import DATABASE
from service.core.clock import Clock
from service.core.errors import Refusal
from service.core.installation import Installation, Transaction
from service.core.journal.attachments import first_altered
from service.core.journal.entries import first_fault
from service.core.journal.models import Record
from service.core.settings import Settings

#: `migrate` does not put back those that feed the search index. In this form they can do no more.
_INDEX_TRIGGER = re.compile(
    r"CREATE TRIGGER search_texts_\w+ AFTER [\w ]+ ON search_texts BEGIN "
    r"(INSERT INTO search_index \([\w, ]+\) VALUES \([\w.,' ]+\); ?){1,2} ?END"
)


def verify_records(tx: Transaction) -> int:
    """Returns how many there are, or refuses by naming the first entry or file that was altered."""
    count = 0
    records = sa.select(Record).order_by(Record.id).execution_options(yield_per=500)
    with closing(tx.session.scalars(records)) as found:
        for record in found:
            if position := first_fault(tx, record):
                raise Refusal(
                    "backups.entry_altered", position=position, reference=record.reference
                )
            if filename := first_altered(tx, record.id):
                raise Refusal("backups.file_altered", filename=filename, reference=record.reference)
            count += 1
    return count


def write_heads(folder: Path, file: Path) -> int:
    """A line for each journal; returns how many. Plain SQL, since the schema may be any age."""
    query = "SELECT reference, journal_length, journal_head FROM records ORDER BY reference"
    with closing(sqlite3.connect(folder / DATABASE)) as copy:
        rows = copy.execute(query).fetchall()
    file.write_bytes("".join(f"{name} {length} {head}\n" for name, length, head in rows).encode())
    return len(rows)


def schema_of(folder: Path) -> str:
    with closing(sqlite3.connect(folder / DATABASE)) as copy:
        return str(copy.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0])


def disarm(folder: Path) -> None:
    """A view or a trigger is a program that reading would run. `migrate` puts ours back."""
    with closing(sqlite3.connect(folder / DATABASE, isolation_level=None)) as copy:
        copy.execute("BEGIN")
        for kind, name, sql in copy.execute("SELECT type, name, sql FROM sqlite_master").fetchall():
            if kind.lower() in ("view", "trigger") and not _INDEX_TRIGGER.fullmatch(sql):
                quoted = name.replace('"', '""')
                copy.execute(f'DROP {kind} IF EXISTS "{quoted}"')
        copy.execute("COMMIT")


def check_integrity(folder: Path) -> None:
    with closing(sqlite3.connect(folder / DATABASE)) as copy:
        if copy.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise Refusal("backups.fails_integrity_check")
        if orphan := copy.execute("PRAGMA foreign_key_check").fetchone():
            raise Refusal("backups.orphan", table=orphan[0], parent=orphan[2])


@contextmanager
def installation_in(
    folder: Path, settings: Settings, clock: Clock | None = None
) -> Iterator[Installation]:
    installation = Installation(replace(settings, data_dir=folder), clock)
    try:
        yield installation
    finally:
        installation.database.engine.dispose()
