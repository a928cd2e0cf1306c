"""No loss under faults: killed processes, rival workers, failing providers and a full disk."""

import random
import resource
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import requests

from service.app.wiring import create_worker
from service.core.outbox.claims import LEASE
from service.core.providers.configured import real_senders
from service.core.providers.sending import Channel
from tests.support.postgres import Postgres
from tests.support.processes import Server, Worker
from tests.support.town import DIESEL, assert_says, on_both_databases

pytestmark = on_both_databases

MESSAGES_PER_REPORT = 10


@pytest.fixture
def providers(providers, monkeypatch):
    """Checking thousands of requests against the specifications would only slow these down."""
    for fake in providers:
        monkeypatch.setattr(fake, "_spec", None)
    return providers


def sends(town):
    """How often each message of the outbox has reached a provider, by id."""
    texts = (text.status_callback.rpartition("/")[2] for text in town.twilio.texts)
    emails = (email.custom_args["outbox_id"] for email in town.sendgrid.emails)
    return Counter(map(int, (*texts, *emails)))


def post(client, number):
    report = {"description": f"{DIESEL} #{number}"}
    return client.post("/api/v1/releases", json=report, headers={"Idempotency-Key": str(number)})


def assert_everyone_heard_of(town, references):
    for office in (town.fire, town.chief, town.police, town.dpw, town.select_board):
        for heard in ([t.body for t in office.texts()], [e.subject for e in office.emails()]):
            everything = " ".join(heard)
            assert [reference for reference in references if reference not in everything] == []


@pytest.mark.slow
def test_kill_9_at_random_moments_loses_no_acknowledged_report_and_no_notice(town):
    chance = random.Random(290)
    kill_after = {count: chance.random() / 20 for count in chance.sample(range(5, 195), 4)}
    acknowledged, waiting, frozen = {}, list(range(200)), {}

    def report_until_killed(server):
        with server.client(town.token) as client:
            while waiting:
                number = waiting.pop()
                try:
                    answer = post(client, number)
                except requests.RequestException:
                    waiting.append(number)
                    return
                assert answer.status_code == 201
                acknowledged[number] = answer.json()["reference"]
                if (delay := kill_after.pop(number, None)) is not None:
                    killers.append(killer := threading.Timer(delay, server.kill))
                    killer.start()

    while waiting:
        server, killers = Server(town.environ), []
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(report_until_killed, [server] * 3))
        for killer in killers:
            killer.join()
        server.kill()
        so_far = sends(town)
        for (id_,) in town.rows("SELECT id FROM messages WHERE status = 'sent'"):
            frozen.setdefault(id_, so_far[id_])

    # What the dead held in hand is taken up once their leases have run out.
    town.clock.instant = datetime.now(UTC) + LEASE
    town.work()
    stored = town.rows("SELECT reference, description FROM records JOIN releases USING (id)")
    assert dict(stored) == {ref: f"{DIESEL} #{number}" for number, ref in acknowledged.items()}
    assert len(stored) == 200 and not kill_after
    assert_everyone_heard_of(town, acknowledged.values())
    in_the_end = sends(town)
    assert frozen and all(in_the_end[id_] == count > 0 for id_, count in frozen.items())


@pytest.mark.slow
def test_two_webs_and_two_workers_send_nothing_twice(town):
    with ExitStack() as stack:
        webs = [stack.enter_context(Server(town.environ, "web")) for _ in range(2)]
        for _ in range(2):
            stack.enter_context(Worker(town.environ))

        def report(number):
            with webs[number % 2].client(town.token) as client:
                # Each is sent to both, at the same moment.
                return post(client, number // 2).json()["reference"]

        with ThreadPoolExecutor(4) as pool:
            references = set(pool.map(report, range(80)))
        town.twilio.wait_for(lambda: len(town.twilio.texts) >= 200, 60)
        town.sendgrid.wait_for(lambda: len(town.sendgrid.emails) >= 200, 60)
    assert len(references) == 40
    assert list(sends(town).values()) == [1] * 40 * MESSAGES_PER_REPORT
    assert town.rows("SELECT DISTINCT status FROM messages") == [("sent",)]


@pytest.mark.parametrize(("hung", "other"), [("sendgrid", "twilio"), ("twilio", "sendgrid")])
def test_a_provider_that_hangs_delays_no_other_channel_and_catches_up(town, hung, other):
    hung, other = getattr(town, hung), getattr(town, other)
    hung.hang()
    town.worker_is_up = False
    running = create_worker(town.installation)
    running.start()
    try:
        references = [town.report(reporter={})["reference"] for _ in range(10)]
        # Well inside the ten seconds after which the hung calls would time out.
        other.wait_for(lambda: other.requests == 50, 5)
    finally:
        hung.recover()
        running.stop()
    town.worker_is_up = True
    town.advance(seconds=30)
    assert_everyone_heard_of(town, references)
    assert set(sends(town).values()) == {1}


@pytest.mark.parametrize("status", [429, 500])
def test_only_the_notice_that_met_an_outage_is_retried_and_it_shows_unsent_until_then(town, status):
    for fake, address in ((town.twilio, town.dpw.phone), (town.sendgrid, town.dpw.email)):
        fake.fail(status, to=address, times=2)
    town.report()
    town.fire.expect_text("diesel")
    assert (town.stages()["fire"], town.stages()["dpw"]) == ("sent", "stuck")
    assert town.obligation("immediate_notice", "dpw")["state"] == "open"
    assert "dpw contact" in town.staff().section("#undelivered")
    town.advance(seconds=7)
    town.dpw.expect_text("diesel")
    assert set(sends(town).values()) == {1}
    assert town.obligation("immediate_notice", "dpw")["state"] == "met"


def test_an_hour_without_twilio_delays_no_email_and_ends_in_one_text_each(town):
    town.twilio.drop()
    town.report(reporter={})
    town.fire.expect_email("diesel")
    for _ in range(12):
        town.clock.instant += timedelta(minutes=5)
        town.work()
    assert "60 minutes unsent" in town.client.get("/healthz").text
    town.twilio.recover()
    town.advance(seconds=30)
    for office in (town.fire, town.police, town.select_board):
        office.expect_text("diesel")
    assert town.client.get("/healthz").status_code == 200


def test_one_message_that_raises_an_error_holds_up_no_other(town):
    senders = real_senders(town.installation.settings, "Rockport")

    def choke_on_fire(message):
        assert message.address != town.fire.phone
        return senders[Channel.SMS](message)

    town.worker = create_worker(town.installation, {**senders, Channel.SMS: choke_on_fire})
    town.report(reporter={})
    assert len(town.twilio.texts) == 4
    assert "unforeseen AssertionError" in town.staff().section("#undelivered")


@pytest.fixture
def own_postgres(request, engine_name, environ):
    """A server that this test may stop."""
    if engine_name == "sqlite":
        yield None
        return
    with Postgres() as server:
        environ["DATABASE_URL"] = server.new_database()
        yield server


@contextmanager
def files_limited_to(size):
    """Whatever is started inside inherits the limit."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.slow
def test_a_full_disk_gives_an_honest_error_and_the_number_to_call(own_postgres, make_town):
    town = make_town()
    if own_postgres:
        ((used,),) = town.rows("SELECT (pg_walfile_name_offset(pg_current_wal_lsn())).file_offset")
        own_postgres.stop()
        with files_limited_to(used + 400_000):
            own_postgres.start()
        server = Server(town.environ, "web")
    else:
        used = max(f.stat().st_size for f in Path(town.environ["SPILLWIRE_DATA_DIR"]).iterdir())
        limit = (used + 400_000,) * 2
        server = Server(
            town.environ, "web", preexec=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
        )

    with server, server.client(town.token) as client:
        saved = 0
        words = f"{DIESEL} {random.Random(1).randbytes(4000).hex()}"
        form = lambda: {"description": f"{words} {saved}"}  # noqa: E731
        while (
            page := client.post("/report", data=form(), allow_redirects=False)
        ).status_code == 303:
            saved += 1
            assert saved < 200, "The disk never filled."
        assert page.status_code == 503
        assert_says(page.text, "NOT saved", "nobody has been told", "tel:911", words)

        answer = client.post("/api/v1/releases", json={"description": words * 2})
        assert answer.status_code == 503 and "911" in answer.json()["message"]
        fields = {"MessageSid": "SM1", "From": town.reporter.phone, "Body": words * 2}
        url = f"{server.url}/webhooks/twilio/sms"
        reply = client.post(
            url, data=fields, headers={"X-Twilio-Signature": town.twilio.sign(url, fields)}
        )
        assert reply.status_code == 200
        assert_says(reply.text, "NOT saved", "911")
        assert town.reporter.phone not in server.log and DIESEL not in server.log

    if own_postgres:
        own_postgres.restart()
    # A server that dies in a commit may find on restarting that it had written enough of it.
    ((stored,),) = town.rows("SELECT count(*) FROM releases")
    assert 0 < saved <= stored <= saved + bool(own_postgres)
