"""One wetlands application, from the public form to its certificate of compliance."""

import re
from datetime import date

import pytest

from service.app.demo import commission
from service.core.obligations.ledger import business_calendar
from tests.browser.printouts import scan, words_of
from tests.support.town import assert_says

pytestmark = pytest.mark.xdist_group("browser")

APPLICANT, SITE, WORK = "Ada Tern", "16 Bayberry Court", "A boardwalk to the pond"
ABUTTER, CONDITION = "Bayberry Inn (invented)", "Keep the mower 25 feet from the bank"


def fill(tab, answers):
    for label, answer in answers.items():
        field = tab.page.get_by_label(label).first
        field.check() if answer is True else field.fill(answer)


def enter(tab, step, answers=None, within="#steps"):
    tab.follow(step, within)
    fill(tab, answers or {})
    if "Read it before entering" in tab.says():
        tab.press("Read it before entering")
        tab.check("permit-paper-preview")
    tab.press("Enter it")
    assert "Entered as event" in tab.says()


def paper(tab, title, within):
    link = tab.page.locator(within).get_by_role("link", name=re.compile(f"^{title}")).first
    return words_of(tab.pdf("permit-" + re.sub(r"\W+", "-", title.lower()), link))


def file_publicly(tab, answers):
    """Returns the filing's reference and its private page."""
    fill(tab, answers | {"Street address": SITE, "Name of the person": APPLICANT, "Yes": True})
    fill(tab, {"Mailing address": "PO Box 77, Rockport, MA 01966", "E-mail": "ada@example.org"})
    tab.page.locator("[type=file]").set_input_files(scan())
    tab.press("File the")
    return re.search(r"W-\d+-\d+", tab.says("h1"))[0], tab.page.url


def open_as_staff(tab, reference):
    tab.open("/demo")
    tab.press("Conservation’s desk")
    tab.follow(reference, "#filings")


def wait_until(tab, day):
    """No further than it must, since the other tests share this clock."""
    for _ in range(8):
        clock = tab.page.request.get(f"{tab.origin}/demo/latest").json()["clock"]
        if f"{day:%b} {day.day}," in clock:
            return
        tab.page.request.post(f"{tab.origin}/demo/clock/morning", max_redirects=0)
    raise AssertionError(f"The demo's clock passed over {day}.")


def test_an_application_is_heard_permitted_recorded_and_certified_and_its_bond_released(tab, town):
    page = tab.page
    tab.open("/demo")
    tab.follow("File with the Commission")
    tab.follow("Apply for a wetlands permit")
    reference, private = file_publicly(tab, {"What is proposed": WORK})
    assert_says(tab.says(), "Work may not start", "scan.png", "will tell you the filing fee")
    tab.check("permit-applied")

    open_as_staff(tab, reference)
    filing = page.url
    assert "Bayberry Pond (invented)" in tab.says()
    tab.follow("Set the fee", "#steps")
    today = date.fromisoformat(page.locator("[name=on]").input_value())
    page.goto(filing)
    enter(tab, "Set the fee", {"The whole fee": "150", "rests on": "An invented amount"})
    enter(tab, "Record a payment of the fee", {"Check or receipt": "Check 301"})
    enter(tab, "Mark the filing complete")

    tab.follow("List, map, notices and labels")
    assert ABUTTER in tab.says("#list")
    assert page.locator("#abutter-warnings").count() == 0
    for title in ("Sheet for the Assessors", "Notices", "Mailing labels", "Affidavit"):
        assert ABUTTER in paper(tab, title, "#abutter-papers")
    tab.follow("Back to the filing")
    enter(tab, "Record the certified abutters list")
    enter(tab, "Record the affidavit", {"Who served": APPLICANT, "Some by certified mail": True})

    with town.installation.reading() as tx:
        calendar = business_calendar(tx)
        soonest = calendar.add(calendar.roll_forward(today), 5)
    named = f"{soonest:%a %b} {soonest.day},"
    tab.follow("Wetlands", "nav[aria-label=Staff]")
    tab.follow("Meetings", "main")
    fill(tab, {"Day": str(soonest), "Time": f"{commission.AT:%H:%M}", "Place": commission.PLACE})
    tab.press("Add the meeting")
    page.goto(filing)
    tab.check("permit-complete")
    tab.press(f"Set the hearing for {named}")
    assert_says(page.get_by_label("Text to copy").input_value(), APPLICANT, SITE, commission.PLACE)
    assert WORK in paper(tab, "Legal notice", "#papers")
    assert commission.PLACE in paper(tab, "Notice of public hearing", "#papers")
    enter(tab, "Record the newspaper notice")
    enter(tab, "Record notice to owner and applicant")

    page.context.clear_cookies()
    tab.open("/demo")
    tab.follow("The public agenda")
    tab.follow(named)
    assert_says(tab.says(), reference, APPLICANT, WORK)
    assert "PO Box 77" not in tab.says()
    tab.check("permit-agenda")

    wait_until(tab, soonest)
    open_as_staff(tab, reference)
    enter(tab, "Close the hearing")
    tab.follow("Issue the permit", "#steps")
    assert "Before you issue it" not in tab.says()
    fill(tab, {"By hand": True, "Findings": "The walk stands on posts, clear of the bank."})
    page.locator("[name=conditions-0-text]").fill("Set a silt fence first")
    page.locator("[name=conditions-1-text]").fill(CONDITION)
    page.locator("[name=conditions-1-lasts]").select_option("indefinitely")
    tab.check("permit-issuing")
    draft = tab.pdf("permit-draft", page.get_by_role("button", name="Print for signature"))
    assert_says(words_of(draft), reference, CONDITION)
    tab.follow("Back to the filing")
    assert "Awaiting decision" in tab.says("#state")
    tab.press("Open the draft")
    assert page.locator("[name=conditions-1-text]").input_value() == CONDITION
    page.get_by_label("Photos and papers").set_input_files(scan())
    tab.press("Enter it")
    assert CONDITION in tab.says("#continuing")

    page.goto(private)
    assert_says(tab.says("#work"), "Work may not start", "permit is recorded")
    assert_says(paper(tab, "Wetlands permit", "#issued"), APPLICANT, "silt fence", CONDITION)
    page.locator("[name=sent_as][value=recording]").check()
    page.get_by_label("Files").set_input_files(scan())
    tab.press("Send it")
    assert_says(tab.says(), "Work may not start", "not yet checked")
    page.goto(filing)
    enter(tab, "If it is in order", {"Book and page": "Book 7, page 12"}, "#unchecked")
    page.get_by_label("Type what happened").fill("bond")
    tab.press("Find the step")
    bond = {"Bond": True, "Amount secured": "5000", "What identifies it": "Bond 77"}
    enter(tab, "Record security", bond, "#found")
    tab.check("permit-in-force")
    page.goto(private)
    assert "Work may start" in tab.says("#work")
    tab.check("permit-may-start")

    tab.follow("ask for a certificate of compliance")
    request, its_page = file_publicly(tab, {"What was done": "Built as drawn"})
    open_as_staff(tab, request)
    enter(tab, "Mark the filing complete")
    enter(tab, "Issue the certificate", {"Findings": "The walk is as the plan shows it."})
    page.goto(its_page)
    assert_says(paper(tab, "Certificate", "#issued"), reference, APPLICANT, CONDITION)
    page.goto(filing)
    assert "security is still held" in tab.says("#next")
    enter(tab, "Release security")
    assert "Released" in tab.says("#securities")
    assert "Certificate issued" in tab.says("#state")
    assert_says(paper(tab, "Release", "#papers"), "Bond 77", "$5,000.00")
    tab.check("permit-certified")

    tab.open("/staff/wetlands/fees")
    assert_says(tab.says("#ledger"), reference, "Check 301", "$150.00")
