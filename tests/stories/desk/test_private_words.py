"""Every private field is given a marker word, and all that leaves the Town is searched for them."""

import re
from urllib.parse import urljoin, urlsplit

import pytest
from bs4 import BeautifulSoup

from service.enforcement.cases import actions as cases
from service.wetlands.permits import actions as filings
from tests.stories.enforcement.test_case_papers import ITEMS, ORDER, SIGNER, Case, text_of
from tests.stories.enforcement.test_exemptions import POOL, REQUEST, commissioner, send
from tests.stories.releases.test_retention import AUDIT, ask, register
from tests.stories.wetlands.test_permit_papers import SITTING, Filing
from tests.support.town import CONTACTS, DIESEL

RELEASE, DAY = "/staff/releases/R-2027-0001", "2027-03-02"
COMPLAINANT = {
    "name": "Zelda Zqzqsurname",
    "phone": "978-555-0166",
    "email": "zqzqmail@example.org",
}
_MARKER = re.compile(r"\bzqzq\w+|555\W?0166", re.IGNORECASE)


def markers_in(texts):
    found = {where: sorted(set(_MARKER.findall(text))) for where, text in texts.items()}
    return {where: markers for where, markers in found.items() if markers}


def post(desk, path, **fields):
    desk.open("/staff/holds")
    desk.posted = path, fields | {"csrf_token": desk.page.select_one("[name=csrf_token]")["value"]}
    return desk.post_again()


def public_copies(town, **choices):
    desk, query = town.staff(), "SELECT reference FROM records WHERE reference <> 'TOWN'"
    return {
        f"public copy of {each}": text_of(
            post(desk, f"/staff/records/{each}/public-copy", **choices).response.data
        )
        for (each,) in town.rows(query)
    }


def sent_outside(town, but=()):
    """Each message to anyone but the Town's own contacts, and all that its links lead to."""
    inside = {
        way for key in CONTACTS for way in vars(getattr(town, key)).values() if type(way) is str
    }
    sent = [(each.to, each.body) for each in town.twilio.texts]
    sent += [(each.to, f"{each.subject} {each.text}") for each in town.sendgrid.emails]
    texts = {
        f"message {number} to {to}": text
        for number, (to, text) in enumerate(sent)
        if to not in inside and to not in but
    }
    links = [link for text in texts.values() for link in re.findall(r"https?://[\w:./-]+\w", text)]
    return texts | pages_behind(town, [urlsplit(each).path for each in links])


def pages_behind(town, waiting):
    texts = {}
    while waiting:
        if (path := waiting.pop()) in texts:
            continue
        response = town.client.get(path)
        is_page = response.mimetype == "text/html"
        texts[path] = response.text if is_page else ""
        if response.mimetype == "application/pdf":
            texts[path] = text_of(response.data)
        for link in BeautifulSoup(texts[path] if is_page else "", "html.parser").select("a[href]"):
            if (to := urlsplit(urljoin(path, link["href"]))).scheme == "":
                waiting.append(to.path)
    return texts


def papers_of(desk, page):
    links = {each["href"] for each in desk.open(page).page.select("a[href*='.pdf']")}
    return {link: text_of(desk.open(link).response.data) for link in links}


@pytest.mark.slow
def test_nothing_of_a_complainant_or_of_staffs_notes_on_a_release_leaves(town):
    operator, accused = town.stranger("0160"), town.stranger("0161")
    facility = register(town, person=operator)
    said = {
        "timing": "now",
        "seen_when": "zqzqwhen",
        "suspect": "zqzqsuspect",
        "location": "12 Main St",
    }
    complainant = town.browser().open("/complain")
    complainant.submit("Send the", description=f"{DIESEL} by my zqzqporch", **said, **COMPLAINANT)
    send(town, "pool", POOL)

    desk = town.staff(RELEASE).submit("Save the note", note="zqzqnote, says Zelda Zqzqsurname")
    desk.submit("Save the class", hazard_class="unknown", reason="zqzqclass")
    desk.submit("Name them", name="Harbor Fuel", email=accused.email, address="1 Wharf Rd")
    post(desk, f"{RELEASE}/match", facility_id=facility)
    post(desk, "/staff/holds", reference="R-2027-0001", reason="zqzqhold")
    post(desk, "/staff/holds/1/lift", **{"hold1-reason": "zqzqlifted"})
    met = {f"condition_{number}": "yes" for number in range(1, 5)}
    desk.open("/staff/exemptions/releases/R-2027-0001/finding?letter=K").submit(
        "Record", rests_on="N-2027-0001", significant_contributor="no", note="zqzqfinding", **met
    )
    town.api("POST", "/releases/R-2027-0001/confirmation", {"signed_by": "Olu"})
    desk.open(f"{RELEASE}/correct").submit(
        "Save", location="9 Elm St", description=f"{DIESEL} by my zqzqshed", reason="zqzqcorrected"
    )
    desk.submit("It is dealt with", reason="zqzqsettled").submit(
        "Flag it again", reason="zqzqreopened"
    )
    ((release_id,),) = town.rows("SELECT id FROM releases")
    visit = {f"answer_{release_id}": "no", f"note_{release_id}": "zqzqvisit"}
    ask(town).follow("Record an inspection").submit("Record", **visit)
    desk.open(AUDIT).submit("Clear the flag", **{"finding1-reason": "zqzqcleared"})
    desk.submit("Take back the clearing", reason="zqzquncleared")
    desk.open("/staff/complaints/Q-2027-0001").submit("Dismiss the", reason="zqzqdismissed")
    desk.submit("Put it back", reason="zqzqrestored").follow("Open a case").submit("Open the case")
    desk.open(f"/staff/facilities/{facility}").submit("E-mail the records link")
    desk.submit("Retire", reason="zqzqretired")
    town.advance(days=1)

    outside = sent_outside(town, but=(COMPLAINANT["email"], "+19785550166"))
    assert sum(path.endswith(".pdf") for path in outside) >= 3
    assert markers_in(outside | public_copies(town)) == {}
    assert markers_in(papers_of(desk, "/staff/cases/C-2027-0001")) == {}
    theirs = markers_in(sent_outside(town) | pages_behind(town, [complainant.url]))
    own = {"zqzqsurname", "zqzqmail", "zqzqporch", "zqzqshed", "555-0166", "5550166"}
    assert {each.lower() for markers in theirs.values() for each in markers} <= own

    asked_for = markers_in(public_copies(town, notes="yes"))["public copy of R-2027-0001"]
    assert {"zqzqnote", "zqzqhold", "zqzqsettled"} <= set(asked_for)
    assert not own & {each.lower() for each in asked_for}


@pytest.mark.slow
def test_no_note_on_a_case_reaches_its_papers_or_its_public_copy(town):
    case = Case(town)
    seen = {"inspector": "Lee", "ground": "consent", "ground_detail": "zqzqconsent"}
    inspection = case.enter("inspected", DAY, findings="zqzqseen", note="zqzqinspected", **seen)
    for kind, fields in {
        "violation_observed": {},
        "note": {},
        "order_issued": ORDER | {"deadline": "2027-03-30", "signer": SIGNER},
        "ticket_issued": {"signer": SIGNER},
        "town_acted": {"steps": "Pumped the basin", "items": ITEMS},
    }.items():
        case.enter(kind, DAY, note=f"zqzq{kind}", **fields)
    # An event with no paper: the form says that a paper is stamped with the reason.
    case.act(cases.void_event, 3, "zqzqvoided")
    town.advance(days=1)

    papers = papers_of(case.town.staff(), f"/staff/cases/{case.reference}")
    # The inspector's own report is where their findings are written to be read.
    report = papers.pop(f"/staff/cases/{case.reference}/papers/{inspection}.pdf")
    assert len(papers) >= 2
    assert set(_MARKER.findall(report)) <= {"zqzqseen", "zqzqconsent"}
    assert markers_in(papers | sent_outside(town) | public_copies(town)) == {}


@pytest.mark.slow
def test_no_note_on_a_filing_or_an_approval_reaches_an_applicant_or_the_public(town):
    filing = Filing(town)
    for kind, fields in {
        "application_complete": {},
        "note": {},
        "site_visited": {"visitors": "The agent", "findings": "zqzqsite"},
        "hearing_scheduled": SITTING | {"date": "2027-03-17"},
    }.items():
        filing.enter(kind, DAY, note=f"zqzq{kind}", **fields)
    filing.act(filings.void_event, 2, "zqzqvoided")
    send(town, "discharge", REQUEST)
    signer = commissioner(town).open("/staff/exemptions/N-2027-0001").submit("Grant and sign")
    signer.submit("Withdraw it", **{"withdraw-reason": "Oil was found"})
    signer.submit("Take it back", **{"reinstate-reason": "zqzqreinstated"})
    town.advance(days=1)

    outside = sent_outside(town) | pages_behind(town, ["/wetlands/agenda"])
    assert any(path.endswith("approval.pdf") for path in outside)
    assert markers_in(outside | papers_of(filing.staff, filing.page) | public_copies(town)) == {}
