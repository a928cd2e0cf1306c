"""DPW's work, in a browser."""

import pytest

from tests.browser.printouts import scan, words_of
from tests.support.town import assert_says

pytestmark = pytest.mark.xdist_group("browser")


def form_behind(tab, link):
    tab.follow(link)
    return tab.page.locator("main")


def log_a_call(tab, description):
    tab.page.get_by_label("What happened?").fill(description)
    tab.page.get_by_label("Where?").fill("6 Tern Street")
    tab.press("Log it")
    assert "Logged as R-" in tab.says()


def test_dpw_takes_a_call_from_the_board_to_a_paper_confirmation(tab):
    tab.open("/report")
    tab.press("DPW’s board")
    assert "Written confirmation (required)" in tab.says("#overdue")

    tab.follow("Log a call")
    log_a_call(tab, "Mud washed off our site into the street")
    assert_says(tab.says(), "Nonhazardous", "To be told")
    tab.press("Send the notices now")
    assert "To be told" not in tab.says()

    form_behind(tab, "Reclassify").get_by_label("Hazardous", exact=True).check()
    tab.press("Save the class")
    assert_says(tab.says(), "The class is saved", "Police")

    party = form_behind(tab, "Name the responsible party")
    party.get_by_label("Person or company").fill("Tern Street Builders")
    party.get_by_label("Mailing address", exact=True).fill("6 Tern Street\nRockport, MA 01966")
    party.get_by_label("E-mail").fill("office")
    tab.press("Name them")
    tab.check("release-error")
    party.get_by_label("E-mail").fill("office@example.org")
    tab.press("Name them")
    assert "Required of Tern Street Builders" in tab.says()

    tab.follow("Chase it by letter")
    letter = tab.pdf("letter", tab.page.get_by_role("button", name="Print a chasing letter"))
    assert_says(words_of(letter), "Tern Street Builders", "Rockport, MA 01966")

    tab.follow("Back to R-")
    paper = form_behind(tab, "Record a paper confirmation")
    paper.get_by_label("Signed by").fill("Lou Tern")
    paper.get_by_label("Scan").set_input_files(scan())
    tab.press("Record it")
    assert_says(tab.says(), "Received on time", "Signed by Lou Tern", "scan.png")


def test_dpw_waives_a_confirmation_with_a_reason(tab):
    tab.open("/demo")
    tab.press("Sign in as DPW")
    tab.follow("Log a call")
    log_a_call(tab, "Sand washed into the street")
    form_behind(tab, "Waive the confirmation").get_by_label("Why").fill(
        "It was the Town's own sand."
    )
    tab.press("Waive it")
    assert_says(tab.says(), "Waived", "It was the Town's own sand.")
