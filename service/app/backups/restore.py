"""Restoring a backup. It is unpacked, checked and migrated apart, before anything is touched."""

import sqlite3
import tempfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import sqlalchemy as sa

from service.app.backups import archive, verify
from service.app.backups.swap_in import install
from service.core import migrations
from service.core.errors import Refusal
from service.core.outbox.models import UNSENT, Message
from service.core.settings import Settings


@dataclass(frozen=True)
class Restored:
    manifest: archive.Manifest
    schema: str
    #: They stay queued: a duplicate is acceptable and a lost alert is not.
    unsent_messages: int
    aside: Path | None


def restore_backup(settings: Settings, file: Path, now: datetime, *, overwrite: bool) -> Restored:
    if settings.database_url:
        raise Refusal("backups.use_pg_restore")
    data_dir = settings.data_dir
    # On the data's own file system, yet a refused file leaves no new data folder behind.
    nearest = next(each for each in (data_dir, *data_dir.parents) if each.exists())
    try:
        with tempfile.TemporaryDirectory(prefix=".spillwire-restore-", dir=nearest) as name:
            folder = Path(name)
            manifest = archive.unpack(file, folder)
            _check_against(manifest, folder)
            unsent = _migrate_and_verify(folder, settings)
            schema = verify.schema_of(folder)
            aside = install(folder, data_dir, now, overwrite=overwrite)
    except Refusal as error:
        raise Refusal("backups.not_restored", file=file, error=error) from error
    except (sqlite3.Error, sa.exc.DBAPIError) as error:
        cause = getattr(error, "orig", error)
        raise Refusal("backups.restore_failed", file=file, error=cause) from error
    return Restored(manifest, schema, unsent, aside)


def _check_against(manifest: archive.Manifest, folder: Path) -> None:
    verify.check_integrity(folder)
    verify.write_heads(folder, found := folder / "found-heads")
    if archive.digest_of(found) != manifest.heads_digest:
        raise Refusal("backups.heads_differ")


def _migrate_and_verify(folder: Path, settings: Settings) -> int:
    """Returns how many messages are unsent."""
    with verify.installation_in(folder, settings) as installation:
        # This refuses a newer schema.
        migrations.is_current(installation.database)
        # Given a configuration, `migrate` installs any missing trigger on a current schema too.
        migrations.migrate(installation.database, installation.town, migrations.alembic_config())
        with installation.reading() as tx:
            verify.verify_records(tx)
            unsent = sa.select(sa.func.count()).where(Message.status.in_(UNSENT))
            return tx.session.scalars(unsent).one()
