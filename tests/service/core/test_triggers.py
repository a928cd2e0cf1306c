"""The database itself keeps the record, whatever statement it is sent."""

from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

import service.app.backups.models  # noqa: F401 - only the commands import it
from service.core import migrations
from service.core.db import Model
from service.core.errors import Refusal
from service.core.migrations.search_triggers import is_modelled
from tests.support.town import on_both_databases

#: table: a column to overwrite
SEALED = {
    "journal_entries": "kind",
    "journal_payloads": "content",
    "confirmations": "signed_by",
    "attachments": "filename",
}
KEPT = ("records", "releases", "obligations", "messages", "message_attempts", *SEALED)

REBUILD = """
def upgrade():
    for table in {tables}:
        if op.get_bind().dialect.name == "sqlite":
            with op.batch_alter_table(table, recreate="always"):
                pass
        else:
            op.execute(f"CREATE TABLE rebuilt AS TABLE {{table}}")
            op.execute(f"DROP TABLE {{table}} CASCADE")
            op.rename_table("rebuilt", table)
"""
FAIL_HALFWAY = """
def upgrade():
    op.drop_table("journal_payloads")
    raise RuntimeError("halfway")
"""


@pytest.fixture
def town(make_town):
    town = make_town()
    town.report(facility={"type": "commercial"})
    town.api("POST", "/releases/R-2027-0001/confirmation", {"signed_by": "Pat Doe"})
    return town


def contents(town):
    return {table: sorted(map(repr, town.rows(f"SELECT * FROM {table}"))) for table in KEPT}


def assert_refused(town, statement):
    with (
        pytest.raises(sa.exc.IntegrityError, match="retained record"),
        town.installation.writing() as tx,
    ):
        tx.session.execute(sa.text(statement))


def assert_guarded(town):
    for table in KEPT:
        assert_refused(town, f"DELETE FROM {table}")
        if not town.installation.database.is_sqlite:
            assert_refused(town, f"TRUNCATE {table} CASCADE")
    for table, column in SEALED.items():
        assert_refused(town, f"UPDATE {table} SET {column} = 'altered'")


def with_next_migration(folder, source):
    config = migrations.alembic_config()
    scripts = ScriptDirectory.from_config(config)
    (folder / "next").mkdir()
    (folder / "next" / "next.py").write_text(
        f"from alembic import op\nrevision = 'next'\n"
        f"down_revision = {scripts.get_current_head()!r}\n{source}"
    )
    config.set_main_option("path_separator", "newline")
    config.set_main_option("version_locations", f"{Path(scripts.versions)}\n{folder / 'next'}")
    return config


@on_both_databases
def test_nothing_of_a_release_can_be_deleted_nor_its_journal_changed(town):
    before = contents(town)
    assert_guarded(town)
    assert contents(town) == before


@pytest.mark.parametrize("engine_name", ["sqlite"])
def test_sqlites_replace_cannot_overwrite_a_journal_entry(town):
    """REPLACE fires no DELETE trigger unless the connection has `recursive_triggers` on."""
    assert_refused(
        town,
        "REPLACE INTO journal_payloads (record_id, position, salt, content) "
        "SELECT record_id, position, salt, '{}' FROM journal_payloads",
    )


@on_both_databases
def test_rows_and_guards_survive_a_migration_that_rebuilds_every_table(town, tmp_path):
    before = contents(town)
    config = with_next_migration(tmp_path, REBUILD.format(tables=KEPT))

    migrations.migrate(town.installation.database, town.installation.town, config)

    assert town.rows("SELECT version_num FROM alembic_version") == [("next",)]
    assert contents(town) == before
    assert_guarded(town)
    with pytest.raises(Refusal, match="newer Spillwire"):
        migrations.migrate(town.installation.database, town.installation.town)


@on_both_databases
def test_a_migration_that_fails_halfway_changes_nothing(town, tmp_path):
    before = contents(town)
    with pytest.raises(RuntimeError, match="halfway"):
        migrations.migrate(
            town.installation.database,
            town.installation.town,
            with_next_migration(tmp_path, FAIL_HALFWAY),
        )
    assert migrations.is_current(town.installation.database)
    assert contents(town) == before


@on_both_databases
def test_the_migrations_build_the_schema_that_the_models_describe(make_town):
    with make_town().installation.database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": is_modelled})
        assert compare_metadata(context, Model.metadata) == []
