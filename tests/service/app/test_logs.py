"""Real failures, and what the log says of them: a cause, a reference and nothing private."""

import logging
import sys
import threading
import warnings

import pytest
import sqlalchemy as sa

from service.app.cli import log_format, main
from service.core.obligations.timers import fire_timers, set_timer
from service.releases.lookup import release_or_404
from tests.support.processes import free_port
from tests.support.town import link_in, on_both_databases

NUMBER = "5550150"


@pytest.fixture
def log(monkeypatch, capsys):
    """Call it with the settings to log as the command does. `.text()` is the log so far."""
    root, written = logging.getLogger(), []
    levels = {name: logging.getLogger(name).level for name in ("", *log_format._LEVELS)}
    for owner, name in [(logging, "raiseExceptions"), (threading, "excepthook")]:
        monkeypatch.setattr(owner, name, getattr(owner, name))
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)

    def start(environ):
        monkeypatch.setattr(root, "handlers", [])
        log_format.configure(environ)

    def text():
        written.append(capsys.readouterr().err)
        return "".join(written)

    start.text = text
    yield start
    logging.captureWarnings(False)
    for name, level in levels.items():
        logging.getLogger(name).setLevel(level)


def assert_log(text, says, hides):
    assert [phrase for phrase in says if phrase not in text] == [], text
    assert [secret for secret in hides if secret in text] == [], text


@pytest.mark.slow
def test_failing_providers_and_monitors_are_logged_without_numbers_or_keys(make_town, log):
    # Pasted across two lines, the key makes the HTTP library quote it.
    key, ping = "SG.first-half\nsecond-half", f"http://127.0.0.1:{free_port()}/ping/not-for-logs"
    town = make_town(SENDGRID_API_KEY=key)
    log(town.environ | {"SPILLWIRE_HEARTBEAT_URL": ping})
    town.twilio.fail(400, 21211)
    town.report()
    town.twilio.recover()
    media = town.twilio.add_media(b"x", status=404)
    town.reporter.text("", **town.twilio.mms(media))
    logging.getLogger("urllib3.connectionpool").error("Failed to parse headers (url=%s)", ping)

    says = ("the number is not valid (Twilio 21211)", "fetch_photo of R-2027-000", "answered 404")
    secrets = ("first-half", "second-half", "not-for-logs", town.twilio.auth_token, media.url[-32:])
    assert_log(log.text(), says, (NUMBER, "example.org", *secrets))


@on_both_databases
def test_a_database_that_refuses_a_row_is_logged_without_the_row(town, log):
    town.report()
    token = link_in(town.reporter.expect_text().body)[-20:]
    log(town.environ)

    holder = "Pat of 12 Main St"

    def repeat_a_link(tx, _due):
        copy = "INSERT INTO links SELECT * FROM links WHERE digest != :token"
        tx.session.execute(sa.text(copy), {"token": token})

    def break_a_row(tx, _due):
        row = "INSERT INTO links (digest, holder) VALUES ('x', :holder)"
        tx.session.execute(sa.text(row), {"holder": holder})

    handlers = {"repeat": repeat_a_link, "break": break_a_row}
    with town.installation.writing() as tx:
        for kind in handlers:
            set_timer(tx, release_or_404(tx, "R-2027-0001").id, kind, tx.now, town.reporter.phone)
    fire_timers(town.installation, handlers)
    says = ("The timer repeat of R-2027-0001 failed", "in repeat_a_link", "IntegrityError", "links")
    assert_log(log.text(), says, (token, NUMBER, holder))


def test_a_page_that_fails_is_logged_by_its_rule_even_if_its_error_page_fails_too(
    town, log, monkeypatch
):
    town.report()
    link, staff = link_in(town.fire.expect_text().body), town.staff().client
    log(town.environ)

    said = f"{town.reporter.phone} (978) 555-0150 +44 20 7946 0150 pat@example.org {link}\n1999"

    def fail(*_, **__):
        raise LookupError(said)

    monkeypatch.setattr("flask.templating._render", fail)
    for client, url in ((town.client, link), (staff, "/staff/releases/R-2027-0001")):
        with pytest.raises(LookupError) as escaped:
            client.get(url)
    # As the server then does.
    logging.getLogger("waitress").error(f"Exception while serving {link}", exc_info=escaped.value)

    says = (
        "GET /p/<token> failed.",
        "failed for R-2027-0001.",
        "LookupError",
        "in fail",
        "[phone]",
    )
    assert_log(
        log.text(), says, (link[-20:], "-0150", NUMBER, " 0150", "pat@", "Exception on", "\n1999")
    )


def test_what_python_would_print_by_itself_is_scrubbed_too(log):
    log({})
    thread = threading.Thread(target=int, args=[f"+1978{NUMBER} x"])
    thread.start(), thread.join()
    with warnings.catch_warnings(action="always"):
        logging.captureWarnings(False), logging.captureWarnings(True)
        warnings.warn("To=%2B1978" + NUMBER, stacklevel=1)
    logging.getLogger("service").error("%d", f"+1978{NUMBER}")
    assert_log(log.text(), ("ValueError: invalid literal", "UserWarning: To=[phone]"), [NUMBER])


def test_the_scrubber_leaves_what_is_useful():
    useful = (
        "R-2027-0001 2027-03-02 15:00:00,123 Twilio 21211 HTTP 503 127.0.0.1:5432 "
        f"ConnectionResetError SM{'a1' * 16} /r/<token> Message 12 (sms) 1,048,576"
    )
    assert log_format.Scrubber({"DATABASE_URL": "postgresql://a:b@c/d"}).scrub(useful) == useful


@pytest.mark.parametrize(
    ("login", "cause"),
    [
        ("town:hunter%32two@", "The database cannot be used"),
        ("town:x@hunter2two@", "Write that as %40"),
        ("town:hunter2two", "must look like"),
    ],
)
def test_the_commands_error_line_never_holds_the_databases_password(
    log, monkeypatch, tmp_path, login, cause
):
    monkeypatch.setenv("DATABASE_URL", f"postgresql://{login}127.0.0.1:{free_port()}/town")
    monkeypatch.setenv("SPILLWIRE_SECRET_KEY", "a key for tests only")
    monkeypatch.setenv("SPILLWIRE_DATA_DIR", str(tmp_path))
    monkeypatch.setattr(sys, "argv", ["spillwire", "migrate"])
    log({})
    with pytest.raises(SystemExit) as ended:
        main()
    assert_log(f"{ended.value}{log.text()}", [cause], ["hunter"])
