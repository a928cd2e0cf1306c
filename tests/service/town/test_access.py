"""Walks the application's own list of routes, so a new route is checked without a new test."""

from dataclasses import dataclass

import pytest
import sqlalchemy as sa
from flask import Blueprint
from werkzeug.routing import AnyConverter, IntegerConverter

from service.app.flask_app import create_app
from service.toolkit.web.access import Caller, Role, callers_of
from service.town.accounts.actions import create_token
from service.town.accounts.models import ApiToken, User
from tests.support.town import link_in

SAMPLES = {"ending": "stood_down", "format": "csv", "reference": "R-2027-0001", "token": "a" * 20}


def sample_for(converter):
    if isinstance(converter, AnyConverter):
        return min(converter.items)
    return 1 if isinstance(converter, IntegerConverter) else "x"


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    rule: str
    callers: frozenset

    @property
    def is_api(self):
        return self.path.startswith("/api/")

    @property
    def needs_a_role(self):
        return not self.callers & set(Caller)


@pytest.fixture
def routes(town):
    town.report()
    found = []
    for rule in town.app.url_map.iter_rules():
        values = {
            name: SAMPLES.get(name, sample_for(converter))
            for name, converter in rule._converters.items()
        }
        callers = callers_of(town.app.view_functions[rule.endpoint])
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            found.append(Route(method, rule.build(values)[1], rule.rule, callers))
    return found


def those(routes, condition):
    chosen = list(filter(condition, routes))
    assert chosen, "No route is of the kind that this test is about."
    return chosen


def call(client, route, **options):
    return client.open(route.path, method=route.method, **options)


def bearer(town, role):
    with town.installation.writing() as tx:
        return {"Authorization": f"Bearer {create_token(tx, role, role, 'a test')}"}


def csrf_token(browser):
    return browser.page.select_one("[name=csrf_token]")["value"]


def is_sent_to_sign_in(response):
    return response.status_code == 302 and response.location.startswith("/login")


def test_every_route_declares_who_may_call_it(routes):
    assert [route for route in routes if not route.callers] == []


def test_a_route_that_declares_nothing_is_closed_even_to_an_admin(town):
    forgotten = Blueprint("forgotten", __name__)
    forgotten.get("/api/v1/forgotten")(lambda: "private")
    client = create_app(town.installation, forgotten).test_client()
    assert client.get("/api/v1/forgotten", headers=bearer(town, Role.ADMIN)).status_code == 403


def test_staff_pages_and_the_api_are_open_only_to_roles(routes):
    inside = those(routes, lambda route: route.path.startswith(("/staff", "/api/")))
    assert [route.path for route in inside if not route.needs_a_role] == ["/api/v1/openapi.json"]


def test_a_viewer_can_change_nothing_but_their_own_sign_in(routes):
    changes = those(routes, lambda route: route.method != "GET" and Role.VIEWER in route.callers)
    assert [route for route in changes if not route.path.startswith("/staff/me/")] == []


def test_nobody_gets_past_sign_in_on_any_staff_page(town, routes):
    for route in those(routes, lambda route: route.needs_a_role and not route.is_api):
        assert is_sent_to_sign_in(call(town.client, route)), route
        assert is_sent_to_sign_in(call(town.client, route, headers=bearer(town, Role.ADMIN))), route


def test_the_api_answers_401_to_all_but_a_live_token(town, routes):
    revoked = bearer(town, Role.DPW)
    with town.installation.writing() as tx:
        tx.session.execute(sa.update(ApiToken).filter_by(name="dpw").values(revoked_at=tx.now))
    wrong = ("", "Bearer", "Bearer sw_é", f"Bearer {town.token}x", f"Basic {town.token}")
    signed_in = town.staff(role=Role.ADMIN).client

    for route in those(routes, lambda route: route.needs_a_role and route.is_api):
        for headers in ({}, revoked, *({"Authorization": value} for value in wrong)):
            response = call(signed_in, route, headers=headers, json={"description": "oil"})
            assert response.status_code == 401, (route, headers)
            assert response.headers["WWW-Authenticate"].lower().startswith("bearer")
    assert len(town.api("GET", "/releases")) == 1


@pytest.mark.parametrize("role", Role)
@pytest.mark.slow
def test_a_role_reaches_the_routes_that_name_it_and_no_others(town, routes, role):
    browser, token = town.staff(role=role), bearer(town, role)
    on_a_page = {"data": {"csrf_token": csrf_token(browser)}}

    for route in those(routes, lambda route: route.needs_a_role):
        options = {"headers": token, "json": {}} if route.is_api else on_a_page
        response = call(browser.client, route, **options)
        if role in route.callers:
            assert response.status_code in (200, 201, 302, 303, 404, 422), route
            assert not is_sent_to_sign_in(response), route
        else:
            assert response.status_code == 403, route


def test_a_staff_post_without_its_own_sessions_csrf_token_changes_nothing(town, routes):
    browser, someone_elses = town.staff(role=Role.ADMIN), csrf_token(town.staff())
    journal = town.rows("SELECT count(*) FROM journal_entries")

    for route in those(routes, lambda r: r.needs_a_role and not r.is_api and r.method != "GET"):
        for token in ({}, {"csrf_token": someone_elses}):
            assert call(browser.client, route, data=token).status_code == 400, route
    assert town.rows("SELECT count(*) FROM journal_entries") == journal


def test_signing_out_or_closing_an_account_ends_its_session(town):
    left, closed = town.staff().submit("Sign out"), town.staff()
    with town.installation.writing() as tx:
        tx.session.execute(sa.update(User).filter_by(email=closed.email).values(active=False))
    for browser in (left, closed):
        assert is_sent_to_sign_in(browser.client.get("/staff"))


def test_a_link_that_was_never_given_out_opens_nothing(town, routes):
    for route in those(routes, lambda route: Caller.LINK in route.callers):
        assert call(town.client, route).status_code == 404, route


def test_a_reporters_link_and_a_responders_link_do_not_open_each_others_page(town):
    town.report()
    reporters, responders = (link_in(p.expect_text().body) for p in (town.reporter, town.fire))
    for own, swapped in (
        (reporters, reporters.replace("/r/", "/p/")),
        (responders, responders.replace("/p/", "/r/")),
    ):
        assert town.browser().open(own).response.headers["Cache-Control"] == "no-store"
        town.browser().open(swapped, status=404)


def test_every_webhook_refuses_an_unsigned_request(town, routes):
    for route in those(routes, lambda route: Caller.PROVIDER in route.callers):
        assert call(town.client, route, data={"Body": "oil"}).status_code == 403, route
