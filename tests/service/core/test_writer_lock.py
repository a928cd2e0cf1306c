"""Whatever one writer does, the others carry on, and nothing is left half done."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import sqlalchemy as sa

from service.core import db, writer_lock
from service.core.db import Database
from service.core.patience import Patience
from service.core.settings import read_settings
from tests.support import stalling as stalls
from tests.support.stalling import stalling
from tests.support.town import on_both_databases

on_postgresql = pytest.mark.parametrize("engine_name", ["postgresql"])


@pytest.fixture
def database(environ, monkeypatch):
    """With shorter limits. test_outages.py waits for the real ones."""
    monkeypatch.setattr(writer_lock, "STALLED_SECONDS", 0.3)
    monkeypatch.setattr(writer_lock, "OVERSTAYED_SECONDS", 0.3)
    database = Database(read_settings(environ))
    with database.writing() as session:
        session.execute(sa.text("CREATE TABLE halves (name text)"))
    yield database
    database.engine.dispose()


def add(session, name):
    session.execute(sa.text("INSERT INTO halves VALUES (:name)"), {"name": name})


def write(database, name="report", **options):
    with database.writing(**options) as session:
        add(session, name)


def column(database, query="SELECT name FROM halves"):
    with database.reading() as session:
        return session.scalars(sa.text(query)).all()


@on_postgresql
@pytest.mark.parametrize(
    "how", [stalls.idle, stalls.half_sent, stalls.not_reading, stalls.slow_statement]
)
def test_a_stalled_process_loses_the_lock_commits_no_half_and_recovers(
    environ, database, caplog, how
):
    with stalling(environ, how) as other:
        other.stall()
        write(database)
        assert "Ended the transaction of the stalling process" in caplog.text
        other.finish()
    assert column(database) == ["report", "first", "second"]


@on_postgresql
def test_work_that_goes_on_and_on_gives_way_to_a_report_and_not_to_other_work(
    environ, database, monkeypatch
):
    monkeypatch.setattr(writer_lock, "STALLED_SECONDS", 2)
    with stalling(environ, stalls.endless) as other:
        other.stall()
        with Patience(0).shared(), pytest.raises(sa.exc.OperationalError, match="lock timeout"):
            write(database, "heartbeat")
        write(database, urgent=True)
        other.finish()
    assert sorted(column(database)) == ["first", "report", "second"]


@on_postgresql
def test_of_several_processes_frozen_in_the_queue_only_one_is_waited_for(environ, database, caplog):
    queued = "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
    with ExitStack() as stack:
        others = [stack.enter_context(stalling(environ)) for _ in range(3)]
        with database.engine.connect() as holder:
            database.take_writer_lock(holder)
            for other in others:
                other.begin()
            while len(column(database, queued)) < 3:
                time.sleep(0.01)
            for other in others:
                other.send_signal(signal.SIGSTOP)
        write(database)
        assert caplog.text.count("Ended the transaction") <= 1
        assert column(database) == ["report"]
        for other in others:
            other.finish()
    assert column(database) == ["report", *["first", "second"] * 3]


@on_postgresql
def test_a_stuck_thread_loses_its_turn_and_cannot_commit_afterwards(database):
    with pytest.raises(sa.exc.OperationalError), database.writing() as session:
        add(session, "stuck")
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(write, [database] * 3))
    write(database)
    assert column(database) == ["report"] * 4


@on_postgresql
def test_an_action_that_swallows_the_loss_of_its_connection_is_still_run_again(database):
    tries = []

    def action():
        with database.writing() as session:
            add(session, "first")
            if not tries:
                tries.append(1)
                with pytest.raises(sa.exc.OperationalError):
                    session.execute(sa.text("SELECT pg_terminate_backend(pg_backend_pid())"))
            add(session, "second")

    database.retrying(action)
    assert column(database) == ["first", "second"]


@on_postgresql
def test_a_migration_is_spared_and_the_stalled_reader_in_its_way_is_not(database):
    with ThreadPoolExecutor(1) as pool, database.engine.connect() as migration:
        with pytest.raises(sa.exc.OperationalError), database.reading() as reader:
            reader.execute(sa.text("SELECT * FROM halves"))
            database.take_writer_lock(migration)
            report = pool.submit(write, database, urgent=True)
            migration.exec_driver_sql("ALTER TABLE halves ADD COLUMN more text")
            reader.execute(sa.text("SELECT 1"))
        time.sleep(0.9)
        migration.commit()
        report.result()
    assert column(database, "SELECT more FROM halves") == [None]


@on_postgresql
def test_another_towns_database_on_the_same_server_is_left_alone(environ, database, postgres):
    neighbour = Database(read_settings(environ | {"DATABASE_URL": postgres.new_database()}))
    with neighbour.writing() as session, stalling(environ, stalls.idle) as other:
        other.stall()
        write(database)
        session.execute(sa.text("SELECT 1"))
    neighbour.engine.dispose()


@on_both_databases
def test_a_stalled_reader_keeps_no_writer_waiting(database, caplog):
    with database.reading() as reader:
        reader.execute(sa.text("SELECT * FROM halves"))
        with Patience(0).shared():
            write(database)
    assert "Ended" not in caplog.text


@on_both_databases
def test_writers_of_one_process_never_overlap(database):
    def count(_):
        with database.writing() as session:
            add(session, str(session.scalar(sa.text("SELECT count(*) FROM halves"))))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(count, range(40)))
    assert sorted(map(int, column(database))) == list(range(40))


def test_a_long_hold_is_logged_by_name_and_a_short_one_is_not(town, monkeypatch, caplog):
    monkeypatch.setattr(writer_lock, "LONG_HOLD_SECONDS", 60)
    town.report()
    assert "writer's lock" not in caplog.text
    monkeypatch.setattr(writer_lock, "LONG_HOLD_SECONDS", 0)
    town.report()
    town.advance(minutes=10)
    assert "by service.releases.api.create_release" in caplog.text
    assert "by the timer " in caplog.text
    assert "diesel" not in caplog.text and town.reporter.phone not in caplog.text


@pytest.mark.parametrize("engine_name", ["sqlite"])
def test_a_thread_that_cannot_be_cut_off_is_named_and_fails_the_probe(database, monkeypatch):
    monkeypatch.setattr(db, "PROBE_SECONDS", 0.1)
    with database.writing("the stuck thread"):
        assert not database.can_write()
        with Patience(0).shared(), pytest.raises(sa.exc.TimeoutError, match="the stuck thread"):
            write(database)


@pytest.mark.parametrize("engine_name", ["sqlite"])
def test_the_probe_answers_even_if_the_database_never_does(database, monkeypatch):
    monkeypatch.setattr(db, "PROBE_SECONDS", 0.1)
    answer = threading.Event()
    sa.event.listen(database.engine, "before_cursor_execute", lambda *_: answer.wait())
    assert not database.can_write()
    answer.set()


@pytest.mark.parametrize("engine_name", ["sqlite"])
def test_a_disk_too_full_for_a_report_fails_the_probe_until_one_is_saved(database):
    with database.engine.connect() as connection:
        connection.exec_driver_sql("PRAGMA max_page_count = 1")
    assert database.can_write()
    with pytest.raises(sa.exc.OperationalError, match="full"):
        write(database, "x" * 5_000_000, urgent=True)
    assert not database.can_write()
    write(database, urgent=True)
    assert database.can_write()


@on_postgresql
def test_a_database_that_can_only_be_read_fails_the_probe(database):
    with database.writing() as session:
        session.execute(sa.text("CREATE TABLE alembic_version (version_num text)"))
    assert database.can_write()
    with database.writing() as session:
        name = database.engine.url.database
        session.execute(sa.text(f"ALTER DATABASE {name} SET default_transaction_read_only = on"))
    database.engine.dispose()
    assert not database.can_write()
