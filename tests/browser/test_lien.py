"""One case, from a neighbor's complaint to the release of the Town's lien."""

import re
from datetime import date, timedelta
from decimal import Decimal

import pytest

from tests.browser.printouts import scan, words_of
from tests.support.town import assert_says

pytestmark = pytest.mark.xdist_group("browser")

VIOLATOR, OWNER, NEIGHBOR = "Tern Street Masonry", "Tern Street Realty Trust", "Ida Plover"


class Clerk:
    """Enters a case's past, as someone does who is catching up from a paper file."""

    def __init__(self, tab):
        self.tab, self.page, self.today = tab, tab.page, None

    def ago(self, days):
        return str(self.today - timedelta(days=days))

    def fill(self, answers):
        for label, answer in answers.items():
            field = self.page.get_by_label(label).first
            field.check() if answer is True else field.fill(answer)

    def begin(self, step, days_ago, answers=None):
        """The step must be one that the page offers as next."""
        self.tab.follow(step, "#steps")
        day = self.page.locator("[name=on]")
        self.today = self.today or date.fromisoformat(day.input_value())
        day.fill(self.ago(days_ago))
        self.fill(answers or {})

    def finish(self, button="Enter it"):
        self.tab.press(button)
        assert "Entered as event" in self.tab.says()

    def enter(self, step, days_ago, answers=None):
        self.begin(step, days_ago, answers)
        if "Read it before entering" in self.tab.says():
            self.tab.press("Read it before entering")
            self.tab.check("case-paper-preview")
        self.finish()

    def paper(self, title):
        link = self.page.locator("#papers").get_by_role("link", name=re.compile(f"^{title}"))
        return words_of(self.tab.pdf("case-" + re.sub(r"\W+", "-", title.lower()), link))


def test_a_complaint_becomes_an_order_a_ticket_and_a_lien_that_is_paid_and_released(tab):
    page, clerk = tab.page, Clerk(tab)
    tab.open("/complain")
    clerk.fill({"What did you see?": "Rubble is piled over the drain", "Name": NEIGHBOR})
    clerk.fill({"It is over": True, "Where is it?": "21 Tern Street", "A blocked drain": True})
    tab.press("Send the complaint")
    complaint, their_page = re.search(r"Q-\d+-\d+", tab.says())[0], page.url

    tab.open("/demo")
    tab.press("Sign in as DPW")
    tab.follow(complaint, "main")
    tab.follow("Open a case")
    page.get_by_label("Violator", exact=True).fill(VIOLATOR)
    clerk.fill({"Violator’s mailing": "21 Tern Street", "Owner of the property": OWNER})
    clerk.fill({"Owner’s mailing": "2 Easel Row"})
    tab.press("Open the case")
    assert complaint in tab.says("#particulars")

    clerk.begin("Record an inspection", 150, {"Inspector": "Sam Whitlock", "No entry": True})
    clerk.fill({"Findings": "Rubble covers the grate, and water stands in the street."})
    page.get_by_label("Photos and papers").set_input_files(scan())
    clerk.finish()
    clerk.enter("Record a violation", 150, {"Last day": clerk.ago(148)})

    clerk.begin("Issue an order", 148, {"Order to remediate": True, "What must": "Clear the drain"})
    tab.press("Read it before signing")
    assert "must state its deadline" in tab.says()
    tab.check("case-order-refused")
    clerk.fill({"Deadline": clerk.ago(135)})
    tab.press("Read it before signing")
    assert "Rubble covers" not in tab.says("#preview")
    tab.check("case-order-preview")
    clerk.finish("Sign and issue")
    clerk.enter("Record service of the order", 147, {"By hand": True})

    clerk.begin("Issue a ticket", 147)
    tab.check("case-ticket")
    tab.press("Read it before signing")
    tab.check("case-ticket-preview")
    clerk.finish("Sign and issue")
    clerk.enter("Record delivery of the ticket", 147)
    clerk.enter("Record the clerk's copy", 146)

    clerk.begin("Enter the Town's work", 130, {"Item, row 1": "Backhoe", "Cost, row 1": "2,150.00"})
    clerk.fill({"Item, row 2": "Office time", "Cost, row 2": "250", "Administrative, row 2": True})
    tab.check("case-work")
    clerk.finish()
    clerk.enter("Record that it has ended", 130)
    assert_says(clerk.paper("Draft the notice of costs"), "$2,400.00", VIOLATOR, OWNER)
    clerk.enter("Record sending the notice", 125)
    clerk.enter("Record receipt of the notice", 120, {"Proof of receipt": "Card 7001"})

    # Its 30 days are long over, so a protest is no longer offered as a next step.
    page.get_by_label("Type what happened").fill("they dispute the bill")
    tab.press("Find the step")
    tab.follow("Record a protest", "#found")
    clerk.fill({"Day that it was filed": clerk.ago(110)})
    clerk.finish()
    assert "Contested" in tab.says("#costs")
    clerk.enter("Record the decision on the protest", 100, {"Costs as reduced": "2000"})
    clerk.enter("Record a payment", 80, {"Amount": "500"})
    assert "Certify the lien to the Assessors" in tab.says("#next")
    clerk.enter("Certify the lien", 10, {"Parcel": "Map 18, lot 42"})
    assert "Lien" in tab.says("#state")
    tab.check("case-with-lien")

    tab.follow("Statement as of any date")
    days = int(re.search(r"\$1,500.00 × 14% × (\d+) days ÷ 365", tab.says("#lines"))[1])
    owed = 600 + 1500 + round(Decimal(1500 * 14 * days) / 36500, 2)
    assert 35 <= days <= 39
    statement = tab.pdf("case-statement", page.get_by_role("link", name="statement as a PDF"))
    assert f"${owed:,}" in words_of(statement)
    tab.follow("C-", "main")
    clerk.enter("Record a payment", 0, {"Amount": str(owed)})
    assert "Owed $0.00" in tab.says("#balance")
    clerk.enter("Release the lien", 0)
    assert "Lien" not in tab.says("#state")
    clerk.enter("Close the case", 0, {"Why it is closed": "Paid in full"})

    for title, *phrases in (
        ("Inspection report", "Rubble covers the grate"),
        ("Order to remediate", VIOLATOR, "Clear the drain", "Robin Maki"),
        ("Ticket", VIOLATOR, "$600.00", "Robin Maki"),
        ("Notice of costs", OWNER, "Backhoe", "$2,400.00"),
        ("Certificate of lien", OWNER, "Map 18, lot 42", "$1,500.00"),
        ("Release of lien", OWNER, "Map 18, lot 42"),
    ):
        words = clerk.paper(title)
        assert_says(words, *phrases)
        assert NEIGHBOR not in words
    page.goto(their_page)
    assert "case" in tab.says()
    assert VIOLATOR not in tab.says()
