"""A morning at DPW's desk, on the demo's year, by keyboard alone."""

import re
from datetime import datetime, timedelta

import pytest

from tests.browser.keyboard import Keyboard
from tests.browser.printouts import scan, words_of
from tests.browser.tabs import DESKTOP
from tests.support.town import assert_says

pytestmark = pytest.mark.xdist_group("browser")

MENU = "nav[aria-label=Staff]"


@pytest.fixture
def clerk(tab):
    tab.page.set_viewport_size(DESKTOP)
    tab.open("/report")
    keyboard = Keyboard(tab.page)
    keyboard.press("DPW’s board")
    return keyboard


def newest_email(tab, address):
    """From a tab of its own, as its owner would read it."""
    inbox = tab.page.context.new_page()
    # Any move in the sandbox waits until the worker has sent what is due.
    inbox.request.post(f"{tab.origin}/demo/clock/minutes", max_redirects=0)
    inbox.goto(f"{tab.origin}/demo")
    words = inbox.locator(f".inbox:has(h4:has-text('{address}')) .email").first.text_content()
    inbox.close()
    return words


def test_a_clerk_finds_what_is_late_chases_it_and_records_it_on_paper(tab, clerk):
    page = tab.page
    late = page.locator("#overdue li").filter(has_text="Written confirmation (required)").first
    reference = late.get_by_role("link").inner_text()
    clerk.follow(reference, "#overdue")
    assert "Overdue" in tab.says()
    address = re.search(r"\w+@example\.org", tab.says("main dl >> nth=0")).group()

    clerk.press("Remind them now")
    assert_says(newest_email(tab, address), reference, "overdue")

    clerk.follow("Record a paper confirmation")
    clerk.type(page.get_by_label("Signed by"), "Lou Tern")
    clerk.attach(page.get_by_label("Scan"), scan())
    clerk.press("Record it")
    assert_says(tab.says(), "Received late", "Signed by Lou Tern")

    clerk.follow("Close it")
    clerk.press("Close the release")
    assert "Closed" in tab.says()
    clerk.follow("Board", MENU)
    assert reference not in tab.says("#overdue")


def test_a_clerk_audits_a_facility_and_a_missing_record_reaches_the_board(tab, clerk):
    page = tab.page
    clerk.follow("Facilities", MENU)
    clerk.follow("Cobble Wharf Marina")
    clerk.press("Ask the operator to attest")
    audit = re.search(r"A-\d+-\d+", tab.says("h1")).group()

    page.goto(re.search(r"http\S+/audit/r/\w+", newest_email(tab, "eli@example.org")).group())
    records = page.get_by_role("group").all()
    assert len(records) > 3
    for record in records:
        clerk.choose(record, "Yes")
    clerk.type(page.get_by_label("Your name"), "Eli Tarvainen")
    clerk.press("Sign and send")
    assert "The Town has your answer" in tab.says()

    clerk.press("DPW’s board")
    clerk.follow("Audits", MENU)
    clerk.follow(audit)
    assert tab.says("#records").count("signed by Eli Tarvainen") == len(records)
    clerk.follow("Record an inspection")
    seen, missing, *_ = page.get_by_role("group").all()
    reference = missing.locator("legend").inner_text()
    clerk.choose(seen, "Seen")
    clerk.choose(missing, "Missing")
    clerk.type(page.get_by_label(f"Note on {reference}"), "Not in the dock office.")
    clerk.press("Record the inspection")
    assert_says(tab.says("#records"), "Seen", "Missing", "Not in the dock office.")
    clerk.follow("Board", MENU)
    assert reference in tab.says("#decisions")


def test_a_clerk_produces_the_yearly_report_and_follows_a_figure_to_its_records(tab, clerk):
    page = tab.page
    clerk.follow("Reports", MENU)
    # The permit year may have begun yesterday, so the clerk asks for the year up to today.
    today = datetime.now().astimezone()
    clerk.unfold("Other dates")
    for label, day in (("First day", today - timedelta(days=365)), ("Last day", today)):
        clerk.type(page.get_by_label(label), f"{day:%m%d%Y}")
    clerk.press("Show")
    figure = page.locator("#front a").first
    releases = int(figure.inner_text())
    assert 55 <= releases <= 85

    to_pdf = page.get_by_role("link", name="Report as PDF")
    clerk.reach(to_pdf)
    words = words_of(tab.pdf("yearly-report", to_pdf))
    assert_says(words, f"{releases} releases", "Snug Harbor Fuel", "Cobble Wharf Marina")
    tab.check("yearly-report")

    clerk.go(figure)
    assert tab.says("#figure") == str(releases)
    assert "Also reported as" in tab.says("#records")
    reference = page.locator("#records .reference").first.inner_text()
    clerk.follow(reference)
    assert reference in tab.says("h1")
