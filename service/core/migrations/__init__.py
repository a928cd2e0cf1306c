"""The schema. Alembic owns the tables; `triggers` owns the triggers."""

import logging
from functools import cache
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from service.core.db import Database
from service.core.errors import Refusal
from service.core.migrations import triggers
from workflows.town.profile import Town

log = logging.getLogger(__name__)


def alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


@cache
def _revisions() -> tuple[str, ...]:
    """Newest first."""
    scripts = ScriptDirectory.from_config(alembic_config())
    return tuple(script.revision for script in scripts.walk_revisions())


def is_current(database: Database) -> bool:
    with database.engine.connect() as connection:
        found = MigrationContext.configure(connection).get_current_revision()
    if found and found not in _revisions():
        raise Refusal("database.too_new", found=found)
    return found == _revisions()[0]


def require_current(database: Database) -> None:
    if not is_current(database):
        raise Refusal("database.out_of_date")


def migrate(database: Database, town: Town, config: Config | None = None) -> None:
    """All or nothing, under the writer's lock, so that processes may start together."""
    if config is None and is_current(database):
        return
    config = config or alembic_config()
    with database.engine.connect() as connection:
        try:
            if database.is_sqlite:
                # Alembic alters a SQLite table by rebuilding it, which foreign keys would forbid.
                connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
                # So would a trigger on another table that names the one being rebuilt.
                connection.exec_driver_sql("PRAGMA legacy_alter_table=ON")
            database.take_writer_lock(connection)
            config.attributes.update(connection=connection, town=town)
            command.upgrade(config, "head")
            # A rebuilt table has lost its triggers.
            triggers.install(connection)
            connection.commit()
            if config.attributes.get("vacuum"):
                # What a migration took out is still in free pages and the write-ahead log.
                compact(connection)
        finally:
            connection.invalidate()


def compact(connection: sa.Connection) -> bool:
    """Writes SQLite's file afresh, which keeps every writer out. False if it could not."""
    try:
        connection.exec_driver_sql("VACUUM")
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()
    except sa.exc.OperationalError as error:
        log.warning("The database could not be compacted: %s", error.orig)
        return False
    return True
