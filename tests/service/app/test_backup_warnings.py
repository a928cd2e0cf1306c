"""A backup that fails, or does not come."""

from datetime import UTC, datetime, timedelta

import pytest

from service.app.health.backups import backup_state
from service.app.health.doctor import checklist
from service.app.wiring import start_mornings
from service.core import migrations
from service.core.installation import Installation
from service.core.journal import entries
from service.core.journal.records import town_record
from service.core.providers.sending import Channel
from service.core.settings import read_settings
from service.releases.alerts.admin_warnings import warn_administrator
from service.toolkit.web.access import Role
from tests.support.town import Person, SetClock, assert_says, on_both_databases


@pytest.fixture
def town(make_town):
    town = make_town(SPILLWIRE_ADMIN_PHONE="978-555-0199")
    start_mornings(town.installation)
    town.admin = Person(town, "+19785550199", town.staff(role=Role.ADMIN).email)
    return town


def record(town, kind, **details):
    with town.installation.writing() as tx:
        entries.append(tx, town_record(tx).id, kind, entries.SYSTEM, **details)
        if kind == "backup_failed":
            warn_administrator(tx, kind, about=details["detail"], **details)
    town.work()


def assert_shown(town, words):
    """In the doctor's findings, the metrics and the board, and never in the health check."""
    with town.installation.reading() as tx:
        found = [each for each in checklist(tx)["administrator"] if each.level == "fail"]
    banner = town.staff().page.select_one("#backup")
    assert f"spillwire_backup_healthy {0 if words else 1}" in town.client.get("/metrics").text
    assert town.client.get("/healthz").status_code == 200
    if words:
        assert_says(found[0].words(town.installation), words)
        assert_says(banner.get_text(), words)
    else:
        assert not found and not banner


@on_both_databases
def test_a_failed_backup_shows_until_a_good_one_and_wakes_nobody(town):
    town.advance(to="2027-03-03T03:30")
    record(town, "backup_failed", detail="The disk is full.")
    record(town, "backup_failed", detail="The disk is still full.")
    assert_shown(town, "The last backup failed: The disk is still full. Mend")
    town.admin.expect_email("a backup failed", "disk is full")
    assert town.admin.texts() == []
    town.advance(to="2027-03-03T23:00")
    town.admin.expect_text("disk is full")
    assert town.admin.emails() == []
    record(town, "backup_taken")
    assert_shown(town, None)


@on_both_databases
def test_a_day_and_a_half_with_no_backup_is_told_once_a_day(town):
    town.advance(hours=35)
    assert_shown(town, None)
    town.admin.expect_nothing()
    town.advance(hours=1)
    assert_shown(town, "No backup has been recorded")
    town.admin.expect_email("a backup is overdue")

    record(town, "backup_taken")
    town.advance(hours=35)
    assert town.admin.emails() == []
    town.advance(hours=24)
    assert_shown(town, "no backup since Wed Mar 3")
    assert len(town.admin.emails()) == 2

    record(town, "backup_taken", elsewhere="the host", good_for_days=30)
    town.set_time("2027-04-01T12:00")
    town.work()
    assert_shown(town, None)


def test_the_demo_owes_no_backup(environ):
    clock = SetClock(datetime(2027, 3, 2, tzinfo=UTC))
    settings = read_settings({"SPILLWIRE_DATA_DIR": environ["SPILLWIRE_DATA_DIR"]})
    demo = Installation(settings, clock, channels=Channel)
    migrations.migrate(demo.database, demo.town)
    start_mornings(demo)
    clock.instant += timedelta(days=30)
    with demo.reading() as tx:
        assert not backup_state(tx).trouble
    demo.database.engine.dispose()
