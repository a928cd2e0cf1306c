"""What browsers are told: the content policy, the cookies' flags, and a file's type and name."""

import pytest
from flask import Blueprint
from werkzeug.routing import AnyConverter, IntegerConverter

from service.app.flask_app import create_app
from service.core.journal.attachments import attach
from service.releases.lookup import release_or_404
from service.toolkit.web.access import Caller, Role, allow
from service.town.accounts import actions, passwords
from tests.support import bombs

SITE = "https://town.example/spills"


def policy_of(response):
    directives = (each.split() for each in response.headers["Content-Security-Policy"].split(";"))
    return {name: set(sources) for name, *sources in directives}


#: A PDF viewer and a service worker cannot run in a sandbox.
RUN_UNBOXED = ("application/pdf", "text/javascript")


def check(response):
    policy, where = policy_of(response), response.request.path
    for closed in ("default-src", "base-uri", "frame-ancestors"):
        assert policy[closed] == {"'none'"}, where
    if response.mimetype == "text/html":
        assert set().union(*policy.values()) == {"'none'", "'self'", "data:"}, where
        assert policy["script-src"] == policy["form-action"] == {"'self'"}, where
    else:
        assert "script-src" not in policy, where
        assert ("sandbox" in policy) == (response.mimetype not in RUN_UNBOXED), where
    assert response.headers["X-Content-Type-Options"] == "nosniff", where
    assert response.headers["Strict-Transport-Security"] == "max-age=31536000", where
    for cookie in response.headers.getlist("Set-Cookie"):
        flags = set(cookie.split("; ")[1:])
        assert flags >= {"Secure", "HttpOnly", "SameSite=Lax", "Path=/spills"}, (where, cookie)
    return response


@pytest.fixture
def town(make_town):
    town = make_town(SPILLWIRE_PUBLIC_URL=SITE)
    town.report()
    return town


def sample(name, converter):
    if isinstance(converter, AnyConverter):
        return min(converter.items)
    if isinstance(converter, IntegerConverter):
        return 1
    return "R-2027-0001" if name == "reference" else "x"


def test_every_route_and_every_error_carries_a_strict_policy(town):
    faulty = Blueprint("faulty", __name__)
    faulty.get("/fault")(allow(Caller.PUBLIC)(lambda: 1 / 0))
    admin = town.staff(role=Role.ADMIN).client
    answers = [
        create_app(town.installation, faulty).test_client().get("/fault"),
        admin.get("/nowhere"),
        admin.put("/report"),
        admin.post("/report", data={"description": "x" * 2_000_000}),
        admin.get("/static/icon.svg"),
    ]
    for rule in town.app.url_map.iter_rules():
        values = {name: sample(name, converter) for name, converter in rule._converters.items()}
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            path = f"/spills{rule.build(values)[1]}"
            answers.append(admin.open(path, method=method, buffered=True))
    for answer in answers:
        check(answer).close()
    assert {each.status_code for each in answers} >= {200, 302, 400, 401, 403, 404, 405, 413, 500}
    kinds = {"text/html", "application/json", "application/pdf", "image/svg+xml", "text/csv"}
    assert {each.mimetype for each in answers} >= kinds


def test_every_cookie_is_secure_hidden_from_scripts_and_kept_to_the_site(town):
    with town.app.app_context(), town.installation.writing() as tx:
        hashed = passwords.hashed("correct horse battery")
        actions.create_user(tx, "sam@example.org", Role.DPW, hashed, "a test")
    browser, names = town.browser(), set()
    browser.client.set_cookie("remember_token", "planted", path="/spills")
    for step in (
        lambda: browser.open("/spills/login"),
        lambda: browser.submit(
            "Sign in", email="sam@example.org", password="correct horse battery"
        ),
        lambda: browser.submit("Sign out"),
    ):
        for response in (*step().response.history, browser.response):
            cookies = check(response).headers.getlist("Set-Cookie")
            names |= {each.partition("=")[0][:10] for each in cookies}
    assert names >= {"spillwire", "spillwire_"}


def test_plain_http_on_loopback_is_not_told_to_insist_on_https(make_town):
    response = make_town().client.get("/login")
    assert "Strict-Transport-Security" not in response.headers
    assert "Secure" not in response.headers["Set-Cookie"]


@pytest.mark.parametrize(
    ("stored", "served"),
    [
        (("../a\r\nb.html", "image/png"), ("image/png", "inline; filename=a_b.png")),
        (("a.html", "text/html"), ("application/octet-stream", "attachment; filename=a.html")),
        (("a.svg", "image/svg+xml"), ("application/octet-stream", "attachment; filename=a.svg")),
    ],
)
def test_a_stored_file_is_served_as_nothing_that_could_act_as_a_page(town, stored, served):
    with town.installation.writing() as tx:
        record_id, (filename, content_type) = release_or_404(tx, "R-2027-0001").id, stored
        about = {"filename": filename, "content_type": content_type, "actor": "a test"}
        file_id = attach(tx, record_id, kind="scan", content=bombs.picture("PNG"), **about).id
    response = town.staff().client.get(f"/spills/staff/releases/R-2027-0001/files/{file_id}")
    assert (check(response).mimetype, response.headers["Content-Disposition"]) == served
