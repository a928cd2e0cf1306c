"""Taking a backup while the service runs."""

import sqlite3
import tempfile
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from service import limits
from service.app.backups import archive, caps, encryption, verify
from service.app.backups.identity import MARK_AS_COPY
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
    recipients = encryption.recipients_of(settings.backup_recipients)
    _check_target(settings, file)
    try:
        # Beside the target: the system's temporary folder may be memory, or another file system.
        # But where backups are encrypted, nothing readable leaves the data folder.
        with (
            _working_folder(file.parent) as beside,
            _working_folder(settings.data_dir if recipients else file.parent) as name,
        ):
            folder, draft = Path(name), Path(beside) / "draft"
            caps.check_room(folder, live.stat().st_size, copies=2)
            _snapshot(live, folder / DATABASE)
            schema = verify.schema_of(folder)
            records = verify.write_heads(folder, folder / archive.HEADS)
            fault = _fault_in(folder, settings)
            if fault and file.exists():
                raise Refusal("backups.earlier_one_kept", fault=fault, file=file)
            packed = folder / "draft.zip" if recipients else draft
            manifest = archive.pack(folder, packed, taken_at=now, schema=schema, records=records)
            if recipients:
                (folder / DATABASE).unlink()
                encryption.encrypt(packed, draft, recipients)
            put_in_place(draft, file)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise Refusal("backups.not_written", file=file, cause=cause) from error
    return BackupSummary(manifest, fault)


def _working_folder(parent: Path) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix=".spillwire-backup-", dir=parent)


def _check_target(settings: Settings, file: Path) -> None:
    if file in {(settings.data_dir / name).resolve() for name in (*DATABASE_FILES, COOKIE_KEY)}:
        raise Refusal("backups.own_file", file=file)
    if encryption.is_encrypted(file):
        if not settings.backup_recipients:
            raise Refusal("backups.would_be_plain", file=file)
    elif file.exists() and not archive.is_backup(file):
        raise Refusal("backups.other_file", file=file)


def _snapshot(live: Path, copy: Path) -> None:
    """One read transaction. Unlike a copy of the pages, it leaves deleted content behind."""
    with closing(sqlite3.connect(live, timeout=limits.LOCK_WAIT_SECONDS)) as source:
        source.execute("VACUUM INTO ?", (str(copy),))
    with closing(sqlite3.connect(copy)) as made:
        made.execute(MARK_AS_COPY)


def _fault_in(folder: Path, settings: Settings) -> str | None:
    with verify.installation_in(folder, settings) as installation:
        # The models cannot read an older schema, and a backup before `migrate` must keep it.
        readable = migrations.is_current(installation.database)
        try:
            with caps.memory_capped():
                verify.check_integrity(folder)
                if readable:
                    with installation.reading() as tx:
                        verify.verify_records(tx)
        except Refusal as fault:
            return str(fault)
    return None
