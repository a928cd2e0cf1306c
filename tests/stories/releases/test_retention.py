"""Audits of the records kept on site, holds, and the end of the three years."""

import io

import msgspec
import pytest

from service.releases.models import Release
from service.releases.retention import board_rows
from service.toolkit.web.access import Role
from service.town.facilities.models import Facility, FacilityPerson
from tests.support.town import assert_says, link_in, on_both_databases

pytestmark = pytest.mark.slow

AUDIT = "/staff/audits/A-2027-0001"
#: Too little for a call to the state, which would be one more open obligation.
SMALL = "2 gal of diesel on the pavement"
BYSTANDER = {"name": "Bea Stander", "phone": "+19785550177", "responsible": False}


def spill(town, facility_id=None, **fields):
    """A release that is acknowledged and confirmed, so that nothing else is being chased."""
    reference = town.report(SMALL, **fields)["reference"]
    town.everyone_acknowledges()
    town.api("POST", f"/releases/{reference}/confirmation", {"signed_by": "Pat Doe"})
    ((release_id,),) = town.rows(f"SELECT id FROM records WHERE reference = '{reference}'")
    with town.installation.writing() as tx:
        tx.session.get(Release, release_id).facility_id = facility_id
    town.catch_up()
    return release_id


def register(town, name="Harbor Fuel", person=None):
    people = [FacilityPerson(name="Olu", phone=person.phone, email=person.email)] if person else []
    with town.installation.writing() as tx:
        tx.session.add(facility := Facility(name=name, address="1 Wharf Rd", people=people))
    return facility.id


@pytest.fixture
def harbor(town):
    """A facility with two records, one of them reported by a bystander."""
    town.operator = town.stranger("0160")
    town.people.append(town.operator)
    town.facility = register(town, person=town.operator)
    town.first = spill(town, town.facility)
    town.second = spill(town, town.facility, reporter=BYSTANDER)
    return town


def ask(town):
    return town.staff("/staff/releases/R-2027-0001").submit("Ask the operator to attest")


def flags(town):
    with town.installation.reading() as tx:
        return [flag.words for flag in board_rows.flags(tx)]


def answers(town, first, second):
    return {f"answer_{town.first}": first, f"answer_{town.second}": second}


def morning(town, day):
    town.set_time(f"{day} 10:00")
    town.work()


def subjects_of(person, word):
    return [email.subject for email in person.emails() if word in email.subject]


@on_both_databases
def test_an_operator_attests_record_by_record_and_prints_a_lost_one_again(harbor):
    town = harbor
    desk = ask(town).post_again()
    link = link_in(town.operator.expect_email("R-2027-0001", "R-2027-0002", "Mar 16").text)
    town.operator.expect_text("2 spill records", "A-2027-0001")
    town.reporter.expect_nothing()
    assert link.rpartition("/")[2] not in desk.response.text

    page = town.browser().open(link)
    assert "Stander" not in page.text
    page.submit("Sign and send", status=422, signed_by="Olu")
    page.submit("Sign and send", **answers(town, "yes", "no")).post_again()
    assert "Print the record of R-2027-0002, keep it" in page.text
    town.dpw.expect_email("not on site", "R-2027-0002")
    assert flags(town) == [
        "Harbor Fuel: the operator says that the record of R-2027-0002 is not on site."
    ]
    assert page.follow("record of R-2027-0002").response.data.startswith(b"%PDF")

    page.open(link).submit("Change my answer", signed_by="Olu", **answers(town, "yes", "yes"))
    assert flags(town) == []
    assert "Answered on time" in desk.open(AUDIT).text
    assert "Attested by Olu" in desk.open("/staff/releases/R-2027-0002").text
    morning(town, "2027-03-16")
    town.operator.expect_nothing()
    morning(town, "2027-07-01")
    page.open(link, status=404)


def test_a_silent_operator_is_chased_past_a_snow_day_until_the_paper_comes(harbor):
    town = harbor
    desk = ask(town)
    assert "already been asked today" in desk.submit("Send a reminder now").text
    desk.open("/staff/calendar").submit("Enter it", day="2027-03-04", reason="snow")
    town.catch_up()
    morning(town, "2027-03-15")
    town.operator.expect_nothing()
    morning(town, "2027-03-16")
    town.operator.expect_email("Reminder", "Wed Mar 17")

    morning(town, "2027-03-24")
    town.operator.expect_email("Overdue")
    assert len(subjects_of(town.dpw, "Overdue: attestation")) == 1
    paper = {"signed_by": "Olu", **answers(town, "yes", "yes")}
    desk.open(AUDIT).submit("Record the paper", status=422, received_on="2027-04-01", **paper)
    scan = io.BytesIO(b"%PDF-1.4 signed"), "scan.pdf"
    desk.submit("Record the paper", received_on="2027-03-17", scan=scan, **paper)
    assert "Answered on time" in desk.text
    assert desk.follow("attestation.pdf").response.data == b"%PDF-1.4 signed"
    town.catch_up()
    morning(town, "2027-04-20")
    town.operator.expect_nothing()


def test_with_no_registered_person_each_reporter_answers_only_for_their_own_report(town):
    facility = register(town)
    own = spill(town, facility)
    spill(town, facility, reporter=BYSTANDER)
    desk = ask(town)
    link = link_in(town.reporter.expect_text("R-2027-0001").body)
    town.dpw.expect_email("Nobody to ask", "R-2027-0002")
    assert flags(town) == ["Harbor Fuel: nobody can be asked to attest."]

    page = town.browser().open(link)
    assert "R-2027-0002" not in page.text
    page.submit("Sign and send", signed_by="Pat", **{f"answer_{own}": "yes"})
    page.open(f"{link}/R-2027-0002.pdf", status=404)
    assert "Waiting" in desk.open(AUDIT).section("h1")
    desk.submit("Waive it", **{"waiver-reason": "Closed for the season"})
    assert ("Waived" in desk.section("h1"), flags(town)) == (True, [])
    assert "nothing to waive" in desk.post_again(422).text


def test_a_missing_record_is_flagged_until_it_is_seen_or_cleared(harbor):
    town = harbor
    desk = town.staff("/staff/releases/R-2027-0001").follow("Record an inspection")
    form = desk.url + "?release=R-2027-0001"
    desk.submit("Record the inspection", status=422)
    note = {f"note_{town.first}": "<b>No binder</b>"}
    desk.submit("Record the inspection", **note, **answers(town, "no", "no")).post_again()
    assert len(flags(town)) == 2
    town.operator.expect_nothing()
    viewer = town.staff(role=Role.VIEWER)
    for page in (AUDIT, "/staff/releases/R-2027-0001", f"/staff/facilities/{town.facility}"):
        assert_says(viewer.open(page).text, "“<b>No binder</b>”", "Flagged for enforcement")
    assert "R-2027-0002 was missing" in viewer.open("/staff/audits").section("#flags")

    morning(town, "2027-03-09")
    desk.open(form).submit("Record the inspection", **answers(town, "yes", "skip"))
    assert len(flags(town)) == 1
    desk.submit("Clear the flag", **{"finding2-reason": "Warned in writing"})
    assert flags(town) == []


def test_each_year_every_facility_is_asked_once_even_after_downtime(harbor):
    town = harbor
    spill(town, reporter=BYSTANDER)
    rule = msgspec.structs.replace(town.installation.town.audits, yearly_in_month=10)
    town.installation.town = msgspec.structs.replace(town.installation.town, audits=rule)
    morning(town, "2027-09-30")
    town.operator.expect_nothing()
    morning(town, "2027-11-03")
    town.operator.expect_email("A-2027-0001")
    town.staff(AUDIT).submit("Waive it", **{"waiver-reason": "Visited"})
    morning(town, "2027-11-04")
    morning(town, "2028-10-02")
    town.operator.expect_email("A-2028-0001")
    assert town.rows("SELECT count(*) FROM audits") == [(2,)]


@on_both_databases
def test_the_operator_is_told_once_when_three_years_end_and_again_only_after_an_amendment(harbor):
    town = harbor
    typed = town.stranger("0188")
    town.fill_in_form(reporter_email=typed.email)
    town.everyone_acknowledges()
    spill(town, reporter=BYSTANDER)
    morning(town, "2030-03-02")
    town.operator.expect_nothing()

    morning(town, "2030-03-20")
    town.operator.expect_email("no longer requires", "R-2027-0001", "R-2027-0002", "Mar 2, 2030")
    town.operator.expect_text("no longer requires")
    assert town.rows("SELECT count(*) FROM messages WHERE cause = 'site_period_ended'") == [(2,)]
    morning(town, "2030-03-21")
    town.api(
        "POST", "/releases/R-2027-0001/confirmation", {"signed_by": "Pat", "prevention": "Berm"}
    )
    morning(town, "2031-06-02")
    town.operator.expect_nothing()
    morning(town, "2033-03-22")
    assert "R-2027-0002" not in town.operator.expect_email("R-2027-0001", "Mar 21, 2033").text


def test_nobody_is_told_that_they_may_discard_a_record_while_a_hold_stands(harbor):
    town = harbor
    desk = town.staff(f"/staff/holds?facility={town.facility}")
    desk.submit("Place the hold", status=422)
    desk.submit("Place the hold", reason="Smith v. Town").post_again()
    assert len(desk.page.select("#standing > li")) == 1
    assert "Smith v. Town" in desk.open("/staff/releases/R-2027-0002").section("#warnings")
    morning(town, "2030-03-05")
    town.operator.expect_nothing()

    desk = town.staff("/staff/holds").submit("Lift it", **{"hold1-reason": "Settled"})
    assert "Settled" in desk.section("#lifted")
    town.set_time("2030-03-09 10:00")
    town.work()
    town.operator.expect_email("no longer requires")
    desk = town.staff("/staff/holds")
    desk.submit("Place the hold", status=422, reference="R-1", reason="Appeal")
    desk.submit("Place the hold", reference="r-2027-0002")
    morning(town, "2030-03-11")
    assert "R-2027-0002" not in town.operator.expect_text("R-2027-0001").body


@on_both_databases
def test_a_hold_and_an_audit_outlast_a_merge_and_any_change_of_match(harbor):
    town = harbor
    town.fill_in_form(SMALL, facility_name="Harbor Fuel", reporter_phone="978-555-0170")
    desk = ask(town)
    link = link_in(town.operator.texts()[-1].body)
    desk.open(f"/staff/holds?facility={town.facility}").submit("Place the hold", reason="Suit")
    kept = register(town, "Net Loft")
    desk.open(f"/staff/facilities/{town.facility}/merge?into={kept}").submit("Merge them")
    assert_says(desk.text, "Net Loft", "Suit", "A-2027-0001")
    assert "R-2027-0002" in town.browser().open(link).text
    assert desk.open("/staff/releases?q=a-2027-1").url == AUDIT

    theirs = town.browser().open(link_in(town.stranger("0170").texts()[0].body))
    theirs.follow("Add or correct").submit("Save", facility_name="Somewhere Else")
    desk.open("/staff/releases/R-2027-0002").submit(
        "Save the facility", facility="none"
    ).post_again()
    assert town.rows("SELECT facility_id FROM releases ORDER BY id") == [(kept,), (None,), (kept,)]
    for number in (1, 2, 3):
        desk.open(f"/staff/releases/R-2027-000{number}")
        assert "Suit" in desk.section("#warnings")
    assert len(desk.open("/staff/holds").page.select("#standing > li")) == 2


def test_merged_facilities_are_chased_once_for_all_their_records_and_found_together(harbor):
    town, neighbor = harbor, harbor.stranger("0161")
    kept = register(town, "Net Loft", neighbor)
    third = spill(town, kept)
    desk = ask(town)
    old_link = link_in(town.operator.texts()[-1].body)
    morning(town, "2027-03-04")
    desk = town.staff("/staff/releases/R-2027-0003").submit("Ask the operator to attest")
    desk.open(f"/staff/facilities/{town.facility}/merge?into={kept}").submit("Merge them")

    owed = "SELECT due_on FROM obligations WHERE kind = 'attestation' AND waived_at IS NULL"
    assert town.rows(owed) == [("2027-03-18",)]
    assert "A-2027-0002" in desk.open(AUDIT).text
    town.browser().open(old_link, 404)
    page = town.browser().open(link_in(town.operator.texts()[-1].body))
    page.submit(
        "Sign and send",
        signed_by="Olu",
        **answers(town, "yes", "yes"),
        **{f"answer_{third}": "yes"},
    )
    assert town.rows(f"{owed} AND met_at IS NULL") == []

    for path in ("releases", "exports/releases.csv"):
        listed = desk.client.get(f"/staff/{path}?facility={town.facility}").text
        assert_says(listed, "R-2027-0001", "R-2027-0002", "R-2027-0003")
