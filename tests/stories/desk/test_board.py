"""The board, the morning digest and the calendar feed."""

from datetime import date, timedelta
from urllib.parse import urlsplit

import pytest
import sqlalchemy as sa
from icalendar import Calendar

from service.core.journal.records import open_record
from service.core.obligations import ledger
from service.desk.board import digest, overview, record_kinds, views
from service.releases.models import Release
from service.releases.retention.audits import request_attestation
from service.toolkit.web.access import Role
from service.town.accounts import actions
from tests.support.town import MUD, Person, assert_says, on_both_databases
from workflows.common.obligations import Duty
from workflows.releases.statistics import next_report_due
from workflows.town.profile import ReportingRule


def owe(town, *days, owed_by="town", kind="permit"):
    """Deadlines of a kind of record that the desk was not written for, one record for each."""
    with town.installation.writing() as tx:
        for day in map(date.fromisoformat, days):
            due_at = ledger.business_calendar(tx).end_of(day)
            duty = Duty(
                kind="site_walk", owed_by=owed_by, due_on=day, due_at=due_at, citation="§ 1"
            )
            ledger.reconcile(tx, open_record(tx, kind, "W").id, [duty])


def inbox(town, browser):
    return Person(town, "", browser.email)


def references(browser, selector):
    return [row.get_text().split()[0] for row in browser.page.select(f"{selector} li")]


def address(browser):
    return browser.page.select_one("#feed-url")["value"]


def events(town, url):
    response = town.browser().open(url).response
    assert (response.mimetype, response.headers["Cache-Control"]) == ("text/calendar", "no-store")
    found = Calendar.from_ical(response.data).events
    by_uid = {str(event["uid"]).partition("@")[0]: event for event in found}
    assert len(by_uid) == len(found)
    return by_uid


@on_both_databases
def test_the_board_sorts_every_kind_of_deadline_by_how_pressing_it_is(town):
    desk = town.staff()
    assert desk.section("#calm") == "Nothing needs doing today."
    town.report("<b>20 gal</b> of diesel in the catch basin")
    town.report(MUD)
    owe(town, "2027-02-20", owed_by="applicant", kind="petition")
    owe(town, "2027-03-01", "2027-03-02", "2027-04-01", kind="petition")

    desk.open("/staff")
    assert references(desk, "#overdue") == ["W-2027-0002", "W-2027-0001"]
    assert_says(desk.section("#overdue"), "Site walk 1 day late The Town's duty", "10 days late")
    assert references(desk, "#due-today") == ["R-2027-0001", "W-2027-0003"]
    assert_says(desk.section("#due-today"), "Call to MassDEP", "diesel, 20 gallons", "12:00 PM")
    assert desk.section("#due-soon").count("Notice to") == 1
    assert_says(desk.section("#tally"), "1 Not acknowledged", "2 Overdue", "2 Due today")
    assert "W-2027-0004" not in desk.text and not desk.page.select("#calm")

    town.advance(hours=5)
    desk.open("/staff?kind=release")
    assert "W-2027" not in desk.text and "3 hours late" in desk.section("#overdue")
    desk.open("/staff/deadlines?state=later")
    assert references(desk, "#deadlines") == ["W-2027-0004"]
    assert desk.open("/staff/go/W-2027-0004").url == "/staff/deadlines"
    town.set_time("2027-09-01T09:00")
    assert "Tue Sep 28, 2027" in desk.open("/staff").section("#yearly-report")


def test_a_decision_is_asked_for_until_it_is_made_or_the_release_is_closed(town):
    town.report("Some zorblax got out", hazard="nonhazardous")
    town.report(MUD, reporter={"responsible": False})
    desk = town.staff()
    assert_says(desk.section("#decisions"), "0001 Check the class", "0002 Name who is responsible")
    with town.installation.writing() as tx:
        tx.session.execute(
            sa.text("UPDATE releases SET closed_at = received_at WHERE class_doubtful")
        )
    assert references(desk.open("/staff"), "#decisions") == ["R-2027-0002"]


def test_an_audit_brings_its_own_deadline_flag_and_page(town):
    town.report(MUD, reporter={}, facility={"name": "Harbor Fuel", "type": "commercial"})
    with town.installation.writing() as tx:
        release = tx.session.scalars(sa.select(Release)).one()
        reference = request_attestation(tx, release, "a test").reference
    town.set_time("2027-06-01T10:00")
    desk = town.staff("/staff?kind=audit")
    assert references(desk, "#overdue") == references(desk, "#decisions") == [reference]
    assert "Harbor Fuel" in desk.section("#overdue")
    assert desk.follow(reference).url.endswith(reference)


@on_both_databases
def test_whatever_a_section_leaves_out_is_on_a_later_page(town, monkeypatch):
    monkeypatch.setattr(overview, "MOST_ROWS", 1)
    monkeypatch.setattr(views, "PAGE_SIZE", 2)
    for _ in range(3):
        town.report(reporter={"responsible": False})
    desk, everything = town.staff(), {f"R-2027-000{number}" for number in (1, 2, 3)}
    for section in ("unanswered", "due-today", "decisions", "new"):
        link = desk.open("/staff").page.select(f"#{section} a")[-1]
        assert "See all 3" in link.get_text()
        first = references(desk.open(link["href"]), "main")
        assert sorted(first + references(desk.follow("Next page"), "main")) == sorted(everything)
    assert "Page 1 of 2" in desk.open("/staff/deadlines?page=9").text
    for query, cause in (("page=0", "page"), ("kind=%00", "kind"), ("state=met", "state")):
        assert f"The {cause} must be" in desk.open(f"/staff/deadlines?{query}", 422).text


@pytest.mark.parametrize("engine_name", ["sqlite"])
def test_no_query_of_the_board_reads_through_the_history(town):
    town.report()
    desk, engine, asked = town.staff(), town.installation.database.engine, []
    sa.event.listen(engine, "before_cursor_execute", lambda *call: asked.append(call[2:4]))
    for path in ("/staff", "/staff?kind=release", "/staff/deadlines", "/staff/calendar"):
        assert desk.client.get(path).status_code == 200
    growing = ("record", "release", "obligation", "timer", "message", "alert", "inbound", "audit")
    growing += ("page",)
    with engine.connect() as connection:
        scans = [
            (step, sql)
            for sql, values in list(asked)
            if sql.startswith("SELECT")
            for *_, step in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values)
            if step.startswith(tuple(f"SCAN {table}" for table in growing))
            and not step.endswith(("_unsettled", "_awaited", "_undecided"))
        ]
    assert scans == []


@on_both_databases
def test_the_digest_goes_once_on_a_business_day_to_those_whose_work_it_is(town, monkeypatch):
    permits = record_kinds.RecordKind(roles=(Role.CONSERVATION,))
    monkeypatch.setitem(record_kinds.RECORD_KINDS, "permit", permits)
    desks = {role: town.staff(role=role) for role in Role}
    mail = {role: inbox(town, desk) for role, desk in desks.items()}
    town.report(MUD, reporter={"name": "Pat Doe", "phone": town.reporter.phone})
    town.advance(to="2027-03-05T07:29")
    assert [each.emails() for each in mail.values()] == [[]] * len(Role)

    owe(town, *["2027-03-01"] * 12)
    town.advance(minutes=1)
    with town.installation.writing() as tx:
        digest.send_digests(tx)
    town.work()
    dpws = mail[Role.DPW].expect_email("1 due today", "R-2027-0001 Written confirmation")
    assert "W-2027" not in dpws.text and "Pat Doe" not in dpws.text
    link = next(word for word in dpws.text.split() if word.endswith("R-2027-0001") and "/" in word)
    assert desks[Role.DPW].open(urlsplit(link).path).url == "/staff/releases/R-2027-0001"
    theirs = mail[Role.CONSERVATION].expect_email("12 overdue", "4 days late", "And 2 more")
    assert "R-2027" not in theirs.text and theirs.text.count("Site walk") == 10
    mail[Role.ADMIN].expect_email("12 overdue, 1 due today")

    desks[Role.DPW].open("/staff/me").follow("morning digest").submit("Turn it off").post_again()
    desks[Role.VIEWER].open("/staff/me/digest").submit("Turn it on")
    with town.installation.writing() as tx:
        actions.deactivate(tx, actions.find_user(tx, desks[Role.CONSERVATION].email), "a test")
    town.advance(to="2027-03-08T07:30")
    got = {role for role, each in mail.items() for _ in each.emails()}
    assert got == {Role.ADMIN, Role.VIEWER}
    assert town.rows("SELECT count(*) FROM messages WHERE cause = 'digest'") == [(5,)]
    assert town.rows("SELECT count(*) FROM journal_entries WHERE kind = 'digest_stopped'") == [(1,)]


def test_a_digest_that_is_stuck_or_bounces_raises_no_alarm_and_makes_no_other(town):
    admin = town.staff(role=Role.ADMIN)
    owe(town, "2027-03-01")
    for morning in ("2027-03-03T07:30", "2027-03-04T07:30"):
        town.set_time(morning)
        with town.installation.writing() as tx:
            digest.send_digests(tx)
    town.advance(minutes=1)
    mail = inbox(town, admin)
    town.email_events(mail.expect_email("Thu Mar 4"), "bounce")
    assert "Failed" in admin.open("/staff/me/digest").section("#last")

    with town.installation.writing() as tx:
        tx.session.execute(sa.text("UPDATE obligations SET met_at = due_at"))
    town.advance(days=1)
    assert admin.open("/staff").page.select("#calm") and not admin.page.select("[role=alert]")
    mail.expect_nothing()
    town.expect_silence()


@on_both_databases
def test_the_feed_follows_each_deadline_and_holds_nothing_that_a_reporter_typed(town):
    town.report("Pat Doe spilled 20 gal of diesel", reporter={"phone": town.reporter.phone})
    town.report(MUD)
    owe(town, "2027-03-01")
    desk = town.staff("/staff/calendar").submit("Make my calendar address")
    assert_says(desk.section("#upcoming"), "Written confirmation", "Sep 28, 2027")
    url = address(desk)
    before = events(town, url)
    assert before["R-2027-0001/agency_call/massdep"].start == town.local("2027-03-02T12:00")
    confirmation = before["R-2027-0001/confirmation"]
    assert (confirmation.start, confirmation.duration) == (date(2027, 3, 5), timedelta(days=1))
    assert desk.open(urlsplit(confirmation["url"]).path).url == "/staff/releases/R-2027-0001"
    assert before["W-2027-0001/site_walk"]["summary"] == "Overdue: W-2027-0001 Site walk"
    assert before["yearly-report/2027"].start == date(2027, 9, 28)
    written = "".join(str(value) for event in before.values() for value in event.values())
    assert not any(typed in written for typed in ("Pat Doe", "5550150", "Main St"))

    desk.open("/staff/calendar").submit("Enter it", day="2027-03-04", reason="snow")
    statement = {"signed_by": "Pat", "actions_taken": "Swept", "prevention": "A fence"}
    town.api("POST", "/releases/R-2027-0002/confirmation", statement)
    after = events(town, url)
    assert after["R-2027-0001/confirmation"].start == date(2027, 3, 8)
    assert before.keys() - after.keys() == {"R-2027-0002/confirmation"}


def test_a_feed_address_dies_when_replaced_or_revoked_or_its_account_is_closed(town):
    viewer, other = (town.staff("/staff/calendar", Role.VIEWER).submit("Make my") for _ in "12")
    first, others = address(viewer), address(other)
    second = address(viewer.submit("Replace the address"))
    assert address(viewer.post_again()) == second and events(town, second)
    viewer.submit("Revoke the address")
    assert events(town, others)
    with town.installation.writing() as tx:
        for change in (actions.deactivate, actions.reactivate):
            change(tx, actions.find_user(tx, other.email), "a test")
    for dead in (first, second, others, "/calendar/p/%00.ics"):
        town.browser().open(dead, status=404)


@pytest.mark.parametrize(
    ("today", "rule", "due"),
    [
        ("2027-09-28", ReportingRule(), "2027-09-28"),
        ("2027-09-29", ReportingRule(), "2028-09-28"),
        ("2027-01-10", ReportingRule(year_starts_in_month=12), "2027-02-28"),
        ("2027-12-31", ReportingRule(year_starts_in_month=1, due_after_days=31), "2028-01-31"),
    ],
)
def test_the_yearly_report_is_due_on_the_profiles_day(today, rule, due):
    assert next_report_due(date.fromisoformat(today), rule).isoformat() == due
