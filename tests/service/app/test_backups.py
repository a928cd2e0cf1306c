import hashlib
import json
import os
import re
import resource
import shutil
import sqlite3
import subprocess
import threading
import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import psycopg
import pytest
from bs4 import BeautifulSoup

from service.app.backups.backup import take_backup
from service.app.backups.restore import restore_backup
from service.core import migrations
from service.core.errors import Refusal
from service.core.journal.attachments import attach
from service.core.journal.records import open_record
from service.core.migrations import triggers
from service.core.settings import read_settings
from tests.promises.snapshot import SCHEMAS, STAFF, head_revision, populate
from tests.support.postgres import find_postgres
from tests.support.processes import SPILLWIRE, Server, clean_environment, run
from tests.support.town import DIESEL, Town

# One worker then builds `original`, once.
pytestmark = [pytest.mark.xdist_group("backups"), pytest.mark.slow]

NOW = datetime(2027, 3, 6, tzinfo=UTC)
MANUAL = Path(__file__).parents[3] / "docs" / "reference" / "backups.md"


@pytest.fixture
def engine_name():
    return "sqlite"


@pytest.fixture(scope="module")
def original(tmp_path_factory, fake_providers):
    """A data folder with a week's work in it. Tests change only copies."""
    folder = tmp_path_factory.mktemp("original")
    twilio, sendgrid = fake_providers
    twilio.reset(), sendgrid.reset()
    with closing(Town(twilio.environ | sendgrid.environ | at(folder), twilio, sendgrid)) as town:
        populate(town)
    return folder


@pytest.fixture
def used(original, tmp_path):
    return shutil.copytree(original, tmp_path / "used")


@pytest.fixture
def backup(original, tmp_path):
    take(original, tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def at(folder):
    return {"SPILLWIRE_DATA_DIR": str(folder)}


def take(folder, file):
    return take_backup(read_settings(at(folder)), file, NOW)


def restore(folder, file, overwrite=False):
    return restore_backup(read_settings(at(folder)), file, NOW, overwrite=overwrite)


def dump(folder):
    """Every table, row, index and trigger."""
    with closing(sqlite3.connect(folder / "spillwire.db")) as database:
        return sorted(database.iterdump())


def query(folder, sql):
    with closing(sqlite3.connect(folder / "spillwire.db")) as database:
        return database.execute(sql).fetchall()


def change(folder, script):
    with closing(sqlite3.connect(folder / "spillwire.db")) as database:
        database.executescript(script)


def the_record(folder):
    """All but what a restore changes: what waits to be sent, the numbering and the sessions."""
    changed = "counters|messages|timers|pages|users|links|journal_\\w+|records|search_\\w+"
    return [row for row in dump(folder) if not re.match(f'INSERT INTO "({changed})"', row)]


def everything_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def forge(file, script="", *, checksums=True, **fields):
    with zipfile.ZipFile(file) as archive:
        archive.extractall(folder := file.with_name("forged"))
    change(folder, script)
    manifest = json.loads((folder / "manifest.json").read_text()) | fields
    if checksums:
        content = (folder / "spillwire.db").read_bytes()
        manifest["sha256"]["spillwire.db"] = hashlib.sha256(content).hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))
    shutil.make_archive(file.with_suffix(""), "zip", folder)


def flip_a_bit(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)


def signs_in(server):
    with server.client() as browser:
        form = BeautifulSoup(browser.get("/login").text, "html.parser")
        token = form.select_one("[name=csrf_token]")["value"]
        browser.post("/login", data=STAFF | {"csrf_token": token})
        return browser.get("/staff", allow_redirects=False).status_code == 200


ALTER_AN_ENTRY = (
    "DROP TRIGGER journal_entries_no_update; "
    "UPDATE journal_entries SET kind = 'other' WHERE position = 2"
)


def test_a_backup_taken_amid_reports_restores_them_and_staff_can_sign_in(town, tmp_path):
    populate(town)
    file, new, live = tmp_path / "backup.zip", tmp_path / "new", tmp_path / "data"
    answered, flowing, enough = [], threading.Event(), threading.Event()

    def keep_reporting(server):
        with server.client(town.token) as api:
            while not enough.is_set():
                response = api.post("/api/v1/releases", json={"description": DIESEL})
                assert response.status_code == 201
                answered.append((response.json()["reference"],))
                flowing.set()

    with Server(town.environ) as server, ThreadPoolExecutor() as pool:
        reporter = pool.submit(keep_reporting, server)
        try:
            assert flowing.wait(30)
            before = set(answered)
            taken = run(town.environ, "backup", file)
        finally:
            enough.set()
        reporter.result()
    restored = run(at(new), "restore", file)

    assert file.stat().st_mode & 0o777 == 0o600
    with zipfile.ZipFile(file) as archive:
        digest = hashlib.sha256(archive.read("heads.txt")).hexdigest()
    assert taken.stdout.split()[-1] == restored.stdout.split()[-1] == digest
    assert re.search(r"Held: \d+ messages? and", restored.stdout)
    assert before <= set(query(new, "SELECT reference FROM records"))
    files = "SELECT * FROM attachments"
    assert query(new, files) == query(live, files) != []
    with Server(at(new), "web") as server:
        assert signs_in(server)


def test_restore_gives_back_every_row_attachment_and_trigger(original, backup, tmp_path):
    restore(new := tmp_path / "srv" / "new", backup)
    assert {path.stat().st_mode & 0o777 for path in new.iterdir()} == {0o600}
    assert the_record(new) == the_record(original)
    for table in ("journal_entries", "journal_payloads", "links"):
        rows = f"SELECT * FROM {table}"
        assert set(query(new, rows)) >= set(query(original, rows))


def test_a_backup_neither_waits_for_a_writer_nor_sees_its_unfinished_work(used, tmp_path):
    with closing(sqlite3.connect(used / "spillwire.db", isolation_level=None)) as writer:
        writer.execute("INSERT INTO closures VALUES ('2027-01-04', 'Committed')")
        writer.execute("BEGIN IMMEDIATE")
        writer.execute("INSERT INTO closures VALUES ('2027-01-05', 'Unfinished')")
        take(used, tmp_path / "backup.zip")
    restore(tmp_path / "new", tmp_path / "backup.zip")
    assert set(query(tmp_path / "new", "SELECT reason FROM closures")) == {
        ("Snow",),
        ("Committed",),
    }


def test_memory_does_not_grow_with_the_database(town, tmp_path):
    scan = {"kind": "scan", "filename": "scan.pdf", "content_type": "application/pdf"}
    with town.installation.writing() as tx:
        for _ in range(24):
            record = open_record(tx, "release", "R")
            attach(tx, record.id, content=bytes(1_000_000), actor="a test", **scan)
    tracemalloc.start()
    try:
        take(tmp_path / "data", tmp_path / "backup.zip")
        restore(tmp_path / "new", tmp_path / "backup.zip")
        assert tracemalloc.get_traced_memory()[1] < 12_000_000
    finally:
        tracemalloc.stop()


def test_a_backup_replaces_an_earlier_backup_and_nothing_else(used, backup, tmp_path):
    take(used, backup)
    (tmp_path / "notes.txt").write_text("Mine")
    (tmp_path / "link").symlink_to(used / "spillwire.db")
    before = everything_in(tmp_path)
    for name in ("notes.txt", "link", "used", "used/spillwire.db", "used/spillwire.db-wal"):
        with pytest.raises(Refusal, match="Give another name"):
            take(used, tmp_path / name)
    with pytest.raises(Refusal, match="no database"):
        take(tmp_path / "nowhere", backup)
    assert everything_in(tmp_path) == before


def test_a_backup_that_runs_out_of_room_leaves_the_earlier_one(used, backup, tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    before = backup.read_bytes()
    done = run(at(used), "backup", backup, check=False, preexec=little_room)
    assert done.returncode and re.fullmatch(r"spillwire: No backup was written .*\n", done.stderr)
    assert backup.read_bytes() == before and set(tmp_path.iterdir()) == {used, backup}


def test_an_altered_record_is_copied_but_displaces_no_earlier_backup(used, backup, tmp_path):
    change(used, ALTER_AN_ENTRY)
    with pytest.raises(Refusal, match=r"Entry 2 .* so it was kept"):
        take(used, backup)
    assert "Entry 2" in take(used, tmp_path / "evidence.zip").fault
    assert (tmp_path / "evidence.zip").exists()


SPOILED = {
    "missing": (Path.unlink, "no such file"),
    "empty": (lambda file: file.write_bytes(b""), "not a Spillwire backup"),
    "foreign": (lambda file: forge(file, format="other"), "not a Spillwire backup"),
    "truncated": (lambda file: os.truncate(file, file.stat().st_size - 30), "cut short"),
    "one bit": (flip_a_bit, "damaged"),
    "a row": (lambda file: forge(file, "DELETE FROM closures", checksums=False), "was altered"),
    "an entry": (lambda file: forge(file, ALTER_AN_ENTRY), "Entry 2 of"),
    "a head": (lambda file: forge(file, "UPDATE records SET journal_length = 1"), "do not end"),
    "an attachment": (
        lambda file: forge(
            file, "DROP TRIGGER attachments_no_update; UPDATE attachments SET content = x'00'"
        ),
        "The file .* was altered",
    ),
    "newer schema": (
        lambda file: forge(file, "UPDATE alembic_version SET version_num = 'later'"),
        "newer Spillwire",
    ),
    "newer format": (lambda file: forge(file, version=2), "newer Spillwire"),
}


@pytest.mark.parametrize("how", SPOILED)
def test_a_bad_file_is_refused_and_changes_nothing(how, used, backup, tmp_path):
    spoil, message = SPOILED[how]
    spoil(backup)
    before = everything_in(tmp_path)
    for folder in (used, tmp_path / "new"):
        with pytest.raises(Refusal, match=message):
            restore(folder, backup, overwrite=True)
    assert everything_in(tmp_path) == before


def test_data_is_overwritten_only_when_told_and_is_kept_aside(original, used, backup):
    change(used, "INSERT INTO closures VALUES ('2027-01-04', 'Since the backup')")
    before = dump(used)
    with pytest.raises(Refusal, match="--overwrite"):
        restore(used, backup)
    assert dump(used) == before
    assert dump(restore(used, backup, overwrite=True).aside) == before
    assert the_record(used) == the_record(original)


def test_restore_refuses_under_a_service_and_replaces_an_empty_one_once_it_stops(
    original, backup, tmp_path
):
    with Server(at(new := tmp_path / "new")) as server:
        with pytest.raises(Refusal, match="is using the database"):
            restore(new, backup, overwrite=True)
        server.kill()
    assert (new / "spillwire.db-wal").exists()
    assert restore(new, backup).aside is None
    assert the_record(new) == the_record(original)


@pytest.mark.parametrize("database", ["whole", "gone", "garbage", "truncated"])
def test_what_a_crash_left_behind_cannot_spoil_a_restore(database, original, used, backup):
    with closing(sqlite3.connect(used / "spillwire.db")) as writer:
        writer.executescript("UPDATE contacts SET name = name || ' since the backup'")
        crashed = shutil.copytree(used, used.with_name("crashed"))
    if database == "gone":
        (crashed / "spillwire.db").unlink()
    elif database == "garbage":
        (crashed / "spillwire.db").write_bytes(b"garbage" * 9000)
    elif database == "truncated":
        os.truncate(crashed / "spillwire.db", 50_000)
    with pytest.raises(Refusal, match="--overwrite"):
        restore(crashed, backup)
    assert any(restore(crashed, backup, overwrite=True).aside.glob("spillwire.db*"))
    assert the_record(crashed) == the_record(original)


def test_a_dropped_trigger_is_back_after_a_restore(original, used, tmp_path):
    change(used, "DROP TRIGGER releases_no_delete")
    take(used, tmp_path / "backup.zip")
    restore(tmp_path / "new", tmp_path / "backup.zip")
    assert the_record(tmp_path / "new") == the_record(original)


@pytest.mark.parametrize("schema", sorted(SCHEMAS.glob("*.sql")), ids=lambda path: path.stem)
def test_a_backup_of_any_earlier_schema_is_migrated_forward(schema, tmp_path, monkeypatch):
    (old := tmp_path / "old").mkdir()
    change(old, schema.read_text(encoding="utf-8"))
    scripts = shutil.copytree(Path(migrations.__file__).parent, tmp_path / "scripts")
    (scripts / "versions" / "later.py").write_text(
        f"from alembic import op\nrevision, down_revision = 'later', {head_revision()!r}\n"
        "def upgrade(): op.execute('CREATE TABLE later (id INTEGER)')\n"
    )
    monkeypatch.setattr(migrations, "__file__", str(scripts / "__init__.py"))
    take(old, tmp_path / "backup.zip")
    done = restore(tmp_path / "new", tmp_path / "backup.zip")
    assert (done.manifest.schema, done.schema) == (schema.stem, "later")
    assert query(tmp_path / "new", "SELECT * FROM later") == []


def test_a_file_of_the_first_format_still_restores(tmp_path):
    """Written out here, apart from the code that packs, so that the format cannot drift."""
    (old := tmp_path / "old").mkdir()
    change(old, (SCHEMAS / "0001.sql").read_text(encoding="utf-8"))
    heads = sorted(query(old, "SELECT reference, journal_length, journal_head FROM records"))
    members = {
        "spillwire.db": (old / "spillwire.db").read_bytes(),
        "heads.txt": "".join(" ".join(map(str, head)) + "\n" for head in heads).encode(),
    }
    manifest = {
        "format": "spillwire-backup",
        "version": 1,
        "taken_at": "2027-03-06T00:00:00Z",
        "schema": "0001",
        "records": len(heads),
        "sha256": {name: hashlib.sha256(each).hexdigest() for name, each in members.items()},
    }
    with zipfile.ZipFile(tmp_path / "first.zip", "w") as archive:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    restore(tmp_path / "new", tmp_path / "first.zip")
    assert query(tmp_path / "new", "SELECT count(*) FROM releases") == [(4,)]


@pytest.mark.parametrize("engine_name", ["postgresql"])
def test_on_postgresql_both_refuse_and_the_manuals_way_gives_everything_back(
    town, postgres, tmp_path
):
    populate(town)
    with pytest.raises(Refusal, match="pg_dump --format=custom"):
        take_backup(town.installation.settings, tmp_path / "file", NOW)
    with pytest.raises(Refusal, match="pg_restore --single-transaction"):
        restore_backup(town.installation.settings, tmp_path / "file", NOW, overwrite=True)

    def follow(script, url):
        path = os.pathsep.join(map(str, (find_postgres().parent, SPILLWIRE.parent, os.defpath)))
        environ = clean_environment(town.environ | {"DATABASE_URL": url, "PATH": path})
        return subprocess.check_output(["sh", "-ec", script], env=environ, cwd=tmp_path, text=True)

    def contents(url):
        with psycopg.connect(url) as database:
            kept = {*triggers.NEVER_DELETED, "contacts", "keys", "api_tokens"} - {"records"}
            queries = [f'SELECT t::text FROM "{name}" t' for name in kept]
            queries.append("SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal")
            return {(sql, row) for sql in queries for row in database.execute(sql)}

    section = MANUAL.read_text(encoding="utf-8").partition("\n## PostgreSQL")[2]
    dumping, restoring = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)
    old, new = town.environ["DATABASE_URL"], postgres.new_database()
    before = contents(old)
    follow(dumping, old)
    assert re.search(r"restored from a backup.* are whole", follow(restoring, new), re.DOTALL)
    assert contents(new) >= before
    with psycopg.connect(new) as database, pytest.raises(psycopg.IntegrityError, match="retained"):
        database.execute("DELETE FROM attachments")
