"""A real server goes on taking reports while its neighbours freeze and its database restarts."""

import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
import sqlalchemy as sa

from tests.support import stalling as stalls
from tests.support.postgres import Postgres
from tests.support.processes import Server
from tests.support.stalling import stalling
from tests.support.town import DIESEL

on_postgresql = pytest.mark.parametrize("engine_name", ["postgresql"])


def by_api(town, client, words):
    assert client.post("/api/v1/releases", json={"description": words}).status_code == 201


def by_form(town, client, words):
    answer = client.post("/report", data={"description": words}, allow_redirects=False)
    assert answer.status_code == 303


def by_text(town, client, words):
    phone = f"+1978555{uuid.uuid4().int % 9000 + 1000}"
    fields = {"MessageSid": f"SM{uuid.uuid4().hex}", "From": phone, "Body": words}
    url = f"{client.base_url}/webhooks/twilio/sms"
    signature = {"X-Twilio-Signature": town.twilio.sign(url, fields)}
    assert "NOT saved" not in client.post(url, data=fields, headers=signature).text


WAYS = (by_api, by_form, by_text)


def seconds_to_report(town, server, way):
    began = time.monotonic()
    with server.client(town.token) as client:
        way(town, client, f"{DIESEL} {uuid.uuid4().hex}")
    return time.monotonic() - began


def stored(town):
    return town.rows("SELECT count(*) FROM releases")[0][0]


@pytest.fixture
def halves(town):
    with town.installation.writing() as tx:
        tx.session.execute(sa.text("CREATE TABLE halves (name text)"))


@on_postgresql
def test_a_process_frozen_in_mid_statement_delays_a_report_by_a_few_seconds(town, halves):
    with stalling(town.environ, stalls.half_sent) as other, Server(town.environ, "web") as server:
        other.stall()
        with ThreadPoolExecutor(3) as pool:
            assert max(pool.map(lambda way: seconds_to_report(town, server, way), WAYS)) < 5
        assert "Ended the transaction of the stalling process" in server.log
    assert stored(town) == 3


@pytest.mark.slow
@pytest.mark.parametrize("engine_name", ["sqlite"])
def test_a_frozen_holder_of_the_file_shows_promptly_while_every_thread_waits(town, halves):
    with stalling(town.environ, stalls.idle) as other, Server(town.environ, "web") as server:
        other.stall()
        with ThreadPoolExecutor(10) as pool, server.client() as monitor:
            reports = [pool.submit(seconds_to_report, town, server, by_api) for _ in range(10)]
            time.sleep(0.3)
            health = monitor.get("/healthz", timeout=5)
            assert health.status_code == 503 and "cannot be saved" in health.text
            other.finish()
            assert all(report.result() for report in reports)
            assert "cannot be saved" not in monitor.get("/healthz").text
    assert stored(town) == 10


@pytest.fixture
def own_postgres(environ):
    with Postgres() as server:
        environ["DATABASE_URL"] = server.new_database()
        yield server


@on_postgresql
def test_a_restart_of_the_database_refuses_no_report_and_doubles_none(own_postgres, make_town):
    town, is_back = make_town(), threading.Event()

    def keep_reporting(way):
        count = 0
        while not is_back.is_set():
            count += bool(seconds_to_report(town, server, way))
            # The form would throttle one visitor who sent more.
            is_back.wait(0.4 if way is by_form else 0)
        return count

    with Server(town.environ, "web") as server, ThreadPoolExecutor(3) as pool:
        counts = pool.map(keep_reporting, WAYS)
        try:
            time.sleep(0.7)
            own_postgres.stop()
            time.sleep(1)
            own_postgres.start()
        finally:
            is_back.set()
        assert sum(counts) == stored(town)


@on_postgresql
@pytest.mark.parametrize("is_committed", [False, True])
def test_a_report_whose_commit_gets_no_answer_is_stored_once(town, monkeypatch, is_committed):
    dialect, losses = town.installation.database.engine.dialect, []

    def commit(connection):
        if is_committed or not losses:
            connection.commit()
        if losses:
            connection.dbapi_connection.close()
            raise losses.pop()

    monkeypatch.setattr(dialect, "do_commit", commit)
    town.worker_is_up = False
    ways = town.report, town.fill_in_form, town.stranger("0177").text
    for count, report in enumerate(ways, 1):
        losses.append(psycopg.OperationalError("server closed the connection unexpectedly"))
        report(DIESEL)
        assert not losses and stored(town) == count
