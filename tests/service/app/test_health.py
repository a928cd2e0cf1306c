"""The health check, the metrics, the heartbeat and the doctor."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.postgres import Postgres
from tests.support.processes import Server, free_port, run
from tests.support.town import CONTACTS, DIESEL, assert_says, on_both_databases


def metrics(town):
    families = text_string_to_metric_families(town.client.get("/metrics").text)
    return {(s.name, *sorted(s.labels.values())): s.value for f in families for s in f.samples}


def test_a_stopped_worker_fails_the_health_check_and_warns_staff(town):
    assert town.client.get("/healthz").json == {"ok": True, "reasons": []}
    town.worker_is_up = False
    town.advance(seconds=31)
    health = town.client.get("/healthz")
    assert health.status_code == 503 and "No worker is running" in health.json["reasons"][0]
    assert "No worker is running" in town.staff().text
    town.worker.tick()
    assert town.client.get("/healthz").status_code == 200


@on_both_databases
def test_metrics_show_the_heartbeat_the_oldest_unsent_alert_and_provider_failures(town):
    town.sendgrid.fail(500)
    town.report()
    town.worker_is_up = False
    town.advance(seconds=45)
    found = metrics(town)
    assert found["spillwire_worker_heartbeat_age_seconds",] == 45
    assert found["spillwire_oldest_unsent_alert_age_seconds",] == 45
    assert found["spillwire_provider_failures_total", "email", "temporary"] == 5
    assert found["spillwire_provider_failures_total", "sms", "temporary"] == 0
    assert (found["spillwire_escalating_pages",], found["spillwire_healthy",]) == (3, 0)


@pytest.mark.slow
def test_a_database_that_drops_out_fails_the_health_check_and_is_reconnected(
    postgres, make_town, environ
):
    with Postgres() as database:
        environ |= {"DATABASE_URL": database.new_database(), "SPILLWIRE_SECRET_KEY": "for tests"}
        town = make_town()
        with Server(town.environ) as server, server.client(town.token) as client:
            database.stop()
            health = client.get("/healthz")
            assert health.status_code == 503 and "database" in health.text
            server.wait_for_log("will keep trying")
            database.start()
            assert client.post("/api/v1/releases", json={"description": DIESEL}).status_code == 201
            town.twilio.wait_for(lambda: len(town.twilio.texts) == 5, 20)
        town.close()


@pytest.mark.parametrize(("contacts", "expected"), [(CONTACTS, 2), ({}, 0)])
def test_the_heartbeat_url_is_pinged_each_minute_only_while_all_is_well(
    make_town, contacts, expected
):
    pings = []

    class Monitor(BaseHTTPRequestHandler):
        def do_GET(self):
            pings.append(self.path)
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Monitor) as monitor:
        threading.Thread(target=monitor.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{monitor.server_port}/ping?key=1"
        town = make_town(SPILLWIRE_HEARTBEAT_URL=url, contacts=contacts)
        town.advance(seconds=59)
        town.advance(seconds=1)
        town.close()
        monitor.shutdown()
    assert pings == ["/ping?key=1"] * expected


@pytest.mark.slow
def test_the_doctor_passes_a_sound_set_up_and_sends_nothing(paged):
    port = free_port()
    environ = paged.environ | {"SPILLWIRE_PUBLIC_URL": f"http://127.0.0.1:{port}"}
    environ["SPILLWIRE_ADMIN_PHONE"] = "978-555-0199"
    with Server(environ, port=port):
        lines = run(environ, "doctor").stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["OK"] * 9 + ["TODO"] * 11, lines
    assert f"http://127.0.0.1:{port}/webhooks/twilio/sms#rc=3&rp=ct,rt,5xx " in lines[9]
    assert paged.twilio.texts + paged.sendgrid.emails == []


@pytest.mark.slow
def test_the_doctor_names_each_fault_and_how_to_mend_it(make_town):
    town = make_town(contacts={"fire": CONTACTS["fire"]})
    wrong = {
        "TWILIO_AUTH_TOKEN": "wrong",
        "SENDGRID_API_KEY": "",
        "SPILLWIRE_PUBLIC_URL": f"http://127.0.0.1:{free_port()}",
    }
    done = run(town.environ | wrong, "doctor", check=False)
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1
    assert_says(
        done.stdout,
        "FAIL Twilio refused the account's credentials",
        "Set SENDGRID_API_KEY",
        "does not answer from here",
        "nobody to tell for Fire Chief, Police, DPW and Select Board",
        "spillwire import contacts",
        "spillwire user create",
    )


@pytest.mark.slow
def test_the_doctor_asks_for_a_migration_and_makes_none(tmp_path):
    for _ in range(2):
        done = run({"SPILLWIRE_DATA_DIR": tmp_path}, "doctor", check=False)
        assert_says(done.stdout, "Run `spillwire migrate`", "Set SPILLWIRE_PUBLIC_URL")


@on_both_databases
def test_texts_that_the_carriers_block_fail_the_health_check_until_one_is_delivered(town):
    town.report(reporter={})
    town.receipt(town.fire.expect_text("diesel"), "undelivered", "30034")
    town.email_events(town.fire.expect_email("diesel"), "delivered")
    health = town.client.get("/healthz")
    assert health.status_code == 503
    assert_says(health.text, "being blocked", "30034")

    town.advance(minutes=1)
    town.report("Gasoline all over the pier", location="2 Wharf Road", reporter={})
    town.receipt(town.fire.expect_text("Gasoline"), "delivered")
    assert town.client.get("/healthz").status_code == 200
