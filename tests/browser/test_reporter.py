"""The reporter's work, in a browser."""

import pytest

from tests.browser.printouts import words_of
from tests.support.town import assert_says

pytestmark = pytest.mark.xdist_group("browser")

STORY = "Fryer oil leaked from the grease bin into the catch basin"


def test_a_reporter_reports_confirms_and_prints_the_record(tab):
    page = tab.page
    tab.open("/report")
    page.get_by_label("What happened?").fill(STORY)
    page.get_by_label("Where?").fill("14 Cobble Wharf")
    page.get_by_label("Mobile phone").fill("555")
    tab.press("Send the report")
    assert_says(tab.says(), "is saved", "went without your phone")
    page.get_by_label("How much?").fill("10 gallons")
    page.get_by_label("Business or facility").fill("Café São Jorge")
    page.get_by_label("Yes, or my employer’s").check()
    tab.press("Add to the report")
    tab.follow("Put it right")
    page.get_by_label("Mobile phone").fill("978-555-0171")
    page.get_by_label("Text me").check()
    tab.press("Save")
    assert_says(tab.says(), "Phone dispatch now", "is saved", "Fire", "Police", "Select Board")
    tab.check("just-reported")

    tab.follow("Confirm in writing")
    assert page.get_by_label("What happened?").input_value() == STORY
    page.get_by_label("contain it").fill("Blocked the drain and spread absorbent.")
    page.get_by_label("does not happen again").fill("The bin stands in a tray.")
    page.get_by_label("full name").fill("Inês Ávila")
    tab.press("Sign and send")
    assert_says(tab.says(), "Received on time", "Signed by Inês Ávila")

    record = tab.pdf("record", page.get_by_role("link", name="Print the record"))
    assert_says(words_of(record), "Café São Jorge", STORY, "The bin stands in a tray.")

    # Any move in the sandbox waits for the worker, which is making the confirmation's PDF.
    page.request.post(f"{tab.origin}/demo/clock/minutes")
    page.reload()
    tab.check("private-confirmed")
    confirmation = tab.pdf("confirmation", page.get_by_role("link", name=".pdf"))
    assert_says(words_of(confirmation), "Inês Ávila", "Blocked the drain")
