"""Taking a backup while the service runs."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from service import limits
from service.app.backups import archive, verify
from service.app.backups.swap_in import COOKIE_KEY, DATABASE, DATABASE_FILES, put_in_place
from service.core import migrations
from service.core.errors import Refusal
from service.core.settings import Settings


@dataclass(frozen=True)
class BackupSummary:
    manifest: archive.Manifest
    #: Why `restore` will refuse it. A record with a fault is still worth a copy.
    fault: str | None


def take_backup(settings: Settings, file: Path, now: datetime) -> BackupSummary:
    if settings.database_url:
        raise Refusal("backups.use_pg_dump")
    live, file = settings.data_dir / DATABASE, file.resolve()
    if not live.is_file():
        raise Refusal("backups.no_database", data_dir=settings.data_dir)
    _check_target(settings, file)
    try:
        # Beside the target: the system's temporary folder may be memory, or another file system.
        with tempfile.TemporaryDirectory(prefix=".spillwire-backup-", dir=file.parent) as name:
            folder = Path(name)
            _snapshot(live, folder / DATABASE)
            if not settings.secret_key and (settings.data_dir / COOKIE_KEY).exists():
                shutil.copyfile(settings.data_dir / COOKIE_KEY, folder / COOKIE_KEY)
            schema = verify.schema_of(folder)
            records = verify.write_heads(folder, folder / archive.HEADS)
            fault = _fault_in(folder, settings)
            if fault and file.exists():
                raise Refusal("backups.earlier_one_kept", fault=fault, file=file)
            draft = folder / "draft.zip"
            manifest = archive.pack(folder, draft, taken_at=now, schema=schema, records=records)
            put_in_place(draft, file)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise Refusal("backups.not_written", file=file, cause=cause) from error
    return BackupSummary(manifest, fault)


def _check_target(settings: Settings, file: Path) -> None:
    if file in {(settings.data_dir / name).resolve() for name in (*DATABASE_FILES, COOKIE_KEY)}:
        raise Refusal("backups.own_file", file=file)
    if file.exists() and not archive.is_backup(file):
        raise Refusal("backups.other_file", file=file)


def _snapshot(live: Path, copy: Path) -> None:
    """One read transaction. Unlike a copy of the pages, it leaves deleted content behind."""
    with closing(sqlite3.connect(live, timeout=limits.LOCK_WAIT_SECONDS)) as source:
        source.execute("VACUUM INTO ?", (str(copy),))


def _fault_in(folder: Path, settings: Settings) -> str | None:
    with verify.installation_in(folder, settings) as installation:
        # The models cannot read an older schema, and a backup before `migrate` must keep it.
        readable = migrations.is_current(installation.database)
        try:
            verify.check_integrity(folder)
            if readable:
                with installation.reading() as tx:
                    verify.verify_records(tx)
        except Refusal as fault:
            return str(fault)
    return None
