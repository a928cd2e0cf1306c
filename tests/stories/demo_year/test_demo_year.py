"""The demo's year, played once and read from end to end."""

import re
from collections import Counter, deque
from datetime import UTC, datetime
from io import BytesIO
from urllib.parse import urlsplit

import pytest
import sqlalchemy as sa
from bs4 import BeautifulSoup
from pypdf import PdfReader

from service.app.demo.running import open_demo
from service.app.demo.sandbox import SandboxMessage
from tests.browser.printouts import words_of
from tests.stories.demo_year.recount import differences, sheet
from tests.support.town import SetClock

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("demo_year")]

RAW_DATE = re.compile(r".{0,50}(?:(?<!\d)\d{4}-\d\d-\d\d|datetime\.date).{0,20}")
#: A route's pages that are read: many of those that differ most, and a few of any other.
VARIED = re.compile(r"papers\.paper$|^(cases|permits|release)\.show$")
MANY, FEW = 20, 3


@pytest.fixture(scope="module")
def demo():
    with open_demo(5000, SetClock(datetime(2027, 9, 14, 15, tzinfo=UTC)), year=True) as demo:
        yield demo


@pytest.fixture(scope="module")
def admin(demo):
    client = demo.app.test_client()
    assert client.post("/demo/sign-in", data={"role": "admin"}).status_code == 303
    return client


@pytest.mark.parametrize(
    "period",
    [("2026-07-01", "2027-06-30"), ("2027-07-01", "2028-06-30"), ("2026-09-01", "2027-09-30")],
)
def test_every_figure_of_the_report_is_recomputed_from_the_spreadsheets(admin, period):
    assert differences(admin, *period) == {}


def test_the_year_has_something_for_each_section_to_count(admin):
    figures = admin.get("/staff/reports/figures.json?from=2026-09-01&to=2027-09-30").json["figures"]
    sections = {key.partition(".")[0] for key in figures}
    assert {key.partition(".")[0] for key in figures if figures[key]["records"]} == sections
    assert {row.counted for row in sheet(admin, "releases")} == {"yes", "no"}


def test_each_table_is_on_one_page_with_its_title_its_chart_and_what_it_leaves_out(admin):
    period = "from=2026-07-01&to=2027-06-30"
    page = BeautifulSoup(admin.get(f"/staff/reports/appendix?{period}").text, "html.parser")
    pdf = PdfReader(BytesIO(admin.get(f"/staff/reports/report.pdf?{period}").data))
    sheets = ["".join(each.extract_text().split()) for each in pdf.pages]
    for title in page.select("section.report h3"):
        note = next(title.find_next(class_="table-note").stripped_strings)
        assert re.search("(leaves?|left) out|Every report", note, re.IGNORECASE), title
        # Any chart and its legend are between these two.
        wanted = ["".join(each.split()) for each in (title.get_text(), note)]
        assert any(all(each in text for each in wanted) for text in sheets), title


def readings(demo, client):
    """The words of the pages and PDFs that links lead to, by route and address."""
    routes, read = demo.app.url_map.bind(""), Counter()
    waiting = deque(
        ["/staff", "/staff/releases", "/staff/permits", "/staff/cases", "/staff/reports"]
    )
    seen = {*waiting, "/demo"}
    while waiting:
        url = waiting.popleft()
        route = routes.match(urlsplit(url).path)[0]
        read[route] += 1
        if read[route] > (MANY if VARIED.search(route) else FEW):
            continue
        with client.get(url, follow_redirects=True) as response:
            assert response.status_code < 500, url
            if response.mimetype == "application/pdf":
                yield route, url, words_of(response.data)
            elif response.mimetype == "text/html":
                page = BeautifulSoup(response.text, "html.parser")
                yield route, url, " ".join(page.get_text(" ").split())
                links = {a["href"].partition("#")[0] for a in page.select("a[href^='/']")}
                waiting += sorted(links - seen)
                seen |= links


def copies(client):
    """The public copy of some records of each kind. It prints the facts and the journal."""
    kinds = Counter()
    board = BeautifulSoup(client.get("/staff").text, "html.parser")
    token = {"csrf_token": board.select_one("[name=csrf_token]")["value"]}
    for reference in dict.fromkeys(row.reference for row in sheet(client, "deadlines")):
        kinds[reference[0]] += 1
        if kinds[reference[0]] <= FEW:
            copy = client.post(f"/staff/records/{reference}/public-copy", data=token)
            assert copy.status_code == 200, reference
            yield "public_copy", reference, words_of(copy.data)


def test_no_page_pdf_or_message_prints_a_raw_date(demo, admin):
    with demo.app.extensions["spillwire"].reading() as tx:
        sent = tx.session.scalars(sa.select(SandboxMessage))
        everything = [("message", each.subject, f"{each.subject} {each.text}") for each in sent]
    everything += [*copies(admin), *readings(demo, admin)]
    raw = {
        (route, re.sub(r"\d", "0", found)[-45:]): f"{where}: {found}"
        for route, where, words in everything
        for found in RAW_DATE.findall(words)
    }
    assert not raw, "\n".join(raw.values())
    papers = {"reports.pdf", "case_papers.paper", "permit_papers.paper", "release.site_record"}
    assert {route for route, _, _ in everything} >= papers | {"message", "cases.show"}
