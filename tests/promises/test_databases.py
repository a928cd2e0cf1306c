"""A database from any released schema migrates, and loses nothing."""

import hashlib
import json
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import datetime

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from service.core import migrations
from service.core.db import Database, Model
from service.core.journal.entries import first_fault
from service.core.journal.models import Record
from service.core.journal.tokens import without_tokens
from service.core.migrations.search_triggers import is_modelled
from service.core.settings import load_town, read_settings
from tests.promises.snapshot import SCHEMAS, head_revision, sign_in
from tests.support.town import assert_says

_TOKENS = {("links", "token"), ("users", "feed_token")}
RELEASED = "0006"
REMEDY = "Run `python -m tests.promises.snapshot`."


DUMPS = [
    pytest.param(path, id=path.stem, marks=() if path.stem == RELEASED else pytest.mark.slow)
    for path in sorted(SCHEMAS.glob("*.sql"))
]


@pytest.fixture(params=DUMPS)
def dump(request):
    return request.param


@pytest.fixture
def seen(dump):
    return json.loads(dump.with_suffix(".json").read_text(encoding="utf-8"))


@pytest.fixture
def environ(dump, tmp_path, providers):
    twilio, sendgrid = providers
    load(dump, tmp_path / "spillwire.db").close()
    return twilio.environ | sendgrid.environ | {"SPILLWIRE_DATA_DIR": str(tmp_path)}


@pytest.fixture
def town(make_town, seen):
    town = make_town(contacts={})
    town.clock.instant = datetime.fromisoformat(seen["now"])
    return town


def load(dump, path):
    database = sqlite3.connect(path)
    database.execute("PRAGMA synchronous=OFF")
    database.executescript(dump.read_bytes().decode())
    return database


def keeps(new, old):
    """Whether `new` has all that `old` had. It may have more."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(k in new and keeps(new[k], old[k]) for k in old)
    if isinstance(old, list):
        return isinstance(new, list) and all(any(keeps(n, o) for n in new) for o in old)
    return new == old


def _as_it_was(column):
    """The oldest releases gain a copy of the agencies beside the terms that they had."""
    return "json_remove(terms, '$.agencies')" if column == "terms" else f"[{column}]"


def test_the_head_revision_has_a_dump():
    assert (SCHEMAS / f"{head_revision()}.sql").exists(), REMEDY


def test_an_old_database_migrates_to_todays_schema_with_every_value_in_place(dump, environ):
    database = Database(read_settings(environ))
    migrations.migrate(database, load_town("rockport"))

    with closing(load(dump, ":memory:")) as old, database.engine.connect() as new:
        context = MigrationContext.configure(new, opts={"include_name": is_modelled})
        assert compare_metadata(context, Model.metadata) == [], REMEDY
        assert new.exec_driver_sql("PRAGMA foreign_key_check").all() == []
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'alembic_version'"
        # Tokens are meant to go. That their links still open is tested below, and in test_tokens.
        tables += " AND name NOT GLOB 'search_*' AND name != 'password_links'"
        for (table,) in old.execute(tables).fetchall():
            names = [column[0] for column in old.execute(f"SELECT * FROM [{table}]").description]
            columns = ", ".join(_as_it_was(name) for name in names if (table, name) not in _TOKENS)
            rows = old.execute(f"SELECT {columns} FROM [{table}]")
            if table in ("messages", "inbound_texts"):
                rows = [
                    tuple(without_tokens(v) if isinstance(v, str) else v for v in r) for r in rows
                ]
            kept = new.exec_driver_sql(f"SELECT {columns} FROM [{table}]")
            assert not Counter(rows) - Counter(map(tuple, kept)), f"{table} lost something."
    database.engine.dispose()


def test_an_old_database_reads_as_it_did(town, seen):
    staff = sign_in(town)
    for old in seen["releases"]:
        new = town.release(old["reference"])
        assert {name: value for name, value in old.items() if not keeps(new[name], value)} == {}
        page = staff.open(f"/staff/releases/{old['reference']}")
        assert_says(page.text, old["reference"], " ".join(old["description"].split()))
    for path, old in seen.get("records", {}).items():
        new = town.api("GET", path)
        assert {name: value for name, value in old.items() if not keeps(new[name], value)} == {}
    for path, words in seen.get("pages", {}).items():
        assert_says(staff.open(path).text, words)
    for reference, link in seen["links"].items():
        assert_says(town.browser().open(link).text, reference)
    for path, sha256 in seen["files"].items():
        assert hashlib.sha256(staff.open(path).response.data).hexdigest() == sha256
    with town.installation.reading() as tx:
        records = tx.session.scalars(sa.select(Record)).all()
        assert {first_fault(tx, record) for record in records} == {None}


@pytest.mark.slow
def test_work_that_was_waiting_in_an_old_database_is_done(town, seen):
    town.advance(days=7)

    noticed = {email.to for email in town.sendgrid.emails if seen["unfinished"] in email.subject}
    assert noticed >= {"fire@example.org", "dpw@example.org", "select_board@example.org"}
    assert any(seen["unfinished"] in reminder.body for reminder in town.reporter.texts())
    assert town.report()["reference"] not in {old["reference"] for old in seen["releases"]}


def test_every_old_record_has_its_own_rules_and_every_facility_its_keys(town):
    assert town.rows("SELECT id FROM records WHERE calendar IS NULL") == []
    reported = town.rows("SELECT terms FROM releases WHERE via != 'import'")
    assert {"massdep" in terms for (terms,) in reported} == {True}
    lacking = "SELECT id FROM facilities WHERE name_key IS NULL OR poster_code IS NULL"
    assert town.rows(lacking) == []
