"""Slips on the reporter's and the responder's pages, and the ways back from them."""

import pytest

from tests.support.town import DIESEL, MUD, assert_says, link_in

PAGE = "/staff/releases/R-2027-0001"


def count(town):
    return len(town.api("GET", "/releases"))


def as_fire(town):
    return town.browser().open(link_in(town.fire.texts()[0].body))


def as_staff(town):
    return town.staff(PAGE)


@pytest.mark.parametrize("who", [as_fire, as_staff])
def test_no_release_asks_first_tells_the_reporter_and_can_be_undone(town, who):
    town.report()
    page = who(town).follow("No release")
    town.catch_up()
    assert "Was nothing spilled?" in page.text and town.release()["no_release_at"] is None
    page.submit("Yes, nothing was spilled")
    town.reporter.expect_text("nothing was released", "phone dispatch")
    town.advance(minutes=1)
    town.catch_up()
    page.submit("Undo")
    town.police.expect_text("HAZARDOUS", "Reply ACK")
    town.reporter.expect_text("taken back", "open again")
    assert town.obligation("confirmation")["state"] == "open"


def test_undoing_no_release_after_a_stand_down_pages_nobody_again(town):
    town.report()
    town.fire.text("STAND DOWN")
    for _ in range(2):
        town.advance(minutes=1)
        assert "reply UNDO 1" in town.fire.text("NO RELEASE")
        assert "marked NO RELEASE" in town.police.texts()[-1].body
        assert "Only Fire" in town.police.text("UNDO 1")
        assert "stood down, as it was before" in town.fire.text("UNDO 1")
        town.police.expect_text("taken back", "You need not answer")
    assert town.release()["no_release_at"] is None


def test_a_bad_phone_or_email_never_holds_up_a_hazardous_report(town):
    page = town.fill_in_form(reporter_phone="978-555-015", reporter_email="pat@")
    town.police.expect_text("diesel", "No call-back number")
    town.police.expect_email("978-555-015", "pat@")
    assert_says(page.text, "is saved", "went without your phone", "went without your e-mail")
    page.follow("Put it right").submit("Save", 422, reporter_phone="978-555-0150")
    page.submit("Save", reporter_email="pat@example.org")
    assert "went without" not in page.text
    town.police.expect_text("UPDATE", "Call back 978-555-0150")
    town.reporter.expect_text("R-2027-0001", "Wasn't you?")


def test_nor_does_it_hold_up_a_logged_call_or_a_complaint_of_a_hazard(town):
    town.staff("/staff/log").submit("Log it", description=DIESEL, reporter_phone="555")
    town.browser().open("/complain").submit("Send", description=DIESEL, phone="555")
    town.browser().open("/complain").submit("Send", 422, description="A blocked drain", phone="555")
    assert count(town) == 2
    assert "Typed, but not valid: 555" in town.staff("/staff/releases/R-2027-0002").text


def test_back_and_send_again_with_the_same_words_makes_no_second_report(town):
    browser = town.browser()
    first = browser.open("/report").submit("Send", description=DIESEL).url
    town.catch_up()
    assert browser.open("/report").submit("Send", description=DIESEL).url == first
    town.expect_silence()
    more = {"location": "12 Main St", "reporter_phone": town.reporter.phone}
    assert browser.open("/report").submit("Send", description=DIESEL, **more).url == first
    town.fire.expect_text("UPDATE", "12 Main St", "978-555-0150")
    assert count(town) == 1


@pytest.mark.parametrize(
    "change", [{"description": "Paint too"}, {"location": "9 Elm St"}, {"claim": "hazardous"}]
)
def test_back_with_other_words_another_place_or_a_hazard_is_another_report(town, change):
    browser, typed = town.browser(), {"description": MUD, "location": "12 Main St"}
    for each in (typed, typed | change):
        browser.open("/report").submit("Send", **each)
    assert count(town) == 2


def test_the_911_banner_goes_at_a_stand_down_and_the_result_of_signing_is_at_the_top(town):
    page = town.fill_in_form()
    assert page.text.startswith("Phone dispatch now")
    town.fire.text("stand down")
    assert "Phone dispatch" not in page.open(page.url).text and "stood everyone down" in page.text
    page.follow("Confirm in writing").submit("Sign", signed_by="Pat Doe", actions_taken="Pads")
    assert page.text.startswith("Your written confirmation is signed and received.")
