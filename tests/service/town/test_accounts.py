"""Staff accounts, as administrators, their owners and strangers meet them."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import time_machine
from passlib.totp import TOTP

from service import limits
from service.app.flask_app import create_app
from service.core.installation import Installation
from service.core.journal import entries
from service.core.journal.records import town_record
from service.toolkit.web.access import Role
from service.town.accounts import actions, passwords
from tests.support.processes import run
from tests.support.town import Browser, Person, assert_says, link_in, on_both_databases

EMAIL, PASSWORD, NEW = "sam@example.org", "correct horse battery", "a différent password"
WRONG, THROTTLED = "the password is wrong", "too many tries"
ACCOUNTS = "/staff/accounts"


@pytest.fixture
def sam(town):
    with town.app.app_context():
        hashed = passwords.hashed(PASSWORD)
    with town.installation.writing() as tx:
        actions.create_user(tx, EMAIL, Role.DPW, hashed, "a test")
    return Person(town, "", EMAIL)


@pytest.fixture
def admin(town):
    return town.staff(ACCOUNTS, Role.ADMIN)


@pytest.fixture
def phone(town, sam):
    """Sam's authenticator app, once set up. Each call waits for its next code."""
    with time_machine.travel(town.clock.now(), tick=False) as wall_clock:
        browser = sign_in(town).follow(EMAIL).follow("Set up a second factor")
        app = TOTP(browser.section("#key"))
        browser.submit("Turn it on", code=app.generate().token, password=PASSWORD)

        def next_code():
            wall_clock.shift(30)
            return app.generate().token

        next_code.key = app.base32_key
        yield next_code


def sign_in(town, password=PASSWORD, email=EMAIL, browser=None, address="203.0.113.1"):
    browser = browser or town.browser(address)
    return browser.open("/login").submit("Sign in", email=email, password=password)


def is_in(browser):
    return browser.client.get("/staff").status_code == 200


def press(admin, name, button, **typed):
    """A button in the row of one account or token."""
    admin.open(ACCOUNTS)
    admin.page = next(row for row in admin.page.select(".rows > li") if row.strong.text == name)
    return admin.submit(button, **typed)


def invite(town, admin, role="dpw"):
    admin.submit("Send the invitation", email="Sam@Example.org", role=role)
    return link_in(Person(town, "", EMAIL).emails()[-1].text)


def forget(town, email=EMAIL, address="203.0.113.9"):
    return town.browser(address).open("/forgot").submit("Send me a link", email=email)


def choose(town, link, password=NEW):
    browser = town.browser().open(link)
    return browser.submit("Set my password", new_password=password, new_password_confirm=password)


def journal(town, actor):
    with town.installation.reading() as tx:
        return [line.kind for line in entries.read(tx, town_record(tx).id) if line.actor == actor]


def in_another_process(town):
    """Shares nothing with the town's application but the database."""
    return Browser(
        town, create_app(Installation(town.installation.settings, town.clock)).test_client()
    )


# Invitations and resets


@on_both_databases
def test_an_invitation_survives_being_opened_and_sets_a_password_once(town, admin):
    link = invite(town, admin)
    late = town.browser().open(link)
    assert not is_in(choose(town, link))
    late.submit("Set my password", 404, new_password=PASSWORD, new_password_confirm=PASSWORD)

    assert is_in(sign_in(town, NEW))
    assert journal(town, admin.email) == ["user_created", "invitation_sent"]
    assert journal(town, EMAIL) == ["invitation_accepted"]


def test_an_invitation_expires_and_only_an_administrator_can_renew_it(town, admin):
    link = invite(town, admin)
    town.advance(days=limits.INVITATION_DAYS)
    town.browser().open(link, 404)
    forget(town)
    assert "Invitation expired" in admin.open(ACCOUNTS).text

    press(admin, EMAIL, "Invite again")
    press(admin, EMAIL, "Invite again")
    _, replaced, latest = (link_in(each.text) for each in Person(town, "", EMAIL).emails())
    town.browser().open(replaced, 404)
    choose(town, latest)


def test_an_address_that_has_an_account_or_is_malformed_is_not_invited(sam, admin):
    for typed, says in ((EMAIL.upper(), "already has an account"), ("sam@", "like pat@")):
        assert says in admin.submit("Send the invitation", 422, email=typed, role="dpw").text
    sam.expect_nothing()


def test_a_short_or_mistyped_password_does_not_use_the_link_up(town, admin):
    link = invite(town, admin)
    assert "at least 12" in choose(town, link, "short").text
    browser = town.browser().open(link)
    assert "twice" in browser.submit("Set my password", new_password=NEW).text
    assert "is set" in choose(town, link).text


@pytest.mark.slow
def test_a_links_token_is_on_no_staff_page_and_in_no_log_or_journal(town, admin, caplog):
    caplog.set_level("INFO")
    link = invite(town, admin)
    town.browser().open(link)
    town.email_events(town.sendgrid.emails[-1], "bounce")
    pages = [
        admin.client.get(rule.rule).data
        for rule in town.app.url_map.iter_rules()
        if "GET" in rule.methods and not rule.arguments
    ]
    with town.installation.reading() as tx:
        kept = entries.read(tx, town_record(tx).id)
    hidden = town.app.jinja_env.filters["without_links"](link)
    assert link[-40:] not in str([pages, caplog.text, kept, hidden])


def test_a_link_is_built_from_the_public_url_and_not_from_the_request(town, sam):
    town.client.post("/forgot", data={"email": EMAIL}, headers={"Host": "other.example"})
    town.work()
    assert link_in(sam.expect_email("60 minutes").text).startswith(
        town.installation.url("/account/")
    )


def test_a_reset_ends_the_old_password_every_session_and_every_other_link(town, sam):
    session = sign_in(town)
    forget(town)
    town.advance(minutes=limits.RESET_GAP_MINUTES)
    forget(town)
    first, second = (link_in(each.text) for each in sam.emails())
    choose(town, first)

    town.browser().open(second, 404)
    assert not is_in(session)
    assert WRONG in sign_in(town).text
    assert journal(town, EMAIL) == ["password_reset"]


def test_a_reset_link_expires(town, sam):
    forget(town)
    town.advance(minutes=limits.RESET_MINUTES)
    town.browser().open(link_in(sam.expect_email().text), 404)


def test_the_forgot_form_answers_alike_for_all_and_cannot_pester_anyone(town, sam):
    answers = {forget(town, "nobody@example.org").text}
    for number in range(12):
        answers.add(forget(town, address=f"203.0.113.{number}").text)
        town.advance(minutes=limits.RESET_GAP_MINUTES / 2)
        if number == 1:
            assert len(town.sendgrid.emails) == 1
    assert len(answers) == 1
    assert len(town.sendgrid.emails) == limits.RESETS_PER_ACCOUNT_PER_DAY


def test_one_network_address_can_ask_for_only_so_many_resets(town, sam):
    for number in range(limits.RESET_REQUESTS_PER_NETWORK_PER_HOUR):
        forget(town, f"{number}@example.org")
    assert THROTTLED in forget(town).text
    sam.expect_nothing()


# Administration


def test_a_change_of_role_holds_from_the_next_request(town, sam, admin):
    session = sign_in(town)
    session.open(ACCOUNTS, 403)
    press(admin, EMAIL, "Change the role", role="admin")
    session.open(ACCOUNTS)
    press(admin, admin.email, "Change the role", role="viewer")
    assert admin.submit("Change the role", token_1="keep").url == "/staff"
    assert journal(town, admin.email) == ["user_role_changed", "token_kept", "user_role_changed"]


def test_the_last_administrator_who_can_sign_in_stays_one(town, admin):
    invite(town, admin, role="admin")
    assert "only administrator" in press(admin, admin.email, "Deactivate").text
    assert "only administrator" in press(admin, admin.email, "Change the role", role="dpw").text


def test_deactivation_ends_sessions_and_links_for_good(town, sam, admin):
    session = sign_in(town)
    forget(town)
    link = link_in(sam.expect_email().text)
    press(admin, EMAIL, "Deactivate")
    assert WRONG in sign_in(town).text
    town.advance(minutes=limits.RESET_GAP_MINUTES)
    forget(town)
    sam.expect_nothing()

    press(admin, EMAIL, "Reactivate")
    assert not is_in(session)
    town.browser().open(link, 404)
    assert is_in(sign_in(town))
    assert journal(town, admin.email) == ["user_deactivated", "user_reactivated"]


def test_a_token_is_shown_once_and_works_until_it_is_revoked(town, admin):
    token = admin.submit("Make the token", name="dispatch", token_role="viewer").section("#token")
    assert token not in admin.post_again(422).response.text
    headers = {"Authorization": f"Bearer {token}"}
    town.api("GET", "/releases", headers=headers)
    assert "Revoked" in press(admin, "dispatch", "Revoke the token").text
    town.api("GET", "/releases", headers=headers, status=401)
    assert journal(town, admin.email) == ["token_created", "token_revoked"]


@pytest.mark.slow
def test_a_token_is_revoked_by_name_from_the_command_line(town):
    run(town.environ, "token", "revoke", "tests")
    town.api("GET", "/releases", status=401)
    again = run(town.environ, "token", "revoke", "tests", check=False)
    assert again.returncode and 'No token in use is named "tests"' in again.stderr


# Passwords


def test_changing_a_password_needs_the_present_one_and_ends_other_sessions(town, sam):
    here, elsewhere = sign_in(town).follow(EMAIL), sign_in(town)
    new = {"new_password": NEW, "new_password_confirm": NEW}
    assert "not your present" in here.submit("Change it", 422, password="a guess", **new).text
    here.submit("Change it", password=PASSWORD, **new)
    assert is_in(here) and not is_in(elsewhere)
    assert is_in(sign_in(town, NEW.replace("é", "e\u0301")))
    assert journal(town, EMAIL) == ["password_changed"]


def test_an_open_session_cannot_be_used_to_guess_the_password(town, sam):
    browser = sign_in(town).follow(EMAIL)
    for _ in range(limits.WRONG_PASSWORDS + 1):
        browser.submit("Change it", 422, password="x", new_password=NEW, new_password_confirm=NEW)
    assert THROTTLED in browser.text


def test_sign_in_leads_back_to_the_page_wanted_but_never_to_another_site(town, sam):
    for wanted in ("/staff/calendar", "//example.org", "https://example.org", "/\\example.org"):
        browser = town.browser().open(f"/login?next={wanted}")
        browser.submit("Sign in", email=EMAIL, password=PASSWORD)
        assert browser.url == (wanted if wanted == "/staff/calendar" else "/staff")


def test_signing_out_twice_is_no_error(town, sam):
    assert sign_in(town).submit("Sign out").post_again().url == "/login"


def test_another_sites_form_cannot_sign_anyone_in(town, sam):
    assert (
        town.client.post("/login", data={"email": EMAIL, "password": PASSWORD}).status_code == 400
    )


@pytest.mark.parametrize("email", [EMAIL, "nobody@example.org"])
def test_wrong_passwords_are_throttled_alike_with_or_without_an_account(town, sam, email):
    for _ in range(limits.WRONG_PASSWORDS):
        assert WRONG in sign_in(town, "a guess", email).text
    assert_says(sign_in(town, email=email).text, THROTTLED, "in 15 minutes")


@on_both_databases
def test_guesses_made_at_once_are_all_counted_and_other_processes_see_the_count(town, sam):
    town.worker_is_up = False
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: sign_in(town, "a guess").text, range(8)))
    assert sum(WRONG in each for each in answers) == limits.WRONG_PASSWORDS
    other = in_another_process(town)
    other.client.environ_base["REMOTE_ADDR"] = "203.0.113.1"
    assert THROTTLED in sign_in(town, browser=other).text


def test_a_stranger_at_one_address_holds_up_only_that_address_and_not_for_long(town, sam):
    for _ in range(limits.WRONG_PASSWORDS_PER_ACCOUNT):
        sign_in(town, "a guess")
    assert is_in(sign_in(town, address="203.0.113.2"))
    town.advance(minutes=limits.WRONG_TRY_MINUTES - 1)
    assert "in 1 minute." in sign_in(town).text
    town.advance(minutes=1)
    assert is_in(sign_in(town))


def test_strangers_at_many_addresses_cannot_keep_the_owner_out(town, sam):
    usual = sign_in(town).submit("Sign out")
    for number in range(limits.WRONG_PASSWORDS_PER_ACCOUNT):
        sign_in(town, "a guess", address=f"198.51.100.{number}")
    assert THROTTLED in sign_in(town).text
    assert is_in(sign_in(town, browser=usual))

    forget(town)
    borrowed = choose(town, link_in(sam.expect_email().text))
    assert is_in(sign_in(town, NEW, browser=borrowed))


def test_one_network_cannot_try_a_password_on_every_account(town, sam):
    for number in range(limits.WRONG_TRIES_PER_NETWORK):
        sign_in(town, email=f"{number}@example.org", address=f"2001:db8::{number}")
    assert THROTTLED in sign_in(town, address="2001:db8::ffff").text
    assert is_in(sign_in(town, address="2001:db8:1::1"))


# The second factor


@on_both_databases
def test_a_code_is_needed_and_works_once_in_any_process(town, phone):
    first, second = sign_in(town), sign_in(town, browser=in_another_process(town))
    assert not is_in(first)
    code = phone()
    assert is_in(first.submit("Sign in", code=f"{code[:3]} {code[3:]}"))
    assert "has been used" in second.submit("Sign in", code=code).text
    assert is_in(second.submit("Sign in", code=phone()))
    assert journal(town, EMAIL) == ["second_factor_added", "recovery_codes_made"]
    assert phone.key not in str(town.rows("SELECT * FROM users"))


def test_a_second_factor_is_not_turned_on_without_a_right_code(town, sam):
    browser = sign_in(town).open("/staff/me/second-factor")
    key = browser.section("#key")
    assert "wrong" in browser.submit("Turn it on", 422, code="²²²²²²", password=PASSWORD).text
    assert browser.section("#key") == key
    assert is_in(sign_in(town))


def test_wrong_codes_are_throttled_by_the_quarter_hour_and_by_the_day(town, phone):
    for round in range(limits.WRONG_CODES_PER_DAY // limits.WRONG_CODES):
        town.advance(minutes=limits.WRONG_TRY_MINUTES)
        browser = sign_in(town, address=f"198.51.100.{round}")
        for _ in range(limits.WRONG_CODES):
            assert "code is wrong" in browser.submit("Sign in", code="000000").text
        assert THROTTLED in browser.submit("Sign in", code=phone()).text
    assert re.search(r"in \d+ hours", browser.text)


def test_the_code_must_follow_the_password_soon(town, phone):
    browser = sign_in(town)
    town.advance(minutes=limits.CODE_ENTRY_MINUTES + 1)
    assert not is_in(browser.submit("Sign in", code=phone()))


def test_a_password_reset_keeps_the_second_factor_and_voids_a_half_done_sign_in(town, sam, phone):
    halfway = sign_in(town)
    forget(town)
    choose(town, link_in(sam.expect_email().text))
    assert not is_in(halfway.submit("Sign in", code=phone()))
    assert sign_in(town, NEW).url == "/login/code"


def test_the_owner_removes_the_second_factor_with_the_password(town, phone):
    browser = sign_in(town).submit("Sign in", code=phone()).follow(EMAIL).follow("Remove the")
    browser.submit("Remove it", 422, password="a guess")
    browser.submit("Remove it", password=PASSWORD)
    assert is_in(browser) and is_in(sign_in(town))


def test_an_administrator_resets_a_lost_second_factor(town, phone, admin):
    lost = sign_in(town).submit("Sign in", code=phone())
    press(admin, EMAIL, "Reset the second factor")
    assert not is_in(lost) and is_in(sign_in(town))
    assert journal(town, admin.email) == ["second_factor_removed"]


@pytest.mark.slow
def test_the_command_line_resets_a_second_factor_when_no_administrator_can(town, phone):
    run(town.environ, "user", "reset-second-factor", EMAIL)
    assert is_in(sign_in(town))


def test_what_was_typed_waits_through_the_password_and_the_second_factor(town, phone):
    desk = sign_in(town).submit("Sign in", code=phone()).open("/staff/log")
    desk.client.delete_cookie("spillwire")
    desk.submit("Log", description="20 gallons of diesel in the drain")
    desk.submit("Sign in", email=EMAIL, password="not this").submit("Sign in", password=PASSWORD)
    assert "diesel" not in desk.response.text
    desk.submit("Sign in", code=phone())
    assert_says(desk.text, "Not sent yet", "20 gallons of diesel in the drain")


def test_a_sign_in_page_left_open_in_a_second_tab_leads_in(town, sam):
    second = town.browser().open("/login?next=/staff/log")
    sign_in(town, browser=Browser(town, second.client))
    assert second.submit("Sign in", email=EMAIL, password=PASSWORD).url == "/staff/log"
