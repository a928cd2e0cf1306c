"""Replacing each key while the service runs."""

import re

from click.testing import CliRunner
from passlib.totp import TOTP

from service.app.cli import spillwire
from service.core.clock import Clock
from service.core.errors import Refusal
from service.toolkit.web.access import Role
from tests.support.town import Person, link_in

PASSWORD = "seven gulls on a granite pier"


def command(town, *arguments):
    """With a site of its own, as another process has."""
    return CliRunner(env=town.environ).invoke(spillwire, arguments)


def sign_in(town, email, password):
    return town.browser().open("/login").submit("Sign in", email=email, password=password)


def add_second_factor(browser, password):
    key = re.search(r"(?:[A-Z2-7]{4} ){7}[A-Z2-7]{4}", browser.open("/staff/me/second-factor").text)
    button = browser.page.select_one("main form button").get_text()
    browser.submit(button, password=password, code=TOTP(key[0]).generate().token)
    assert "will ask for a code" in browser.text


def test_rotating_passwords_voids_all_that_a_stolen_database_holds_with_no_restart(town):
    email = town.staff(role=Role.ADMIN).email
    old = command(town, "user", "reset-password", email).stdout.splitlines()[-1]
    session = sign_in(town, email, old)
    add_second_factor(session, old)
    keys = set(town.rows("SELECT value FROM keys"))

    assert isinstance(command(town, "rotate", "passwords").exception, Refusal)
    assert session.open("/staff").url == "/staff"
    assert "links queued: 1" in command(town, "rotate", "passwords", "--yes").stdout
    assert len(keys | set(town.rows("SELECT value FROM keys"))) == 4
    assert session.open("/staff").url == "/login"
    assert "is wrong" in sign_in(town, email, old).text
    assert "is wrong" in sign_in(town, email, "void").text

    # The command ran by the real clock, and its link expires by that.
    town.clock.instant = Clock().now()
    town.work()
    chooser = town.browser().open(link_in(Person(town, "", email).expect_email().text))
    fields = {each["name"]: PASSWORD for each in chooser.page.select("[type=password]")}
    chooser.submit(chooser.page.select_one("main form button").get_text(), **fields)
    add_second_factor(sign_in(town, email, PASSWORD), PASSWORD)


def test_rotating_links_kills_those_given_out_and_mends_those_that_wait(town):
    town.sendgrid.fail(500)
    town.report()
    given = [link_in(person.expect_text().body) for person in (town.fire, town.reporter)]
    staff = town.staff("/staff/calendar").submit("Make my calendar address")
    given.append(staff.page.select_one("#feed-url")["value"])
    assert [town.client.get(link).status_code for link in given] == [200] * 3

    assert command(town, "rotate", "links", "--yes").exit_code == 0
    assert [town.client.get(link).status_code for link in given] == [404] * 3
    town.sendgrid.recover()
    town.advance(minutes=1)
    assert "diesel" in town.browser().open(link_in(town.fire.expect_email().text)).text
    assert "R-2027-0001" in town.fire.text("ACK")
    assert "Revoke and send a fresh link" in staff.open("/staff/releases/R-2027-0001/links").text


def test_no_text_is_refused_while_twilios_token_is_rotated(make_town, providers):
    new = {"contacts": {}, "TWILIO_AUTH_TOKEN": "the secondary token"}
    status = {"MessageSid": "SM1", "From": "+19785550150", "Body": "STATUS"}
    during = make_town(**new, TWILIO_OLD_AUTH_TOKEN=providers[0].auth_token)
    assert during.from_twilio("/webhooks/twilio/sms", status).status_code == 200
    assert "remove TWILIO_OLD_AUTH_TOKEN" in during.staff("/staff/checklist", Role.ADMIN).text
    assert make_town(**new).from_twilio("/webhooks/twilio/sms", status).status_code == 403


def test_a_new_cookie_key_signs_everyone_out_and_nothing_else(town, make_town):
    staff = town.staff()
    town.report()
    (town.installation.settings.data_dir / "secret.key").unlink(missing_ok=True)
    restarted = make_town(contacts={}, **{k: "another" for k in town.environ if "SECRET_KEY" in k})
    browser = restarted.browser()
    browser.client.set_cookie("spillwire", staff.client.get_cookie("spillwire").value)
    assert browser.open("/staff").url == "/login"
    assert "diesel" in browser.open(link_in(town.fire.expect_text().body)).text
