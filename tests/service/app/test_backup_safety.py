"""A backup is recorded, opens nothing, can be encrypted, and cannot exhaust the machine."""

import re
import zipfile

import pytest

from service import limits
from service.app.backups import encryption
from service.app.backups.backup import take_backup
from service.app.backups.outcomes import record_outcome
from service.app.backups.restore import restore_backup
from service.app.health.backups import FAILED, TAKEN
from service.core.errors import Refusal
from service.core.journal import entries
from service.core.journal.attachments import attach
from service.core.journal.records import town_record
from service.core.settings import cookie_key, read_settings
from tests.promises.snapshot import SCHEMAS
from tests.service.app.test_backups import NOW, at, change, flip_a_bit, forge, query, restore, take
from tests.support.processes import run
from tests.support.town import assert_says

pytestmark = pytest.mark.slow


@pytest.fixture
def engine_name():
    return "sqlite"


@pytest.fixture
def file(town, tmp_path):
    town.report()
    take(tmp_path / "data", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def outcomes(town):
    with town.installation.reading() as tx:
        return [(e.kind, e.details) for e in entries.read(tx, town_record(tx).id, TAKEN, FAILED)]


def test_each_run_is_in_the_journal_and_a_failure_warns_the_administrator(paged, tmp_path):
    digest = run(paged.environ, "backup", good := tmp_path / "backup.zip").stdout.split()[-1]
    assert run(paged.environ, "backup", tmp_path / "gone" / "backup.zip", check=False).returncode
    taken, (kind, details) = outcomes(paged)
    assert taken == (TAKEN, {"file": str(good), "digest": digest})
    assert kind == FAILED and "No such file or directory" in details["detail"]
    paged.work()
    paged.admin.expect_email("No such file or directory")
    assert "No such file or directory" in paged.staff().section("#backup")


@pytest.mark.parametrize("engine_name", ["postgresql"])
def test_a_backup_that_another_program_took_can_be_recorded(town):
    run(town.environ, "backup", "--elsewhere", "the host", "--good-for", "90")
    assert outcomes(town) == [(TAKEN, {"elsewhere": "the host", "good_for_days": 90})]


def test_a_backup_before_migrating_is_recorded_and_leaves_the_schema_alone(tmp_path):
    (old := tmp_path / "old").mkdir()
    change(old, (SCHEMAS / "0006.sql").read_text(encoding="utf-8"))
    assert not run(at(old), "backup", tmp_path / "backup.zip").stderr
    record_outcome(read_settings(at(old)), FAILED, "a test", detail="No room.")
    assert query(old, "SELECT version_num FROM alembic_version") == [("0006",)]
    kinds = query(old, "SELECT kind FROM journal_entries WHERE kind LIKE 'backup%'")
    assert sorted(kinds) == [(FAILED,), (TAKEN,)]


def test_texts_are_looked_for_from_the_time_of_an_earlier_releases_backup(tmp_path):
    (old := tmp_path / "old").mkdir()
    change(old, (SCHEMAS / "0006.sql").read_text(encoding="utf-8"))
    take_backup(read_settings(at(old)), tmp_path / "backup.zip", NOW.replace(year=2026))
    restore(tmp_path / "new", tmp_path / "backup.zip")
    assert query(tmp_path / "new", "SELECT date(complete_to) FROM catch_up") == [("2026-03-06",)]


def test_a_backup_holds_no_secret_key_and_an_older_ones_is_not_used(town, file, tmp_path):
    key = cookie_key(town.installation.settings)
    with zipfile.ZipFile(file, "a") as archive:
        assert not any(key.encode() in archive.read(name) for name in archive.namelist())
        archive.writestr("secret.key", key)
    restore(tmp_path / "new", file)
    assert cookie_key(read_settings(at(tmp_path / "new"))) != key


def test_an_encrypted_backup_opens_only_with_its_key(town, tmp_path):
    town.report()
    key, other, file = (tmp_path / name for name in ("key.txt", "other.txt", "backup.age"))
    name, public_key = run({}, "backup-key", key).stdout.split()[-1].split("=")
    assert key.stat().st_mode & 0o777 == 0o600
    other.write_text(encryption.new_key()[0])
    encrypting = read_settings(town.environ | {name: f"{encryption.new_key()[1]}, {public_key}"})
    take_backup(encrypting, file, NOW.replace(year=2026))
    take_backup(encrypting, file, NOW.replace(year=2026))
    assert not zipfile.is_zipfile(file)
    with pytest.raises(Refusal, match="is encrypted, and"):
        take(tmp_path / "data", file)

    run(at(tmp_path / "new"), "restore", file, "--key", key)
    assert query(tmp_path / "new", "SELECT count(*) FROM releases") == [(1,)]

    def refusal(key_file):
        with pytest.raises(Refusal) as refused:
            settings = read_settings(at(tmp_path / "never"))
            restore_backup(settings, file, NOW, overwrite=False, key_file=key_file)
        assert not (tmp_path / "never").exists()
        return str(refused.value)

    assert "--key FILE" in refusal(None)
    assert "not encrypted for the key" in refusal(other)
    assert "holds no secret key" in refusal(file)
    whole = file.read_bytes()
    flip_a_bit(file)
    assert "damaged" in refusal(key)
    for content in (whole[:-5000], whole[:22] + b"-> x\n\n" * 100_000):
        file.write_bytes(content)
        assert "damaged" in refusal(key)


def test_a_mistyped_or_secret_recipient_writes_nothing_and_is_not_repeated(town, tmp_path):
    for typed in ("age1mistyped", encryption.new_key()[0].split()[-1]):
        settings = read_settings(town.environ | {"SPILLWIRE_BACKUP_RECIPIENTS": typed})
        with pytest.raises(Refusal, match="SPILLWIRE_BACKUP_RECIPIENTS") as refused:
            take_backup(settings, tmp_path / "backup.age", NOW)
        assert typed not in str(refused.value)
    assert not (tmp_path / "backup.age").exists()


def test_a_backup_that_needs_too_much_memory_is_refused_with_the_cause(file, tmp_path):
    forge(
        file,
        "CREATE TABLE bomb (n); INSERT INTO bomb VALUES (900000000);"
        "PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql ="
        " 'CREATE TABLE bomb (n CHECK (length(randomblob(n))))' WHERE name = 'bomb'",
        taken_at="2026-01-01T00:00:00Z",
    )
    done = run(at(tmp_path / "new"), "restore", file, check=False)
    assert re.fullmatch(r"spillwire: .* over 400 MB of memory.*\n", done.stderr)
    assert not (tmp_path / "new").exists()


def test_a_records_files_may_together_pass_the_cap_on_memory(town, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BACKUP_MEMORY_BYTES", 40_000_000)
    scan = {"kind": "scan", "filename": "scan.pdf", "content_type": "application/pdf"}
    with town.installation.writing() as tx:
        for _ in range(16):
            attach(tx, town_record(tx).id, content=bytes(5_000_000), actor="a test", **scan)
    assert take(tmp_path / "data", tmp_path / "backup.zip").fault is None


def test_a_view_or_a_trigger_in_a_backup_is_never_run(file, tmp_path):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
    forge(file, f"CREATE TRIGGER planted AFTER INSERT ON messages BEGIN {endless}; END")
    restore(tmp_path / "new", file)
    assert query(tmp_path / "new", "SELECT * FROM sqlite_master WHERE name = 'planted'") == []
    forge(
        file, f"DROP TABLE alembic_version; CREATE VIEW alembic_version(version_num) AS {endless}"
    )
    with pytest.raises(Refusal, match="was not restored"):
        restore(tmp_path / "never", file)


def test_a_database_padded_past_its_own_size_is_refused_before_it_is_unpacked(file, tmp_path):
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["spillwire.db"] += bytes(4096)
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with pytest.raises(Refusal) as refused:
        restore(tmp_path / "new", file)
    assert_says(str(refused.value), "not the size that its own header gives")
