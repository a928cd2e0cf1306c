"""A staff form whose sign-in has ended keeps what was typed, for its author alone."""

import io
from datetime import timedelta

import pytest

from service import limits
from service.core.glossary import TEMPLATES
from service.toolkit.web.access import Role
from service.town.accounts import actions, passwords
from tests.support.town import Browser, assert_says, on_both_databases

PASSWORD, WORDS = "correct horse battery", "20 gallons of <b>diesel</b> in the drain"


def with_password(town, browser):
    with town.app.app_context():
        hashed = passwords.hashed(PASSWORD)
    with town.installation.writing() as tx:
        actions.find_user(tx, browser.email).password = hashed
    return browser


def lapsed(town, path="/staff/log", role=Role.DPW):
    desk = with_password(town, town.staff(path, role))
    desk.client.delete_cookie("spillwire")
    return desk


def sign_in(browser, email=None):
    return browser.submit("Sign in", email=email or browser.email, password=PASSWORD)


def log(desk, status=200, description=WORDS):
    typed = {"via": "fax", "location": "6 Tern St", "already_told": ["fire", "police"]}
    return desk.submit("Log it", status, description=description, **typed)


def kept(town):
    return town.rows("SELECT fields FROM unsent_forms")


def releases(town):
    return [words for (words,) in town.rows("SELECT description FROM releases")]


@on_both_databases
def test_the_form_is_shown_in_its_own_words_and_is_sent_only_by_a_press(town):
    desk = log(lapsed(town))
    assert_says(desk.text, "nothing was saved and nobody was alerted", "what you typed is kept")
    assert "diesel" not in desk.response.text

    sign_in(desk)
    assert_says(
        desk.text, "Log a call", "What happened?", WORDS, "How did it come in? Fax", "Police"
    )
    assert releases(town) == []
    town.expect_silence()

    assert_says(desk.submit("Log it and send the notices").text, "Logged as R-")
    desk.post_again()
    assert releases(town) == [WORDS] and kept(town) == []


def test_a_form_from_before_signing_out_and_in_in_another_tab_is_shown_at_once(town):
    desk = with_password(town, town.staff("/staff/log"))
    sign_in(Browser(town, desk.client).open("/staff").submit("Sign out"), desk.email)

    assert_says(log(desk).post_again().text, "Not sent yet", WORDS)

    assert len(kept(town)) == 1 and releases(town) == []
    desk.submit("Discard")
    assert kept(town) == [] and releases(town) == []


def test_another_account_does_not_get_the_words_and_their_author_still_does(town):
    desk, other = lapsed(town), with_password(town, town.staff())
    posted = log(desk).posted

    assert_says(sign_in(desk, other.email).text, "No such form is kept")
    desk.posted = posted
    assert_says(desk.post_again(400).text, "opened under another account")
    assert "diesel" not in desk.response.text and releases(town) == []

    assert WORDS in sign_in(town.browser().open("/login"), desk.email).text


@pytest.mark.parametrize("is_signed_in", [True, False])
def test_a_post_from_no_page_of_ours_is_neither_done_nor_kept(town, is_signed_in):
    desk = town.staff("/staff/log")
    mark = desk.page.select_one("[name=typed_by]")["value"]
    client = desk.client if is_signed_in else town.client
    for typed_by, site in (("", "same-origin"), (f"x{mark}", "same-origin"), (mark, "cross-site")):
        data = {"description": WORDS, "via": "fax", "typed_by": typed_by}
        client.post("/staff/log", data=data, headers={"Sec-Fetch-Site": site})
    assert kept(town) == [] and releases(town) == []


def test_a_password_is_never_kept(town):
    desk = lapsed(town, "/staff/me")
    new = {"new_password": "a new password!", "new_password_confirm": "a new password!"}
    assert_says(desk.submit("Change", password=PASSWORD, **new).text, "enter it again")
    assert kept(town) == []


def test_a_file_is_said_to_be_lost_and_can_be_chosen_again(town):
    desk = lapsed(town, "/staff/imports?kind=facilities")
    desk.submit("Preview", file=(io.BytesIO(b"name\nNet Loft"), "register.csv"))
    assert_says(sign_in(desk).text, "register.csv could not be kept")
    assert_says(desk.submit("Preview", file=(io.BytesIO(b"name\nNet Loft"), "a.csv")).text, "add 1")


def test_a_form_that_is_refused_can_still_be_gone_back_to_but_is_not_offered_again(town):
    desk = sign_in(log(lapsed(town), description="x" * 50_000))
    page = desk.url
    desk.submit("Log it", 422)
    assert_says(desk.open(page).text, "it was refused", "x" * 50_000)
    assert sign_in(town.browser().open("/login"), desk.email).url == "/staff"


def test_a_sign_in_that_ends_a_second_time_leaves_one_copy(town):
    desk = sign_in(log(lapsed(town)))
    desk.client.delete_cookie("spillwire")
    sign_in(desk.submit("Log it", description="30 gallons of diesel"))
    assert_says(desk.text, "What happened? 30 gallons of diesel")
    assert len(kept(town)) == 1


def test_only_the_newest_few_are_kept_for_a_day_and_none_for_a_closed_account(town):
    desk = lapsed(town)
    url, typed = log(desk).posted
    for number in range(limits.UNSENT_FORMS_PER_PERSON + 1):
        desk.client.post(url, data=typed | {"description": f"oil {number}"})
    assert len(kept(town)) == limits.UNSENT_FORMS_PER_PERSON

    town.clock.instant += timedelta(hours=limits.UNSENT_FORM_HOURS)
    assert_says(sign_in(desk).text, "No such form is kept")
    with town.installation.writing() as tx:
        actions.find_user(tx, desk.email).active = False
    desk.client.post(url, data=typed)
    assert kept(town) == []


def test_every_staff_form_says_whose_page_it_was_on():
    lines = (line for path in TEMPLATES.rglob("*.html") for line in path.read_text().splitlines())
    unmarked = [line for line in lines if 'name="csrf_token"' in line and "typed_by" not in line]
    assert len(unmarked) == 1, "Only signing out needs none. Use the csrf() macro."


def test_a_kept_form_is_named_once_with_its_record(town):
    town.report()
    desk = lapsed(town, "/staff/releases/R-2027-0001/waiver").submit("Waive it", why="Our truck")
    assert sign_in(desk).section("main h2") == "Waive the confirmation · R-2027-0001"
