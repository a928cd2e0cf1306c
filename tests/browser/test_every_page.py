"""Every route that shows a page, held to axe, a phone's width and the keyboard.

A new GET route fails here until a link leads to it, `set_ups` does, or it is listed as no page.
"""

import re
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest
from passlib.totp import TOTP
from playwright.sync_api import Error

from service.app.demo.views import blueprint
from service.app.flask_app import create_app
from tests.browser.test_permit import file_publicly

pytestmark = pytest.mark.xdist_group("browser")

PDFS = {
    "private.site_record",
    "release.site_record",
    "register.print_poster",
    "operators.record",
    "attesting.site_record",
    "reports.pdf",
    *("case_papers.paper", "case_papers.draft", "exemptions.letter", "exempt.letter"),
    *("case_papers.statement", "abutters.paper", "applicant.abutter_paper"),
    *("permit_papers.paper", "permit_papers.newspaper", "permit_papers.extension"),
}
NO_PAGE = PDFS | {
    # Files
    *("static", "bootstrap.static", "demo.file", "private.file", "responders.file", "release.file"),
    *("retention.file", "disposal.approval_scan", "operators.all_records", "uploads.sample"),
    *("uploads.loaded", "drains.to_mend"),
    *("exports.releases", "exports.deadlines", "exports.facilities", "exports.contacts"),
    *("exports.cases", "cases.attachment", "complaints.photo", "exemptions.file", "authority.scan"),
    *("permits.attachment", "applicant.own_paper", "applicant.issued_paper"),
    *("fees.download", "fees.approval", "exports.pages", "exports.calls", "exports.inspections"),
    *("exports.complaints", "exports.events", "exports.orders", "exports.accounts"),
    *("reporting.offline_copy", "reporting.worker", "private.live"),
    *("call_pages.play", "call_pages.play_by_link", "mail.file", "mail.original"),
    # For programs
    *("health.healthz", "health.metrics", "places.suggestions", "feed.deadlines", "demo.latest"),
    *("reports.figures", "api-docs.openapi_json", "releases.get_release", "releases.list_releases"),
    *("cases_api.get_case", "cases_api.list_cases"),
    *("permits_api.get_permit", "permits_api.list_permits"),
    *("rotations.calendar", "screen.wall_map"),
    # It needs a sign-in that ends under a form. test_unsent_forms.py holds it to axe.
    "unsent.show",
    # Redirects
    *("reporting.home", "desk.go", "register.by_reference"),
}
PASSWORD = "seven gulls on a granite pier"


class Crawl:
    """Checks one page of each route, and notes where its links lead."""

    def __init__(self, tab, url_map):
        self.tab, self.routes = tab, url_map.bind("")
        self.linked, self.checked, self.flaws = {}, set(), []

    def route_of(self, url):
        return self.routes.match(urlsplit(url).path)[0]

    def check(self, state=""):
        tab, route = self.tab, self.route_of(self.tab.page.url)
        self.checked.add(route)
        self.flaws += tab.flaws(route + state) + tab.flaws_by_keyboard(route + state)
        self.note_links()

    def note_links(self):
        for url in self.tab.page.evaluate("[...document.links].map(link => link.href)"):
            # A choice of language would hold for every page after it.
            if url.startswith(self.tab.origin) and "lang=" not in url:
                self.linked.setdefault(self.route_of(url), url)

    def follow_links(self):
        while waiting := sorted(self.linked.keys() - self.checked - NO_PAGE):
            route = waiting[0]
            try:
                response = self.tab.page.goto(self.linked.pop(route))
            except Error as error:
                self.fail(route, error.message.splitlines()[0])
                continue
            if not response.ok:
                self.fail(route, f"{response.url} answers {response.status}")
            elif self.route_of(response.url) == route:
                self.check()

    def fail(self, route, why):
        self.checked.add(route)
        self.flaws.append(f"{route}: {why}")


def sent_link(tab, path):
    tab.page.request.post(f"{tab.origin}/demo/clock/minutes", max_redirects=0)
    return re.search(rf'href="({path}/\w+)"', tab.page.request.get(f"{tab.origin}/demo").text())[1]


def set_ups(tab):
    """Leaves the tab on each page that no link leads to, and yields a name for its state."""
    page = tab.page
    tab.open("/report")
    page.get_by_label("What happened?").fill("Sand washed off our lot into the street")
    page.get_by_text("Add a photo or more details first").click()
    page.get_by_label("Business or facility").fill("Bayberry Inn")
    page.get_by_label("Yes, or my employer’s").check()
    page.get_by_label("Mobile phone").fill("978-555-0172")
    page.get_by_label("Text me").check()
    tab.press("Send the report")
    yield ""
    for path in ("/staff/board/new", "/at/unknown", sent_link(tab, "/r") + "/not-me"):
        tab.open(path)
        yield ""

    tab.open("/report")
    page.get_by_label("What happened?").fill("Diesel on the wharf")
    page.get_by_label("Mobile phone").fill("978-555-01")
    tab.press("Send the report")
    yield "-mistyped"
    page.goto(f"{page.url}/more")
    yield ""
    page.go_back()
    tab.follow("Put it right")
    yield ""
    for form in ({"phone": "978-555-0177"}, {"move": "silence"}, {"move": "take"}):
        page.request.post(f"{tab.origin}/demo/call", form=form, max_redirects=0)
    tab.open(sent_link(tab, r"/calls/\d+/p"))
    yield ""
    tab.open("/staff/board/all-calls")
    yield "-calls"
    mail = {"sender": "pat@example.org", "subject": "Pothole", "message": "It is on Tern St"}
    page.request.post(f"{tab.origin}/demo/emails", form=mail, max_redirects=0)
    tab.open("/staff/board/texts")
    yield "-texts"
    tab.open("/staff/releases")
    tab.follow("R-", within="main")
    yield "-paging"
    page.goto(f"{page.url}/alert")
    yield "-alert"

    tab.open("/staff")
    tab.follow("R-", "#overdue li:has-text('Written confirmation') >> nth=0")
    yield "-overdue"
    overdue = page.url.rpartition("/")[2]
    tab.open(f"/staff/disposal/confirm?release={overdue}")
    yield ""
    tab.open(f"/staff/exemptions/releases/{overdue}/finding?letter=K")
    yield ""

    tab.open("/staff/facilities?q=Grout")
    tab.follow("Grout Pile")
    yield ""
    tab.follow("A-20", "#audits-and-holds")
    yield ""
    tab.open("/staff/facilities?q=Grout")
    tab.follow("Grout Pile")
    tab.press("E-mail the records link")
    tab.open(sent_link(tab, "/operator/r"))
    yield ""

    tab.open("/staff/imports")
    yield ""
    tab.follow("Addresses", "main")
    yield ""
    tab.open("/staff/maps?kind=resource")
    pond = b'{"type": "Point", "coordinates": [-70.619, 42.6584]}'
    page.get_by_label("File", exact=True).set_input_files(
        {"name": "pool.geojson", "mimeType": "application/json", "buffer": pond}
    )
    tab.press("Preview the map")
    yield ""
    tab.open("/staff/imports?kind=facilities")
    rows = b"name,type,address\nEasel Row Framing,commercial,4 Easel Row\n"
    page.get_by_label("File", exact=True).set_input_files(
        {"name": "facilities.csv", "mimeType": "text/csv", "buffer": rows}
    )
    tab.press("Preview the changes")
    yield ""
    tab.open("/staff/imports?kind=releases")
    rows = b"Spill No,Date,Location,Description\n19-04,5/14/2019,4 Easel Row,Diesel on the lot\n"
    page.get_by_label("File", exact=True).set_input_files(
        {"name": "log.csv", "mimeType": "text/csv", "buffer": rows}
    )
    tab.press("Preview the changes")
    yield "-history"
    tab.press("Import")
    yield "-imported"
    tab.open("/staff/releases/R-2019-0001")
    yield "-imported"


def enforcing(tab):
    """As `set_ups`, for the Commissioner. Their pages differ most by what is on file."""
    page = tab.page
    tab.open("/complain")
    page.get_by_label("What did you see?").fill("Leaves are raked into the catch basin")
    tab.press("Send the complaint")
    yield ""
    tab.open("/exemptions/pool")
    yield ""
    tab.open("/exemptions/obstruction")
    day = str(datetime.now(UTC).date() + timedelta(days=300))
    asked = {"location": "3 Easel Row", "description": "A sandbag", "need": "Paving", "name": "Lou"}
    for name, words in (
        asked | {"first_on": day, "last_on": day, "email": "l@example.org"}
    ).items():
        page.locator(f"main [name={name}]").fill(words)
    tab.press("Send the request")
    their_page = page.url
    tab.open("/staff/go/" + re.search(r"N-\d+-\d+", tab.says())[0])
    yield ""
    tab.press("Grant and sign")
    yield "-granted"
    page.goto(their_page)
    yield ""

    tab.open("/staff/cases?q=culvert")
    tab.follow("C-20", "#cases")
    yield ""
    tab.page.get_by_label("Type what happened").fill("paid")
    tab.press("Find the step")
    yield ""
    tab.follow("C-20", "main")
    tab.follow("Quarry Road Realty Trust")
    yield ""
    tab.follow("Merge with another party")
    yield "-merging"


def conserving(tab):
    """As `set_ups`, for Conservation and an applicant."""
    tab.open("/wetlands/file/permit")
    file_publicly(tab, {"What is proposed": "A footbridge"})
    yield ""
    for stage in ("hearing_set", "in_force"):
        tab.open(f"/staff/permits?stage={stage}")
        tab.follow("W-20", "#filings")
        yield f"-{stage}"
    tab.press("Find the step")
    yield ""
    tab.open("/staff/wetlands/check?place=29+Cobble+Wharf")
    yield ""
    tab.open("/staff/cases?bylaw=wetlands")
    tab.follow("C-20", "#cases")
    yield "-wetlands"


def joining(tab):
    """The pages that someone new sees, from their invitation to their second factor."""
    page = tab.page

    def send(**typed):
        for name, words in typed.items():
            page.locator(f"main [name={name}]").fill(words)
        with page.expect_navigation():
            page.keyboard.press("Enter")

    def sign_in():
        page.context.clear_cookies()
        tab.open("/login")
        send(email="new@example.org", password=PASSWORD)

    tab.open("/staff/accounts")
    page.get_by_text("Invite someone").click()
    page.get_by_role("radio", name="Viewer").check()
    page.get_by_label("E-mail address").fill("new@example.org")
    tab.press("Send the invitation")
    page.context.clear_cookies()
    tab.open("/login")
    yield ""
    tab.follow("password")
    yield ""
    tab.open(sent_link(tab, "/account/p"))
    yield ""
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    send()

    sign_in()
    tab.open("/staff/me/second-factor")
    key = re.search(r"(?:[A-Z2-7]{4} ){7}[A-Z2-7]{4}", tab.says())[0]
    send(password=PASSWORD, code=TOTP(key).generate().token)
    yield "-codes"
    code = page.locator("#codes li").first.inner_text()
    tab.follow("I have kept them")
    tab.follow("Make new recovery codes")
    yield ""
    tab.open("/staff/me")
    tab.follow("Remove the second factor")
    yield ""
    sign_in()
    yield ""
    tab.follow("Use a recovery code")
    yield ""
    send(code=code)
    assert "you have 9 left" in tab.says()


def test_every_page_passes_axe_fits_a_phone_and_works_by_keyboard(tab, town):
    url_map = create_app(town.installation, blueprint).url_map
    crawl = Crawl(tab, url_map)
    tab.open("/demo")
    crawl.note_links()
    # Hundreds of older messages repeat the same markup, and would take axe a minute.
    repeated = tab.page.locator(".earlier li:nth-child(n+2), .more .person:nth-child(n+2)")
    repeated.evaluate_all("all => all.forEach(each => each.remove())")
    crawl.check()
    tab.press("Sign in as DPW")
    for state in enforcing(tab):
        crawl.check(state)
    tab.open("/demo")
    tab.press("Conservation’s desk")
    crawl.check()
    for state in conserving(tab):
        crawl.check(state)
    tab.open("/demo")
    tab.press("Sign in as administrator")
    crawl.check()
    for state in set_ups(tab):
        crawl.check(state)
    crawl.follow_links()
    for route in sorted(PDFS & crawl.linked.keys()):
        tab.fetch_pdf(route, crawl.linked[route])
    for state in joining(tab):
        crawl.check(state)

    routes = {rule.endpoint for rule in url_map.iter_rules() if "GET" in rule.methods}
    unvisited = [f"{route} was not visited." for route in routes - NO_PAGE - crawl.checked]
    unvisited += [f"No link leads to {route}." for route in PDFS - crawl.linked.keys()]
    assert not (found := crawl.flaws + unvisited), "\n".join(found)
    assert routes >= NO_PAGE
