"""What a town meets after a restore: by `restore` on SQLite, and by `pg_restore` on PostgreSQL."""

import re
import shutil
import subprocess
import uuid
import zipfile
from datetime import timedelta

import psycopg
import pytest
import sqlalchemy as sa

from service.app.backups import identity
from service.app.backups.backup import take_backup
from service.app.backups.recovery import recover
from service.app.backups.restore import restore_backup
from service.core.errors import Refusal
from service.core.installation import Installation
from service.core.journal import private_links
from service.core.journal.records import find_record, open_record
from service.core.settings import read_settings
from service.toolkit.web.access import Role
from service.town.accounts.actions import create_token
from service.town.accounts.models import ApiToken, User
from service.town.contacts.models import Contact
from tests.support import town as towns
from tests.support.postgres import find_postgres
from tests.support.processes import run
from tests.support.town import MUD, assert_says, link_in, on_both_databases

pytestmark = pytest.mark.slow


class Disaster:
    """Backs a town up and brings it back. Its people keep their phones, and the clock runs on."""

    def __init__(self, town, folder, make_town, new_database):
        self.town, self.folder, self.file = town, folder, folder / "backup"
        self._make_town, self._new_database = make_town, new_database
        self.is_sqlite = town.installation.database.is_sqlite

    def back_up(self):
        if self.is_sqlite:
            take_backup(self.town.installation.settings, self.file, self.town.clock.now())
        else:
            self._pg("pg_dump", "-Fc", f"--file={self.file}", self.town.environ["DATABASE_URL"])

    def restore(self, *, old_disk=False, **later):
        old, clock = self.town, self.town.clock
        old.catch_up(), old.close()
        clock.instant += timedelta(**later)
        if self.is_sqlite:
            where = {"SPILLWIRE_DATA_DIR": str(self.folder / uuid.uuid4().hex)}
            if old_disk:
                shutil.copytree(old.environ["SPILLWIRE_DATA_DIR"], where["SPILLWIRE_DATA_DIR"])
            settings = read_settings(old.environ | where)
            self.report = restore_backup(settings, self.file, clock.now(), overwrite=True).report
        else:
            where = self.pg_restore()
            copy = Installation(read_settings(old.environ | where), clock)
            assert identity.needs_recovery(copy)
            self.report = recover(copy, old.installation if old_disk else None)
            assert not identity.needs_recovery(copy)
            copy.database.engine.dispose(), old.installation.database.engine.dispose()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(towns, "SetClock", lambda _: clock)
            patch.setattr(towns, "create_token", lambda *_: old.token)
            self.town = self._make_town(contacts={}, **where)
        for name, person in vars(old).items():
            if isinstance(person, towns.Person):
                person.town = self.town
                setattr(self.town, name, person)
        self.town.people = old.people
        return self.town

    def pg_restore(self, *options, url=None):
        url = url or self._new_database()
        self._pg("pg_restore", *options, f"--dbname={url}", self.file)
        return {"DATABASE_URL": url}

    def _pg(self, program, *arguments):
        subprocess.run([find_postgres().with_name(program), *arguments], check=True)


@pytest.fixture
def disaster(paged, make_town, tmp_path, request):
    return Disaster(
        paged, tmp_path, make_town, lambda: request.getfixturevalue("postgres").new_database()
    )


def serial(release):
    return int(release["reference"].rpartition("-")[2])


def is_called_off(town):
    return bool(town.rows("SELECT id FROM alerts WHERE ended_at IS NOT NULL"))


def offices(town):
    return [each for each in town.people if each is not town.admin]


def expect_nobody_told(town):
    for person in offices(town):
        person.expect_nothing()


# References


@on_both_databases
def test_no_reference_is_reused_though_one_backup_is_restored_again_and_again(disaster):
    disaster.back_up()
    town, given = disaster.town, []
    for later in ({"seconds": 2}, {"days": 305}, {"seconds": 2}, None):
        for minutes in (0, 0, 7):
            town.clock.instant += timedelta(minutes=minutes)
            with town.installation.writing() as tx:
                given += [open_record(tx, "facility", prefix).reference for prefix in "RCWSD"]
        town = later and disaster.restore(**later)
    assert len(set(given)) == len(given) == 60
    assert all(re.fullmatch(r"[A-Z]-202[78]-\d{4,8}", each) for each in given)
    assert given[-1].startswith("D-2028-") and len(given[-1]) == len("D-2028-10001")


def test_fires_answer_to_a_lost_page_touches_nothing_new(disaster):
    disaster.back_up()
    assert serial(disaster.town.report()) == 1
    town = disaster.restore(minutes=60 * 3 + 6 * 10)
    town.advance(minutes=6)
    new = serial(town.report())
    assert len(str(new)) == 5
    for words in ("NO RELEASE 1", "ACK 1", "NO RELEASE R-2027-0001", "NO RELEASE", "STAND DOWN"):
        town.fire.text(words)
    town.fire.text(f"NO RELEASE {new % 1000}")
    assert not is_called_off(town)
    assert town.rows("SELECT body FROM pages WHERE acknowledged_at IS NOT NULL") == []
    town.fire.text(f"NO RELEASE {new}")
    assert is_called_off(town)


def test_the_longest_reference_works_by_text_in_search_and_in_the_api(disaster):
    disaster.back_up()
    town = disaster.restore(days=300)
    release = town.report()
    reference = release["reference"]
    assert len(str(serial(release))) == 8
    town.fire.expect_text(reference)
    assert_says(town.fire.text(f"ACK {serial(release)}"), reference)
    town.police.text(f"ack {reference}")
    assert [town.stages(reference)[body] for body in ("fire", "police")] == ["acknowledged"] * 2
    assert reference in town.reporter.text(f"STATUS {reference}")
    assert town.staff(f"/staff/releases?q={reference}").url.endswith(reference)


def test_a_number_lost_in_december_is_not_given_out_in_january(disaster):
    disaster.town.set_time("2027-12-31 20:00")
    disaster.back_up()
    town = disaster.restore(hours=1)
    town.advance(hours=4)
    assert town.report()["reference"] == "R-2028-10001"


def test_a_clock_that_is_behind_the_backup_is_refused(disaster):
    disaster.back_up()
    with pytest.raises(Refusal, match="Set the clock first"):
        disaster.restore(days=-1)


@on_both_databases
def test_a_receipt_or_key_press_for_a_lost_message_lands_on_no_new_one(disaster):
    disaster.back_up()
    town, lost = disaster.town, []
    for _ in range(2):
        town.report()
        lost += [(*town.fire.texts(), *town.fire.calls())]
        town = disaster.restore(minutes=1)
    reference = town.report()["reference"]
    for text, call in lost:
        town.receipt(text, "delivered")
        assert "no record of this call" in town.press(call, "1")
    assert town.stages(reference)["fire"] == "sent"


# What is held


@on_both_databases
def test_a_stale_alert_is_held_and_not_shown_as_given_until_staff_send_it(disaster):
    disaster.town.worker_is_up = False
    disaster.town.report()
    disaster.back_up()
    town = disaster.restore(hours=3)
    town.advance(hours=1)
    expect_nobody_told(town)
    assert re.search(r"Held: \d\d messages and 3 escalations", disaster.report)
    town.admin.expect_email("restored from a backup", "and 3 escalations")
    assert town.stages()["fire"] == "stuck"
    assert town.obligation("immediate_notice", "fire")["state"] not in ("met", "met_late")
    assert "Held after a restore" in town.staff("/staff/releases/R-2027-0001").text
    assert not town.staff(role=Role.VIEWER).page.select("#held button")

    board = town.staff()
    assert_says(board.section("#held"), "R-2027-0001", "fire contact", "Go on paging")
    board.submit("Send what is ticked")
    town.fire.expect_text("LATE", "R-2027-0001")
    assert not board.page.select("#held")
    assert "no longer held" in board.post_again().text
    town.fire_backup.expect_nothing()
    town.advance(minutes=town.installation.town.escalation.step_minutes)
    town.fire_backup.expect_text("R-2027-0001")
    assert "Released what a restore had held" in board.open("/staff/releases/R-2027-0001").text


def test_an_old_escalation_pages_nobody_and_can_be_discarded(disaster):
    disaster.town.report()
    disaster.back_up()
    town = disaster.restore(hours=2)
    town.police.text("ACK 1")
    town.catch_up()
    assert town.staff().section("#held").count("Go on paging") == 2
    board = town.staff("/staff/board/held").submit("Discard what is ticked")
    assert not board.page.select("#held")
    town.advance(hours=2)
    expect_nobody_told(town)
    assert "the escalation to" in board.open("/staff/releases/R-2027-0001").text


def test_only_what_is_ticked_is_decided(disaster):
    disaster.town.report()
    disaster.back_up()
    town = disaster.restore(days=2)
    board = town.staff().submit("Send what is ticked", held="fire")
    town.fire_backup.expect_text("R-2027-0001")
    town.police_backup.expect_nothing()
    assert board.section("#held").count("Go on paging") == 2


def test_an_alert_from_minutes_ago_goes_and_escalates(disaster):
    disaster.town.worker_is_up = False
    disaster.town.report()
    disaster.back_up()
    town = disaster.restore(minutes=3)
    assert "Held: 0 messages and 0 escalations" in disaster.report
    town.fire.expect_text("R-2027-0001")
    town.advance(minutes=10)
    assert town.fire_backup.texts()


def test_what_the_replaced_database_saw_go_is_neither_held_nor_sent_again(disaster):
    town = disaster.town
    town.worker_is_up = False
    town.report()
    disaster.back_up()
    town.worker.tick()
    town = disaster.restore(old_disk=True, minutes=1)
    expect_nobody_told(town)
    assert town.stages()["fire"] == "sent"


def test_overdue_notices_and_reminders_are_held_and_later_reminders_still_come(disaster):
    disaster.town.report(MUD, facility={"type": "commercial"})
    disaster.back_up()
    town = disaster.restore(days=7)
    town.advance(minutes=5)
    expect_nobody_told(town)
    assert "R-2027-0001" in town.staff().section("#held")
    town.advance(days=8)
    assert town.reporter.texts()


def test_a_stale_summary_pages_nobody(disaster):
    town = disaster.town
    for number in range(40):
        town.fill_in_form(f"Diesel spill at {number} Elm St", address=f"198.51.{number}.1")
        if town.rows("SELECT id FROM releases WHERE held"):
            break
    disaster.back_up()
    town = disaster.restore(hours=5)
    town.advance(hours=1)
    expect_nobody_told(town)
    assert "S-2027-" in town.staff().section("#held")


# Credentials


def revoke_some(town):
    with town.installation.writing() as tx:
        tx.session.scalar(sa.select(ApiToken).filter_by(name="leaked")).revoked_at = tx.now
        tx.session.scalar(sa.select(User).filter_by(role=Role.DPW)).active = False
        tx.session.get(Contact, town.chief.contact_id).retired_at = tx.now
        private_links.revoke(tx, find_record(tx, "R-2027-0001").id, "page", town.dpw.phone)


@pytest.mark.parametrize(("engine_name", "old_disk"), [("sqlite", True), ("postgresql", False)])
def test_the_administrator_is_told_what_to_revoke_again(disaster, old_disk):
    town = disaster.town
    town.report()
    clerk = town.staff().email
    with town.installation.writing() as tx:
        create_token(tx, "leaked", Role.DPW, "a test")
    disaster.back_up()
    revoke_some(town)
    town = disaster.restore(old_disk=old_disk, minutes=1)
    revoked = "- leaked", clerk, "chief contact", f"R-2027-0001, page link of {town.dpw.phone}"
    for words in (disaster.report, town.admin.expect_email().text):
        assert_says(words, *revoked)
        assert town.reporter.phone not in words
        for still_good in ("- tests", town.admin.email, "fire contact", town.police.phone):
            assert (still_good in words) != old_disk


def test_a_database_that_was_itself_restored_is_not_trusted_to_know_what_was_revoked(disaster):
    disaster.back_up()
    disaster.restore(minutes=1)
    disaster.restore(old_disk=True, minutes=1)
    assert_says(disaster.report, "all that works now", "- tests")


@pytest.mark.parametrize("old_disk", [True, False])
def test_links_already_sent_open_and_sessions_do_not(disaster, old_disk):
    town = disaster.town
    town.report()
    link, cookie = link_in(town.fire.texts()[0].body), town.staff().client.get_cookie("spillwire")
    disaster.back_up()
    browser = disaster.restore(old_disk=old_disk, minutes=1).browser()
    assert "R-2027-0001" in browser.open(link).text
    browser.client.set_cookie("spillwire", cookie.value)
    assert browser.open("/staff").url == "/login"


# Noticing a restore that no command of ours ran

NOTICED = "restored from a backup"


@pytest.mark.parametrize("engine_name", ["postgresql"])
def test_on_postgresql_any_command_notices_a_restore_once_and_never_the_original(disaster):
    environ = disaster.town.environ
    disaster.town.close()
    disaster.back_up()
    assert not identity.needs_recovery(disaster.town.installation)
    copy = environ | disaster.pg_restore("--single-transaction")
    assert NOTICED in run(copy, "token", "create", "new", "--role", "dpw").stderr
    disaster.back_up()
    disaster.pg_restore("--clean", url=copy["DATABASE_URL"])
    compared = run(copy, "migrate", "--replaced", environ["DATABASE_URL"]).stdout
    assert_says(compared, NOTICED, "nothing to revoke again")
    for each in (environ, copy):
        installation = Installation(read_settings(each))
        assert not identity.needs_recovery(installation)
        installation.database.engine.dispose()


@pytest.mark.parametrize("engine_name", ["postgresql"])
def test_a_user_who_may_not_ask_about_the_cluster_still_has_an_identity(town):
    url = town.environ["DATABASE_URL"]
    assert not identity.needs_recovery(town.installation)
    with psycopg.connect(url) as database:
        database.execute("ALTER FUNCTION pg_control_system() RENAME TO withheld")
    assert not identity.needs_recovery(town.installation)


def test_a_backup_that_was_unzipped_by_hand_is_noticed_and_a_snapshot_can_be_declared(disaster):
    disaster.back_up()
    with zipfile.ZipFile(disaster.file) as archive:
        archive.extractall(folder := disaster.folder / "by-hand")
    assert NOTICED in run({"SPILLWIRE_DATA_DIR": str(folder)}, "migrate").stdout
    assert NOTICED in run(disaster.town.environ, "migrate", "--restored").stdout
