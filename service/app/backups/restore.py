"""Restoring a backup. It is unpacked, checked and migrated apart, before anything is touched."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import sqlalchemy as sa

from service.app.backups import archive, caps, encryption, identity, swap_in, verify
from service.app.backups.recovery import recover
from service.app.backups.swap_in import COOKIE_KEY, DATABASE
from service.core import migrations
from service.core.clock import Clock
from service.core.errors import Refusal
from service.core.installation import Installation
from service.core.settings import Settings
from service.releases.inbound_sms.models import CatchUp

_CLOCKS_DIFFER_BY = timedelta(minutes=5)


@dataclass(frozen=True)
class Restored:
    manifest: archive.Manifest
    schema: str
    #: What is held, and what to revoke again.
    report: str
    aside: Path | None


@dataclass
class _StoppedClock(Clock):
    instant: datetime

    def now(self) -> datetime:
        return self.instant


def restore_backup(
    settings: Settings, file: Path, now: datetime, *, overwrite: bool, key_file: Path | None = None
) -> Restored:
    if settings.database_url:
        raise Refusal("backups.use_pg_restore")
    data_dir, clock = settings.data_dir, _StoppedClock(now)
    # On the data's own file system, yet a refused file leaves no new data folder behind.
    nearest = next(each for each in (data_dir, *data_dir.parents) if each.exists())
    try:
        swap_in.refuse_if_open(data_dir)
        with tempfile.TemporaryDirectory(prefix=".spillwire-restore-", dir=nearest) as name:
            folder = Path(name)
            with caps.memory_capped():
                manifest = _unpack(file, folder, key_file)
                if now < manifest.taken_at - _CLOCKS_DIFFER_BY:
                    raise Refusal("backups.clock_behind", now=now, taken_at=manifest.taken_at)
                report = _make_ready(manifest, folder, settings, clock, overwrite)
            schema = verify.schema_of(folder)
            aside = swap_in.install(folder, data_dir, now, overwrite=overwrite)
    except Refusal as error:
        raise Refusal("backups.not_restored", file=file, error=error) from error
    except (sqlite3.Error, sa.exc.DBAPIError) as error:
        cause = getattr(error, "orig", error)
        raise Refusal("backups.restore_failed", file=file, error=cause) from error
    return Restored(manifest, schema, report, aside)


def _unpack(file: Path, folder: Path, key_file: Path | None) -> archive.Manifest:
    if not encryption.is_encrypted(file):
        return archive.unpack(file, folder)
    caps.check_room(folder, file.stat().st_size, copies=1)
    encryption.decrypt(file, plain := folder / "plain.zip", key_file)
    manifest = archive.unpack(plain, folder)
    plain.unlink()
    return manifest


def _make_ready(
    manifest: archive.Manifest, folder: Path, settings: Settings, clock: Clock, overwrite: bool
) -> str:
    # Links that are made now must be made with the key that the service will have.
    with suppress(FileNotFoundError):
        shutil.copy(settings.data_dir / COOKIE_KEY, folder)
    with verify.installation_in(folder, settings, clock) as installation:
        with caps.growth_capped(folder / DATABASE):
            _check_against(manifest, folder)
            _migrate(installation)
            with installation.reading() as tx:
                verify.verify_records(tx)
        with installation.writing() as tx:
            identity.disown(tx)
            # Migrating an older backup has just set it to the present.
            too_late = sa.update(CatchUp).where(CatchUp.not_before > manifest.taken_at)
            since = manifest.taken_at.replace(microsecond=0)
            tx.session.execute(too_late.values(not_before=since, complete_to=since))
        with ExitStack() as stack:
            old = stack.enter_context(_replaced(folder, settings, clock)) if overwrite else None
            return recover(installation, old)


def _check_against(manifest: archive.Manifest, folder: Path) -> None:
    verify.disarm(folder)
    verify.check_integrity(folder)
    verify.write_heads(folder, found := folder / "found-heads")
    if archive.digest_of(found) != manifest.heads_digest:
        raise Refusal("backups.heads_differ")


def _migrate(installation: Installation) -> None:
    # This refuses a newer schema.
    migrations.is_current(installation.database)
    # Given a configuration, `migrate` installs any missing trigger on a current schema too.
    migrations.migrate(installation.database, installation.town, migrations.alembic_config())


@contextmanager
def _replaced(folder: Path, settings: Settings, clock: Clock) -> Iterator[Installation | None]:
    """A copy of the database that is about to be replaced, unless it cannot be read."""
    caps.check_room(folder, swap_in.size_of(settings.data_dir), copies=2)
    with tempfile.TemporaryDirectory(dir=folder) as name:
        swap_in.copy_files(settings.data_dir, copy := Path(name))
        with verify.installation_in(copy, settings, clock) as old:
            is_sound = False
            with suppress(Refusal, sqlite3.Error, sa.exc.DBAPIError):
                verify.check_integrity(copy)
                migrations.migrate(old.database, old.town)
                is_sound = True
            yield old if is_sound else None
