"""The main stories in Juniper Ford, which differs from Rockport only by its profile."""

import re

import pyproj
import pytest
from bs4 import BeautifulSoup

from service.core.glossary import TEMPLATES
from service.places.parcels import import_parcels
from service.toolkit.web.access import Role
from tests.support import land
from tests.support.juniper_ford import CONTACTS, due, enter, signer, text_of
from tests.support.town import DIESEL, MUD, assert_says, link_in

ROCKPORTS = re.compile(
    r"Rockport|Massachusetts|\bMA\b|Commonwealth|MassDEP|MassGIS|MGL|\bCMR\b|§|Chapter \d|DPW"
    r"|Select ?(Board|men)|select_board|Fire Chief|Police|Harbormaster|Commission|Patriots"
    r"|Board of Assessors|Registry|Land Court|(Superior|District) Court|Town (Clerk|Counsel)"
    r"|Supervisor of Records|New_York|\bE[SD]T\b|(three|\b3) years|within (three|3) business"
)
CASE, PERMIT = "/cases/C-2027-0001", "/permits/W-2027-0001"


@pytest.fixture
def town(make_town):
    """It is Tuesday 2 March 2027, at 8:00 in Colorado."""
    return make_town(SPILLWIRE_TOWN="juniper_ford", contacts=CONTACTS)


@pytest.mark.slow
def test_the_day_of_the_release_comes_by_every_way_in_and_the_notice_stands_in_for_it(town):
    api = town.report(MUD, released_on="2027-02-26", reporter={})
    assert (api["released_on"], api["confirmation_due"]) == ("2027-02-26", "2027-03-05")
    ahead = {"description": MUD, "released_on": "2027-03-03"}
    assert "released_on" in str(town.api("POST", "/releases", ahead, 422))

    form = town.fill_in_form(MUD, status=422, released_on="2027-03-03")
    assert_says(form.text, "after the Town was told", MUD)
    form.submit("Send", released_on="3/1/2027")
    assert "end of Mon Mar 8" in form.text
    assert "Mon Mar 1" in form.section(".facts")

    desk = town.staff("/staff/log")
    logged = {"description": MUD, "notified_at": "2027-02-26T23:30"}
    desk.submit("Log it", 422, released_on="2027-02-27", **logged)
    desk.submit("Log it", released_on="2027-02-25")
    assert_says(desk.text, "end of Thu Mar 4", "5 business days from the day of the release, Thu")

    unsaid = town.fill_in_form(MUD, "203.0.113.2", reporter_email=town.reporter.email)
    assert "the true one may be sooner. Give the day" in unsaid.text
    town.reporter.expect_email("Mar 9", "If that was before your report, it ends sooner")
    assert "is counted from the notice" in desk.open("/staff/releases/R-2027-0004").text
    unsaid.follow("Add or correct").submit("Save", 422, released_on="2027-03-03")
    assert "end of Mon Mar 8" in unsaid.submit("Save", released_on="2027-03-01").text
    town.advance(hours=2)
    unsaid.posted[1]["released_on"] = "2027-03-02"
    assert "end of Mon Mar 8" in unsaid.post_again().text, "Only staff can put it later."

    desk.follow("Correct").submit("Save", released_on="2027-02-24", reason="The driver's log")
    town.reporter.expect_email("R-2027-0004", "due by the end of Wed Mar 3")
    assert_says(desk.text, "Mon Mar 1, 2027", "moved from Mon Mar 8, 2027 to Wed Mar 3, 2027")

    texter = town.stranger("0151")
    first = texter.text("We spilled 5 gallons of mud at 12 Main St")
    assert_says(first, "by Tue Mar 9, 2027, or sooner if it spilled on an earlier day")
    assert "What day" in texter.text("MINE")
    assert "Mar 9, 2027, or sooner" in texter.text("STATUS")
    assert_says(texter.text("2/26"), "spilled on Fri Feb 26", "by Fri Mar 5", "Which company")
    assert town.release("R-2027-0005")["released_on"] == "2027-02-26"


def test_a_deadline_that_passed_before_the_report_is_said_to_have_and_is_chased_afresh(town):
    town.report(MUD, released_on="2027-02-01")
    town.reporter.expect_text("Confirm it in writing now. That was due Mon Feb 8")
    town.utilities.expect_email("Overdue", "Mon Feb 1", "had passed before the report")
    assert town.obligation("confirmation")["state"] == "overdue"
    town.advance(to="2027-03-03 09:59")
    town.reporter.expect_nothing()
    town.advance(to="2027-03-05 10:00")
    assert ["is overdue" in text.body for text in town.reporter.texts()] == [True] * 3
    town.api("POST", "/releases/R-2027-0001/confirmation", {"signed_by": "Pat Doe"})
    assert town.obligation("confirmation")["state"] == "met_late"


@pytest.mark.slow
def test_the_main_stories_run_by_its_own_rules_and_never_in_rockports_words(town):
    link = a_hazardous_release_is_acknowledged_chased_and_confirmed(town)
    a_routine_notice_waits_out_the_towns_own_holidays(town)
    desk = a_case_comes_to_a_ticket_and_costs(town)
    a_permit_is_issued(town)

    found = crawl(
        town.staff(role=Role.ADMIN), "/staff", "/report", link, "/staff/reports?year=2027"
    )
    yearly = next(words for url, words in found.items() if re.search(r"reports/.*\.pdf", url))
    assert_says(
        yearly, "For the Board of Trustees", "Jan 1, 2027", "5 business days of the release"
    )
    assert "Mar 9, 2028" in desk.open("/staff/calendar").text
    assert_says(found[f"/staff{CASE}/papers/2.pdf"], "the Municipal Court", "the Town Treasurer")
    assert_says(found[f"/staff{PERMIT}/papers/4.pdf"], "County Recorder", "the Board")
    assert len(found) > 60
    found |= {each.subject: f"{each.subject} {each.text}" for each in town.sendgrid.emails}
    found |= {each.sid: each.body for each in town.twilio.texts}
    found |= {each.sid: each.twiml for each in town.twilio.calls}
    assert leaks(found) == {}


def test_no_template_has_rockports_words_in_it():
    """For the pages and messages that no story reaches. The demo is of Rockport."""
    files = (path for path in TEMPLATES.rglob("*.*") if path.suffix in (".html", ".txt", ".toml"))
    sources = {
        str(path): path.read_text(encoding="utf-8") for path in files if "demo" not in path.parts
    }
    comments = re.compile(
        r"\{#.*?#\}|^#[^\n]*|the Registry section of the \{\{|Registry section of the \" ~",
        re.S | re.M,
    )
    assert leaks({name: comments.sub("", source) for name, source in sources.items()}) == {}


def a_hazardous_release_is_acknowledged_chased_and_confirmed(town):
    told = town.report(DIESEL.replace("20", "30"), released_on="2027-03-01")
    assert_says(told["advice"], "719-555-0190", "State Spill Line 303-555-0192 within 24 hours")
    for person in (town.district, town.marshal, town.utilities, town.streams, town.health):
        person.expect_text("HAZARDOUS", "diesel")
    town.manager.expect_email("Sec. 13-4-70(a)", "8:00 AM")
    town.trustees.expect_nothing()
    town.district.text("ACK"), town.utilities.text("ACK")
    town.advance(minutes=7)
    town.health_backup.expect_nothing()
    town.advance(minutes=1)
    town.health_backup.expect_text("diesel")
    town.health_backup.text("ACK")
    assert town.stages() == {"marshal": "sent", "streams": "sent"} | dict.fromkeys(
        ("fire_district", "utilities", "board_of_health"), "acknowledged"
    )

    link = link_in(town.reporter.expect_text("by Mon Mar 8").body)
    town.set_time("2027-03-05 10:00"), town.work()
    town.reporter.expect_text("due by the end of Mon Mar 8")
    town.set_time("2027-03-08 23:59"), town.work(), town.catch_up()
    assert town.obligation("confirmation")["state"] == "open"
    town.advance(minutes=1)
    town.utilities.expect_email("Overdue", "It is required under Sec. 13-4-70(c)")
    page = town.browser().open(link).follow("Confirm in writing")
    page.submit("Sign", actions_taken="Pads and a boom", signed_by="Pat Doe")
    for person in (town.utilities, town.trustees, town.health):
        assert person.expect_email("written confirmation").attachments
    town.district.expect_nothing()
    assert town.release()["retain_until"] == "2032-03-09"
    town.staff("/staff/releases/R-2027-0001").submit("Ask the operator to attest")
    assert "Mon Mar 29" in town.staff("/staff/audits/A-2027-0001").text
    return link


def a_routine_notice_waits_out_the_towns_own_holidays(town):
    town.set_time("2027-11-24 22:30")
    assert town.report(MUD)["confirmation_due"] == "2027-12-03"
    town.set_time("2027-11-30 09:29"), town.work(), town.catch_up()
    town.advance(minutes=1)
    for person in (town.utilities, town.manager, town.streams, town.health):
        person.expect_email("R-2027-0002", "Sec. 13-4-70(b)")
    town.marshal.expect_nothing()


def a_case_comes_to_a_ticket_and_costs(town):
    desk, party = (
        signer(town),
        {"name": "Gulch Auto", "address": "3 Mill Rd", "email": "g@example.org"},
    )
    town.api("POST", "/cases", {"violation": "discharge", "location": "3 Mill Rd", "party": party})
    enter(town, CASE, ("violation_observed", "05-03", {"through": "2027-05-07"}))
    desk.open(f"/staff{CASE}").follow("Issue a ticket").submit("Read it", on="2027-05-10")
    desk.submit("Sign and issue")
    case = enter(
        town,
        CASE,
        ("town_work_completed", "05-12", {"amount": "9000.00"}),
        ("cost_notice_sent", "06-01"),
        ("cost_notice_received", "06-14"),
        ("lien_certified", "09-01", {"parcel": "12-34"}),
        ("referred", "09-02", {"to": "counsel"}),
    )
    assert (
        due(case).items() >= {"ticket_response": "2027-06-07", "cost_notice": "2027-06-26"}.items()
    )
    desk.open(f"/staff{CASE}/enter/order_issued").submit(
        "Read it", kind="cease_and_desist", findings="Suds", requirements="Stop at once"
    ).submit("Sign and issue")
    statement = desk.open(f"/staff{CASE}/statement?as_of=2027-08-20").text
    assert_says(statement, "$2,126.00", "$9,000.00 × 8% × 30 days ÷ 360")
    return desk


def a_permit_is_issued(town):
    """The lots are 100 feet square, on the state's plane, with the county's names for fields."""
    to_degrees = pyproj.Transformer.from_crs("EPSG:2232", "EPSG:4326", always_xy=True).transform

    def lot(name, east):
        corners = [(0, 0), (100, 0), (100, 100), (0, 100), (0, 0)]
        ring = [to_degrees(3_000_000 + east + x, 1_400_000 + y) for x, y in corners]
        shape = {"type": "Polygon", "coordinates": [ring]}
        return land.feature(shape, PARCELNB=name, OWNER=f"{name} Trust", MAIL_ADDR="Box 1")

    lots = [lot("HOME", 0), lot("NEAR", 590), lot("FAR", -610)]
    import_parcels(town.installation, land.collection(lots), "a test")
    applicant = {"name": "Robin Marsh", "address": "Box 1", "email": "robin@example.org"}
    filing = {"kind": "permit", "description": "A deck", "parcels": ["HOME"]}
    town.api("POST", "/permits", filing | {"applicant": applicant, "received_on": "2027-09-01"})
    permit = enter(
        town,
        PERMIT,
        ("application_complete", "09-01"),
        ("hearing_scheduled", "09-02", {"date": "2027-10-12"}),
        ("hearing_closed", "10-12"),
        ("permit_issued", "10-28"),
    )
    assert due(permit) == {
        "hearing": "2027-10-16",
        "newspaper_notice": "2027-09-28",
        "decision": "2027-11-16",
        "appeal": "2027-11-29",
        "expiry": "2029-10-28",
    }
    abutters = town.staff(f"/staff{PERMIT}/abutters", Role.CONSERVATION)
    assert ("NEAR Trust" in abutters.text, "FAR Trust" in abutters.text) == (True, False)


def crawl(browser, *starts):
    """The words of every page and PDF to which links lead, with one query string for each path."""
    found, seen, waiting = {}, set(), list(starts)
    while waiting:
        url = waiting.pop().partition("#")[0].removeprefix(browser.town.installation.url(""))
        path = url.partition("?")[0]
        is_more_of_the_same = re.search(
            r"R-2027-0002|/void|/enter/(?!order|permit_i|recording)|/contacts/\d|/records|\.(zip|xlsx|csv)",
            path,
        )
        if path in seen or not path.startswith("/") or is_more_of_the_same:
            continue
        seen.add(path)
        response = browser.client.get(url, follow_redirects=True)
        assert response.status_code == 200, url
        if response.mimetype == "application/pdf":
            found[url] = text_of(response.data)
        elif response.mimetype == "text/html":
            found[url] = response.text
            waiting += [
                a["href"] for a in BeautifulSoup(response.text, "html.parser").select("a[href]")
            ]
    return found


def leaks(texts):
    return {
        name: text[max(0, leak.start() - 40) : leak.end() + 40]
        for name, text in texts.items()
        if (leak := ROCKPORTS.search(text))
    }
