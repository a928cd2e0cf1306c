"""Signing in when the phone is lost."""

import pytest
from passlib.totp import TOTP

from service import limits
from service.toolkit.web.access import Role
from service.town.accounts import actions, passwords
from service.town.accounts.rotate_keys import rotate_passwords
from tests.support.town import on_both_databases

EMAIL, PASSWORD = "sam@example.org", "correct horse battery"
WRONG = "wrong, or has been used"


def sign_in(town, path="/login"):
    return town.browser().open(path).submit("Sign in", email=EMAIL, password=PASSWORD)


def recover(town, code):
    return sign_in(town).follow("Use a recovery code").submit("Sign in", code=code)


def shown(browser):
    return browser.section("#codes").split()


def set_up(browser):
    app = TOTP(browser.open("/staff/me/second-factor").section("#key"))
    browser.submit("Turn it on", code=app.generate().token, password=PASSWORD)
    return shown(browser)


@pytest.fixture
def sam(town):
    with town.app.app_context():
        hashed = passwords.hashed(PASSWORD)
    with town.installation.writing() as tx:
        actions.create_user(tx, EMAIL, Role.DPW, hashed, "a test")
    return sign_in(town)


@on_both_databases
def test_a_recovery_code_is_shown_once_stored_as_a_hash_and_signs_in_once(town, sam):
    codes = set_up(sam)
    assert len(set(codes)) == 10
    elsewhere = sam.post_again().text + str(town.rows("SELECT * FROM users, journal_payloads"))
    assert not any(code.replace("-", "") in elsewhere.replace("-", "") for code in codes)

    signed_in = recover(town, codes[0].upper().replace("-", " "))
    assert signed_in.url == "/staff" and "you have 9 left" in signed_in.text
    assert WRONG in recover(town, codes[0]).text
    assert sign_in(town).submit("Sign in", code=codes[1]).url == "/staff"
    assert town.browser().open("/login/recovery-code").url == "/login"
    assert "8 unused recovery codes" in sam.open("/staff/me").text


def test_wrong_recovery_codes_are_counted_with_wrong_codes(town, sam):
    codes, browser = set_up(sam), sign_in(town)
    for _ in range(limits.WRONG_CODES - 1):
        browser.submit("Sign in", code="000000")
    assert WRONG in browser.follow("Use a recovery code").submit("Sign in", code="abcd").text
    assert "too many tries" in browser.submit("Sign in", code=codes[0]).text
    town.advance(minutes=limits.WRONG_TRY_MINUTES)
    assert recover(town, codes[0]).url == "/staff"


def test_new_codes_need_the_password_cancel_the_old_and_outlive_a_reload(town, sam):
    old = set_up(sam)
    sam.follow("I have kept them").follow("Make new recovery codes")
    assert "not your present password" in sam.submit("Make the codes", 422, password="x").text
    new = shown(sam.submit("Make the codes", password=PASSWORD))
    assert "shown once" in sam.post_again(422).text
    assert WRONG in recover(town, old[0]).text
    assert recover(town, new[0]).url == "/staff"


def test_someone_with_a_second_factor_and_no_codes_is_offered_them(town, sam):
    last = set_up(sam)[0]
    with town.installation.writing() as tx:
        user = actions.find_user(tx, EMAIL)
        user.recovery_codes = user.recovery_codes[:1]
    offer = recover(town, last)
    assert "no unused recovery codes" in offer.text
    assert "No recovery codes" in town.staff("/staff/accounts", Role.ADMIN).text
    assert len(shown(offer.submit("Make the codes", password=PASSWORD))) == 10


@pytest.mark.parametrize("is_rotation", [False, True])
def test_resetting_the_factor_or_rotating_passwords_cancels_the_codes(town, sam, is_rotation):
    set_up(sam)
    with town.installation.writing() as tx:
        user = actions.find_user(tx, EMAIL)
        rotate_passwords(tx, "a test") if is_rotation else passwords.remove(tx, user, "a test")
    with town.installation.reading() as tx:
        assert actions.find_user(tx, EMAIL).recovery_codes == []
