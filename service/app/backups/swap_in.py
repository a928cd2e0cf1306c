"""The files of a data folder, and putting a checked copy in their place."""

import fcntl
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

from service.app.backups.identity import MARK_AS_COPY
from service.core.errors import Refusal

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


#: Merely starting the service fills these. A record of anything real has a journal too.
_NOT_DATA = (
    *("alembic_version", "catch_up", "editions", "heartbeats", "keys", "lines", "records"),
    "timers",
)
_IN_USE = "Spillwire or another program is using the database. Stop it, then restore."


def install(folder: Path, data_dir: Path, now: datetime, *, overwrite: bool) -> Path | None:
    """Returns the folder in which the old database was kept, if there was one worth keeping."""
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    refuse_if_open(data_dir)
    aside = None
    if _is_wreck(data_dir):
        aside = _make_aside(data_dir, now, "a damaged database", overwrite)
        for path in _present(data_dir):
            path.rename(aside / path.name)
        flush(aside)
    # Written through SQLite, not renamed over the old file: that is one transaction, no old
    # write-ahead log can outlive it, and a service that starts meanwhile waits for the lock.
    with closing(_open_alone(data_dir / DATABASE)) as live:
        if _has_data(live):
            aside = _make_aside(data_dir, now, "data", overwrite)
            _copy_aside(live, aside)
        # In WAL mode SQLite could not take pages of another size.
        live.execute("PRAGMA journal_mode=DELETE")
        with closing(sqlite3.connect(folder / DATABASE)) as copy:
            copy.backup(live)
        if (folder / COOKIE_KEY).exists():
            put_in_place(folder / COOKIE_KEY, data_dir / COOKIE_KEY)
    return aside


def copy_files(data_dir: Path, folder: Path) -> None:
    """Without opening the database, which would change what a crash has left."""
    for path in _present(data_dir):
        shutil.copy(path, folder)


def size_of(data_dir: Path) -> int:
    return sum(path.stat().st_size for path in _present(data_dir))


def _present(data_dir: Path) -> list[Path]:
    return [data_dir / name for name in DATABASE_FILES if (data_dir / name).exists()]


def refuse_if_open(data_dir: Path) -> None:
    """Even an idle connection holds locks, and does so though its database is damaged or gone."""
    for path in _present(data_dir):
        with path.open("r+b") as opened:
            try:
                fcntl.lockf(opened, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError) as error:
                raise Refusal.worded(_IN_USE) from error


def _is_wreck(data_dir: Path) -> bool:
    path = data_dir / DATABASE
    if not path.exists() or not path.stat().st_size:
        # SQLite would delete a log without a database, and it may hold the last reports.
        return any(each.stat().st_size for each in _present(data_dir))
    try:
        with closing(_open_alone(path)) as live:
            return bool(live.execute("PRAGMA quick_check(1)").fetchone() != ("ok",))
    except sqlite3.DatabaseError:
        return True


def _open_alone(path: Path) -> sqlite3.Connection:
    """No other connection can read or write until this one is closed."""
    if not path.exists():
        path.touch(mode=0o600)
    live = sqlite3.connect(path, timeout=0, isolation_level=None)
    try:
        live.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
    except sqlite3.Error as error:
        live.close()
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise Refusal.worded(_IN_USE) from error
        raise
    return live


def _has_data(live: sqlite3.Connection) -> bool:
    # The search index is derived, and has rows of its own even when it is empty.
    tables = live.execute(
        "SELECT name FROM sqlite_master WHERE type = 'table'"
        " AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'search_*'"
    ).fetchall()
    quoted = (name.replace('"', '""') for (name,) in tables if name not in _NOT_DATA)
    return any(live.execute(f'SELECT 1 FROM "{name}" LIMIT 1').fetchall() for name in quoted)


def _make_aside(data_dir: Path, now: datetime, holding: str, overwrite: bool) -> Path:
    if not overwrite:
        raise Refusal("backups.needs_overwrite", data_dir=data_dir, holding=holding)
    aside = Path(tempfile.mkdtemp(prefix=f"replaced-{now:%Y%m%dT%H%M%SZ}-", dir=data_dir))
    if (data_dir / COOKIE_KEY).exists():
        shutil.copy(data_dir / COOKIE_KEY, aside)
    flush(data_dir)
    return aside


def _copy_aside(live: sqlite3.Connection, aside: Path) -> None:
    try:
        with closing(sqlite3.connect(aside / "draft")) as kept:
            live.backup(kept)
            # Going back to it is a restore too.
            kept.execute(MARK_AS_COPY)
        put_in_place(aside / "draft", aside / DATABASE)
    except BaseException:
        shutil.rmtree(aside)
        raise
