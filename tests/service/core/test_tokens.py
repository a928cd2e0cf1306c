"""A copy of the database opens nothing, and the links that were sent go on opening."""

import hashlib
import io
import json
import sqlite3
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

import pytest
import sqlalchemy as sa
from alembic import command
from click.testing import CliRunner

from service.app.cli import spillwire
from service.core import migrations
from service.core.db import Database, Model
from service.core.journal import private_links
from service.core.journal.entries import first_fault
from service.core.journal.models import Link, Record
from service.core.journal.tokens import digest_of, with_tokens, without_tokens
from service.core.settings import load_town, read_settings
from service.toolkit.web.access import Role
from tests.support.links import LINK, links_sent, token_in
from tests.support.town import MUD, Person, link_in, on_both_databases

PAGE = "/staff/releases/R-2027-0001"
RELEASED = Path(__file__).parents[2] / "promises/schemas/0006.sql"
FEED, INVITATION = "fe" * 20, "1d" * 20


def copy_of(town):
    """Every row, and on SQLite every byte on the disk too."""
    tables = [*Model.metadata.tables, "search_texts"]
    rows = " ".join(str(town.rows(f"SELECT * FROM {table}")) for table in tables)
    files = town.installation.settings.data_dir.glob("spillwire.db*")
    return (rows + "".join(each.read_bytes().decode("latin-1") for each in files)).lower()


def assert_opens_nothing(town, links):
    copy = copy_of(town)
    assert [link for link in links if token_in(link) in copy] == []
    with town.installation.reading() as tx:
        rows = tx.session.scalars(sa.select(Link)).all()
        tries = [(row.purpose, each) for row in rows for each in (row.digest, row.seed)]
        assert not any(private_links.find_link(tx, *each) for each in tries)
        assert {first_fault(tx, each) for each in tx.session.scalars(sa.select(Record))} == {None}


def dead(town, links):
    return {link for link in links if town.client.get(link).status_code != 200}


def with_new_key(town, make_town):
    """As after a restore onto a new disk."""
    (town.installation.settings.data_dir / "secret.key").unlink(missing_ok=True)
    moved = make_town(contacts={}, **{k: "another" for k in town.environ if "SECRET_KEY" in k})
    moved.clock.instant = town.clock.instant
    return moved


def feed_of(browser):
    return browser.open("/staff/calendar").page.select_one("#feed-url")["value"]


def rotate_links(town):
    assert CliRunner(env=town.environ).invoke(spillwire, "rotate links --yes").exit_code == 0


@pytest.mark.slow
@on_both_databases
def test_a_copy_of_a_well_used_database_holds_no_link_and_all_open_under_a_new_key(town, make_town):
    reporter = town.fill_in_form(reporter_email=town.reporter.email)
    page = link_in(town.fire.expect_text().body)
    texter = town.stranger("0177")
    replied = link_in(texter.text("20 gal of diesel spilled at 5 Main St") + texter.text("STATUS"))
    admin = town.staff("/staff/accounts", Role.ADMIN)
    admin.submit("Send the invitation", email="sam@example.org", role="dpw")
    admin.open("/staff/calendar").submit("Make my calendar address")

    texter.text(f"Liked “Your report: {replied}”")
    town.fire.text(f"ACK 1 see {page.upper()}")
    town.browser().open(page).submit("note", note=f"https://filter.example/?u={quote(page, '')}")
    town.report(f"{MUD}, as at {feed_of(admin)}")
    signed = {"signed_by": "Pat Doe", "actions_taken": f"See {reporter.url}", "prevention": "Care"}
    town.api("POST", "/releases/R-2027-0001/confirmation", signed)

    links = {x for x in links_sent(town) if not token_in(x).startswith("0")}
    links |= {reporter.url, replied, feed_of(admin)}
    assert any("/account/p/" in link for link in links) and len(links) > 20
    assert_opens_nothing(town, links)
    assert dead(town, links) == dead(with_new_key(town, make_town), links) == set()


@pytest.mark.slow
@on_both_databases
def test_what_waits_through_a_change_of_key_opens_and_one_revocation_ends_both(town, make_town):
    town.report()
    before = link_in(town.reporter.expect_text().body)
    town.worker_is_up = False
    staff = town.staff("/staff/accounts", Role.ADMIN)
    staff.submit("Send the invitation", email="sam@example.org", role="dpw")
    old_feed = feed_of(staff.open("/staff/calendar").submit("Make my calendar address"))

    moved = with_new_key(town, make_town)
    after = link_in(Person(moved, town.reporter.phone, "").text("STATUS"))
    invitation = link_in(Person(moved, "", "sam@example.org").expect_email().text)
    with staff.client.session_transaction() as old:
        staff = moved.browser()
        with staff.client.session_transaction() as session:
            session["_user_id"] = old["_user_id"]
    new_feed = feed_of(staff)
    assert len({before, after, old_feed, new_feed}) == 4
    assert dead(moved, [before, after, invitation, old_feed, new_feed]) == set()

    staff.submit("Revoke the address")
    assert staff.open(f"{PAGE}/links").section("#links").count("fresh link: The reporter") == 1
    staff.submit("Revoke: The reporter")
    assert len(dead(moved, [before, after, old_feed, new_feed])) == 4


@on_both_databases
def test_a_text_that_fails_after_rotating_links_is_repeated_with_a_live_one(town):
    town.report()
    first = town.fire.expect_text()
    rotate_links(town)
    town.receipt(first, "undelivered", "30003")
    town.advance(minutes=1)
    again = town.fire.expect_text("diesel")
    assert len(again.body) == len(first.body)
    assert dead(town, [link_in(first.body), link_in(again.body)]) == {link_in(first.body)}


def test_a_message_that_is_sent_another_way_has_a_live_link(make_town):
    town = make_town()
    town.add_contact("chief", "fire_chief", "0122", "sms", 1, email="other@example.org")
    town.report()
    town.everyone_acknowledges()
    town.reporter.text("Now it is 200 gallons and it reached the harbor")
    town.advance(minutes=15)
    update = town.chief.texts()[-1]
    rotate_links(town)
    town.receipt(update, "undelivered", "30006")
    assert "diesel" in town.browser().open(link_in(town.chief.emails()[-1].text)).text


def test_a_repeated_text_does_not_revive_a_link_that_was_revoked(town):
    town.report()
    first = town.select_board.expect_text()
    town.staff(PAGE).submit("Revoke: select_board contact 978-555-0105")
    town.receipt(first, "undelivered", "30003")
    town.advance(minutes=1)
    again = link_in(town.select_board.expect_text().body)
    assert "withdrawn" in town.browser().open(again, 404).text


def test_quoting_a_digest_or_a_revoked_link_fetches_nobody_elses(town):
    town.report()
    revoked = link_in(town.fire.expect_text().body)
    rotate_links(town)
    town.catch_up()
    town.report(f"Chlorine {revoked}", location=without_tokens(revoked))
    quoted = set(LINK.findall(town.police.expect_email().text))
    assert without_tokens(revoked) in dead(town, quoted)
    with town.installation.writing() as tx:
        stored = without_tokens(revoked)
        assert with_tokens(tx, [stored], [town.reporter.phone]) == [stored]


def test_rotating_links_spares_the_password_links_that_let_people_back_in(town):
    admin = town.staff("/staff/accounts", Role.ADMIN)
    admin.submit("Send the invitation", email="sam@example.org", role="dpw")
    rotate_links(town)
    assert dead(town, [link_in(Person(town, "", "sam@example.org").expect_email().text)]) == set()


def test_the_link_on_a_letter_that_came_back_and_was_scanned_opens_nothing(town):
    town.report(MUD)
    desk = town.staff(PAGE).submit("Print a chasing letter", letter_address="PO Box 7")
    with town.installation.writing() as tx:
        (record_id,) = tx.session.scalars(sa.select(Link.record_id).filter_by(holder="letter"))
        printed = "/r/" + private_links.tokens_for(tx, record_id, "reporter", ["letter"])["letter"]
    assert dead(town, [printed]) == set()
    scan = (io.BytesIO(b"%PDF-1.4"), "scan.pdf")
    desk.open(PAGE).submit("Record it", scan=scan, signed_by="Pat Doe", received_on="2027-03-02")
    assert dead(town, [printed]) == {printed}
    assert "since the scan may show it" in desk.text


@pytest.mark.parametrize(
    "words",
    [
        "see https://example.org/r/massachusetts/comments",
        "https://photos.example/p/AbCdEfGhIjKlMnOpQrSt",
        "https://example.org/p/abcdefghijklmnopqrstu",
        f"https://example.org/p/{digest_of('stored already')}",
    ],
)
def test_words_that_are_no_private_link_are_stored_as_they_came(words):
    assert without_tokens(words) == words


def released_database(path):
    """With a calendar address, an invitation that waits, and a link pasted into a signed paper."""
    old = sqlite3.connect(path)
    old.executescript("PRAGMA synchronous=OFF; PRAGMA secure_delete=OFF;" + RELEASED.read_text())
    paths = {"page": "/p/", "reporter": "/r/", "attestation": "/audit/r/"}
    live = old.execute("SELECT purpose, token FROM links WHERE revoked_at IS NULL ORDER BY purpose")
    *links, pasted = (paths[purpose] + token for purpose, token in live)
    old.executescript(f"""
        UPDATE users SET feed_token = '{FEED}' WHERE id = 1;
        INSERT INTO password_links
            VALUES ('{hashlib.sha256(INVITATION.encode()).hexdigest()}', 1, '2040-01-01 00:00:00');
        UPDATE messages SET text = 'http://localhost/account/p/{INVITATION}', channel = 'email',
            address = (SELECT email FROM users WHERE id = 1), subject = 'Invited',
            status = 'queued', due_at = created_at
            WHERE id = (SELECT min(id) FROM messages);
        UPDATE additions SET text = 'See {pasted}';
        CREATE TABLE freed AS SELECT * FROM messages;
        DROP TABLE freed;
    """)
    old.close()
    return [*links, f"/calendar/p/{FEED}.ics", f"/account/p/{INVITATION}"], pasted


def move_to_postgresql(path, environ):
    database, source = Database(read_settings(environ)), sa.create_engine(f"sqlite:///{path}")
    with database.engine.begin() as new, source.connect() as old:
        new.exec_driver_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        config, tables = migrations.alembic_config(), sa.MetaData()
        config.attributes.update(connection=new, town=load_town("rockport"))
        command.upgrade(config, "0006")
        tables.reflect(new, only=lambda name, _: not name.startswith(("search_", "alembic")))
        new.exec_driver_sql("SET LOCAL session_replication_role = replica")
        for table in tables.tables.values():
            if rows := old.execute(table.select()).mappings().all():
                new.execute(table.delete())
                new.execute(table.insert(), list(map(dict, rows)))
                if "id" in table.c:
                    last = f"pg_get_serial_sequence('{table.name}', 'id'), 10000"
                    new.exec_driver_sql(f"SELECT setval({last})")
    database.engine.dispose()
    source.dispose()


@on_both_databases
def test_an_upgrade_leaves_no_token_behind_and_every_link_opens(environ, make_town, engine_name):
    folder = Path(environ["SPILLWIRE_DATA_DIR"])
    folder.mkdir(exist_ok=True)
    (path := folder / "spillwire.db").unlink(missing_ok=True)
    links, pasted = released_database(path)
    if engine_name == "postgresql":
        move_to_postgresql(path, environ)
        path.unlink()

    town = make_town(contacts={})
    seen = json.loads(RELEASED.with_suffix(".json").read_text())
    town.clock.instant = datetime.fromisoformat(seen["now"])
    town.work()
    sent = links_sent(town)
    assert any("/account/p/" in link for link in sent)
    assert_opens_nothing(town, [*links, *sent])
    assert dead(town, [*links, *sent, pasted]) == {pasted}
