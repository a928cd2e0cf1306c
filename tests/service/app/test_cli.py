import json
import socket
from datetime import UTC, datetime
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from service.app.cli import spillwire
from tests.support.processes import Server, Worker, create_token, run
from tests.support.town import DIESEL, assert_says, on_both_databases


@pytest.fixture
def town(make_town):
    """Supplies contacts and a token. Its own worker is idle, so a command does all the sending."""
    town = make_town()
    town.clock.instant = datetime.now(UTC)
    town.worker_is_up = False
    return town


@pytest.fixture
def fresh(tmp_path):
    return {"SPILLWIRE_DATA_DIR": tmp_path / "fresh"}


def refusal(environ, *arguments, **options):
    done = run(environ, *arguments, check=False, **options)
    assert done.returncode != 0
    assert len(done.stderr.splitlines()) == 1, done.stderr
    assert "unforeseen" not in done.stderr
    return done.stderr


def words(response):
    return " ".join(BeautifulSoup(response.text, "html.parser").get_text().split())


def sign_in(server, email, password):
    browser = server.client()
    form = BeautifulSoup(browser.get("/staff").text, "html.parser").select_one("main form")
    hidden = {field["name"]: field.get("value", "") for field in form.select("[type=hidden]")}
    return browser.post(form["action"], data=hidden | {"email": email, "password": password})


@pytest.mark.slow
def test_serve_sets_itself_up_in_an_empty_folder_and_keeps_a_report_through_a_kill(fresh):
    with Server(fresh) as server:
        token = create_token(fresh)
        made = server.client(token).post("/api/v1/releases", json={"description": DIESEL})
        server.kill()
    assert (fresh["SPILLWIRE_DATA_DIR"] / "spillwire.db").is_file()

    with Server(fresh, port=server.port) as again:
        assert again.client(token).get(made.headers["Location"]).json()["description"] == DIESEL
        assert again.stop() == 0


@pytest.mark.slow
def test_without_credentials_serve_takes_reports_says_so_to_everyone_and_keeps_the_alerts(town):
    bare = {k: v for k, v in town.environ.items() if not k.startswith(("TWILIO", "SENDGRID"))}
    password = run(bare, "user", "create", "Lee@Example.org", "--role", "dpw").stdout.split()[-1]

    with Server(bare) as server:
        receipt = server.client().post("/report", data={"description": DIESEL})
        health = server.client().get("/healthz")
        board = sign_in(server, "lee@example.org", password)
        turned_away = sign_in(server, "lee@example.org", password.swapcase())
        sandbox = server.client().get("/demo")

    assert_says(words(receipt), "is saved", "Please phone them", "911")
    assert health.status_code == 503
    assert board.url == f"{server.url}/staff"
    assert turned_away.url == f"{server.url}/login"
    for told in (server.log, health.text, words(board)):
        assert_says(told, "Twilio is not set up", "SendGrid is not set up", "TWILIO_AUTH_TOKEN")
    assert sandbox.status_code == 404
    town.expect_silence()

    run(town.environ, "tick")
    for office in (town.fire, town.police, town.dpw, town.select_board):
        office.expect_text("diesel")
        office.expect_email("diesel")


@pytest.mark.slow
@on_both_databases
def test_web_takes_a_report_and_a_separate_worker_sends_it(town):
    with Server(town.environ, "web") as web:
        assert web.client().get("/healthz").status_code == 200
        web.client(town.token).post("/api/v1/releases", json={"description": DIESEL})
        town.expect_silence()
        with Worker(town.environ) as worker:
            town.twilio.wait_for(lambda: len(town.twilio.texts) >= 5, timeout=20)
            assert worker.stop() == 0
    for office in (town.fire, town.chief, town.police, town.dpw, town.select_board):
        office.expect_text("diesel")


def test_no_demo_route_exists_outside_the_demo(town):
    routes = [f"{rule.rule} {rule.endpoint}" for rule in town.app.url_map.iter_rules()]
    assert [route for route in routes if "demo" in route or "sandbox" in route] == []


@pytest.mark.slow
def test_web_asks_for_migrate_which_is_safe_to_repeat(fresh):
    assert "spillwire migrate" in refusal(fresh, "web")
    assert run(fresh, "migrate").stdout == run(fresh, "migrate").stdout
    assert "whole" in run(fresh, "verify").stdout


def test_triage_answers_line_for_line_and_needs_no_database(fresh):
    lines = "".join(json.dumps({"text": text}) + "\n" for text in (DIESEL, "mud on the road 🚧"))
    diesel, mud = map(json.loads, run(fresh, "triage", stdin=lines).stdout.splitlines())

    assert diesel.items() >= {"class": "hazardous", "gallons": 20, "reached_water": True}.items()
    assert any("diesel" in name for name in diesel["materials"])
    assert (mud["class"], mud["gallons"]) == ("nonhazardous", None)
    assert not fresh["SPILLWIRE_DATA_DIR"].exists()


def test_triage_names_the_line_that_it_cannot_read(fresh):
    assert "Line 2" in refusal(fresh, "triage", stdin='{"text": "oil"}\n{"txet": "oil"}\n')


@pytest.mark.slow
@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ({"SPILLWIRE_TOWN": "atlantis"}, "SPILLWIRE_TOWN"),
        ({"SPILLWIRE_PUBLIC_URL": "127.0.0.1:8000"}, "SPILLWIRE_PUBLIC_URL"),
        ({"DATABASE_URL": "postgresql://127.0.0.1/spillwire"}, "SPILLWIRE_SECRET_KEY"),
        ({"SPILLWIRE_DATA_DIR": Path(__file__) / "data"}, "test_cli.py"),
    ],
    ids=["town", "public URL", "secret key", "data folder"],
)
def test_a_wrong_setting_is_named_in_one_line(fresh, setting, named):
    assert named in refusal(fresh | setting, "migrate")


@pytest.mark.slow
def test_a_damaged_database_is_refused_in_one_line_and_left_alone(tmp_path):
    (tmp_path / "spillwire.db").write_text("not a database\n" * 100)
    assert "database" in refusal({"SPILLWIRE_DATA_DIR": tmp_path}, "tick")
    assert (tmp_path / "spillwire.db").read_text() == "not a database\n" * 100


@pytest.mark.slow
def test_a_port_in_use_is_named_in_one_line(town):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert str(port) in refusal(town.environ, "serve", "--port", port)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("email", "advice"), [("lee", "pat@example.org"), ("lee@example.org", "12 characters")]
)
def test_user_create_says_what_to_enter(fresh, email, advice):
    arguments = ("user", "create", email, "--role", "dpw", "--password-stdin")
    assert advice in refusal(fresh, *arguments, stdin="short\n")


def test_an_unknown_role_is_refused_with_the_known_ones(fresh):
    done = run(fresh, "token", "create", "script", "--role", "mayor", check=False)
    assert done.returncode != 0
    assert_says(done.stderr, "admin", "dpw", "responder", "conservation", "viewer")
    assert "Traceback" not in done.stderr


def test_the_procfile_names_real_commands():
    lines = (Path(__file__).parents[3] / "Procfile").read_text().splitlines()
    commands = {kind: command for kind, _, command, *_ in map(str.split, lines)}
    assert commands == {"release:": "migrate", "web:": "web", "worker:": "worker"}
    assert set(commands.values()) <= set(spillwire.commands)
