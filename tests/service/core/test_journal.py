from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from service.core.journal import entries
from service.core.journal.records import find_record, open_record
from tests.support.processes import run
from tests.support.town import on_both_databases

ITS_OWN = "record_id = (SELECT id FROM records WHERE reference = 'N-2027-0001')"


@pytest.fixture
def noted(town):
    """A record with four entries, whose journal holds nothing else."""
    with town.installation.writing() as tx:
        record = open_record(tx, "note", "N")
        for number in range(1, 5):
            entries.append(tx, record.id, "noted", "Lee", number=number, text="óleo 柴油 🛢️")
    return town


def tamper(town, *statements):
    """As the database's owner could: by taking the guards off first."""
    with town.installation.writing() as tx:
        for table in ("journal_entries", "journal_payloads"):
            on = "" if town.installation.database.is_sqlite else f" ON {table}"
            for verb in ("update", "delete"):
                tx.session.execute(sa.text(f"DROP TRIGGER {table}_no_{verb}{on}"))
        for statement in statements:
            tx.session.execute(sa.text(f"{statement} AND {ITS_OWN}"))


def first_fault(town):
    with town.installation.reading() as tx:
        return entries.first_fault(tx, find_record(tx, "N-2027-0001"))


def removal(condition):
    return [f"DELETE FROM journal_{table} WHERE {condition}" for table in ("payloads", "entries")]


def new_reference(town, prefix="R"):
    with town.installation.writing() as tx:
        return open_record(tx, "note", prefix).reference


@on_both_databases
def test_entries_read_back_in_order_and_verify(noted):
    with noted.installation.reading() as tx:
        lines = entries.read(tx, find_record(tx, "N-2027-0001").id)
    assert [(line.position, line.actor, line.at, line.details) for line in lines] == [
        (n, "Lee", noted.clock.now(), {"number": n, "text": "óleo 柴油 🛢️"}) for n in range(1, 5)
    ]
    assert first_fault(noted) is None


@pytest.mark.slow
def test_verify_names_the_first_altered_entry(noted):
    noted.report()
    assert "whole" in run(noted.environ, "verify").stdout

    tamper(noted, "UPDATE journal_payloads SET content = '{}' WHERE position IN (2, 4)")

    done = run(noted.environ, "verify", check=False)
    assert done.returncode != 0
    (message,) = done.stderr.splitlines()
    assert "Entry 2 of N-2027-0001" in message


@pytest.mark.parametrize(
    ("statements", "position"),
    [
        (["UPDATE journal_entries SET kind = 'waived' WHERE position = 1"], 1),
        (["UPDATE journal_entries SET at = '2027-03-01 15:00:00' WHERE position = 3"], 3),
        (["UPDATE journal_payloads SET salt = '' WHERE position = 4"], 4),
        (removal("position = 2"), 2),
        (removal("position >= 3"), 3),
        (removal("position >= 1"), 1),
    ],
    ids=["kind", "time", "salt", "middle removed", "end removed", "all removed"],
)
def test_any_change_to_a_journal_shows_where_it_was_made(noted, statements, position):
    tamper(noted, *statements)
    assert first_fault(noted) == position


def test_a_payload_erased_without_a_disposal_shows(noted):
    tamper(noted, "DELETE FROM journal_payloads WHERE position = 2")
    assert first_fault(noted) == 2


@on_both_databases
def test_references_count_per_prefix_and_local_year(town):
    town.set_time("2027-12-31 23:59:59")
    assert [town.report()["reference"] for _ in range(2)] == ["R-2027-0001", "R-2027-0002"]
    assert new_reference(town, "C") == "C-2027-0001"

    town.set_time("2028-01-01 00:00:00")
    assert town.report()["reference"] == "R-2028-0001"
    assert town.report(notified_at="2027-12-31T09:00")["reference"] == "R-2028-0002"


@on_both_databases
def test_records_opened_together_get_different_references_with_no_gap(town):
    with ThreadPoolExecutor(8) as pool:
        references = sorted(pool.map(new_reference, [town] * 24))
    assert references == [f"R-2027-{number:04d}" for number in range(1, 25)]
