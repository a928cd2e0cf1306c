"""A form whose sign-in has ended, in a browser."""

import pytest

from tests.browser.tabs import Tab
from tests.support.town import assert_says

pytestmark = pytest.mark.xdist_group("browser")

WORDS = "Mud washed off our site\ninto the street, by the “old” gate"


def test_what_was_typed_outlasts_signing_out_in_another_tab(tab):
    tab.open("/report")
    tab.press("DPW’s board")
    tab.follow("Log a call")
    tab.page.get_by_label("What happened?").fill(WORDS)
    tab.page.get_by_label("Where?").fill("8 Tern Street")
    tab.page.get_by_label("Fax", exact=True).check()
    other = Tab(tab.page.context, tab.origin)
    other.open("/staff")
    other.press("Sign out")

    tab.press("Log it")
    assert_says(tab.says(), "nobody was alerted", "what you typed is kept")
    other.open("/report")
    other.press("DPW’s board")
    tab.page.reload()

    assert_says(tab.says(), "Not sent yet", "How did it come in? Fax")
    assert tab.page.get_by_label("What happened?").input_value() == WORDS
    tab.check("unsent-form")
    tab.page.get_by_label("Where?").fill("10 Tern Street")
    tab.press("Log it and send the notices")
    assert_says(tab.says(), "Logged as R-", "“old” gate", "10 Tern Street")


def test_a_file_must_be_chosen_again_and_its_columns_can_then_be_chosen(tab):
    rows = b"Shop list\nStore Name,Street address,Opened\nGunwale Paints,7 Easel Row,1998\n"
    file = {"name": "shops.csv", "mimeType": "text/csv", "buffer": rows}
    tab.open("/report")
    tab.press("DPW’s board")
    tab.open("/staff/imports?kind=facilities")
    tab.page.get_by_label("File", exact=True).set_input_files(file)
    tab.page.context.clear_cookies()
    other = Tab(tab.page.context, tab.origin)
    other.open("/report")
    other.press("DPW’s board")

    tab.press("Preview the changes")
    assert "shops.csv could not be kept" in tab.says()
    tab.check("unsent-file")
    tab.page.get_by_label("File", exact=True).set_input_files(file)
    tab.press("Preview the changes")

    tab.check("import-questions")
    tab.page.get_by_label("Name", exact=True).select_option(label="Store Name (A)")
    tab.press("Preview with these choices")
    assert_says(tab.says("#added"), "Gunwale Paints 7 Easel Row")
    tab.check("import-chosen")
