"""Fixtures: fake providers on loopback, a real database, and a town to tell stories in."""

import gc
import os
import shutil
import socket
from pathlib import Path

import pytest
from hypothesis import settings

import service.app.backups.models  # noqa: F401 (only commands load it, and schema tests need it)
from service.core import migrations, turns
from service.core.db import Database
from service.core.settings import load_town, read_settings
from service.toolkit.web.access import Role
from tests.support.fakes import FakeSendGrid, FakeTwilio
from tests.support.postgres import Postgres, find_postgres
from tests.support.town import LADDER, Person, Town

SHARED = Path(__file__).parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Whatever starts Chromium or PostgreSQL is slow, and need not say so."""
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if parameters.get("engine_name") == "postgresql" or "chromium" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    """The collector would otherwise walk every loaded module many times in each test."""
    gc.freeze()
    gc.set_threshold(50_000)


def pytest_sessionfinish(session):
    """In CI a skipped test is a failed one."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("FAIL_ON_SKIP") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    resolve = socket.getaddrinfo

    def loopback_only(host, *rest, **options):
        assert host in ("127.0.0.1", "localhost", "::1"), f"A test reached for {host}."
        return resolve(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


@pytest.fixture(autouse=True)
def no_giving_way(monkeypatch):
    """Long work pauses for other processes' sake. The servers that tests start still do."""
    monkeypatch.setattr(turns, "pause", lambda _seconds: None)


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("../shared is absent")
    return SHARED


@pytest.fixture(scope="session")
def fake_providers():
    with FakeTwilio() as twilio, FakeSendGrid() as sendgrid:
        yield twilio, sendgrid


@pytest.fixture
def providers(fake_providers):
    for fake in fake_providers:
        fake.reset()
    yield fake_providers
    assert [violation for fake in fake_providers for violation in fake.violations] == []


@pytest.fixture(scope="session")
def postgres():
    if not find_postgres():
        pytest.skip("PostgreSQL is not installed")
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    database = Database(read_settings({"SPILLWIRE_DATA_DIR": str(folder)}))
    migrations.migrate(database, load_town("rockport"))
    database.engine.dispose()
    return folder


@pytest.fixture
def engine_name():
    """Parametrized by `on_both_databases`; TEST_DATABASE=postgresql moves every test over."""
    return os.environ.get("TEST_DATABASE", "sqlite")


@pytest.fixture
def environ(request, tmp_path, providers, engine_name, migrated_sqlite):
    """The settings of an installation with an empty database."""
    twilio, sendgrid = providers
    variables = twilio.environ | sendgrid.environ | {"SPILLWIRE_DATA_DIR": str(tmp_path / "data")}
    if engine_name == "sqlite":
        shutil.copytree(migrated_sqlite, tmp_path / "data")
    else:
        variables["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
        variables["SPILLWIRE_SECRET_KEY"] = "a key for tests only"
    return variables


@pytest.fixture
def make_town(environ, providers):
    """Takes changes to the environment, and `contacts=` for other than the usual ones."""
    towns = []

    def make(**changes):
        options = {"contacts": changes.pop("contacts")} if "contacts" in changes else {}
        towns.append(Town(environ | changes, *providers, **options))
        return towns[-1]

    yield make
    for town in towns:
        town.close()


@pytest.fixture
def town(make_town):
    return make_town()


@pytest.fixture
def paged(make_town):
    """A town with a full ladder of contacts and an administrator."""
    town = make_town(contacts=LADDER)
    town.admin = Person(town, "", town.staff(role=Role.ADMIN).email)
    town.people.append(town.admin)
    return town
