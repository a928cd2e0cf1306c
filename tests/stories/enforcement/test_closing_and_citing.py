"""What closing a case leaves due, and one condition cited in two ways. All names are invented."""

from decimal import Decimal

import pytest

from tests.stories.enforcement.test_cases import CASE, take
from tests.stories.enforcement.test_wetland_cases import enter, member, open_by_api
from tests.stories.wetlands.test_permits import enter_filing
from tests.support.town import assert_says, on_both_databases
from tests.workflows.enforcement.stories import case_of, day, event, seen, standing
from workflows.common.event_log import LoggedEvent
from workflows.enforcement.provisions import Provision
from workflows.enforcement.rules import Violation


@on_both_databases
def test_closing_a_case_leaves_the_towns_reports_of_an_overflow_due(town):
    town.set_time("2027-05-04 10:00")
    open_by_api(town, "discharge")
    enter(town, 1, "violation_observed", "05-04")
    enter(town, 1, "sewer_overflow", "05-04", at="09:00:00")
    owed = enter(town, 1, "case_closed", "05-04", note="Repaired")["obligations"]
    assert {each["kind"]: each["state"] for each in owed} == {
        "ticket_delivery": "waived",
        "overflow_oral_notice": "open",
        "overflow_written_notice": "open",
    }
    town.catch_up()
    town.advance(to="2027-05-05 09:05")
    assert any("Overdue: Oral report" in each.body for each in town.dpw.texts())
    desk = town.staff()
    assert "Oral report of a sewer overflow" in desk.section("#overdue")
    take(desk.open(CASE), "Record a report of the overflow", at="09:05")
    assert "Oral report" not in desk.open("/staff").text


@pytest.mark.parametrize(
    ("of", "one", "other", "may_be"),
    [
        ("permit", "Permit 27-14, condition 4", "condition 4", True),
        ("permit", "Permit 27-14, condition 4", "Condition no. 4 of permit #27-14", True),
        ("permit", "Permit 27-14, condition 4", "special condition 4 (erosion controls)", True),
        ("permit", "Order of Conditions 062-0999, condition 4(a)", "§ 4 (a)", True),
        ("permit", "27-14 #4", "4", True),
        ("permit", "Permit 27-14, condition 4", "Permit 27-15, condition 4", False),
        ("permit", "Permit 27-14, condition 4", "Permit 27-14, condition 4(a)", False),
        ("permit", "Permit 27-14, condition 4", "condition 14", False),
        ("permit", "Permit 4", "condition 4", False),
        ("order", "Order of May 3, paragraph 2", "paragraph 2", True),
        ("order", "Order of May 3, paragraph 2", "Order of June 3, paragraph 2", False),
        ("regulations", "Part 1, section 2", "section 2", False),
    ],
)
def test_a_condition_is_known_by_its_number_and_its_paper(of, one, other, may_be):
    one, other = Provision(of=of, cited=one), Provision(of=of, cited=other)
    assert one.may_be(other) == other.may_be(one) == may_be


def test_one_condition_is_fined_once_however_cited_and_two_permits_have_one_each(town):
    def fine(case, cited, status=200):
        desk.open(f"/staff/cases/C-2027-000{case}/enter/fine_imposed")
        row = {"provisions-0-of": "permit", "provisions-0-cited": cited}
        desk.submit("Read it", status, days=["2027-05-03"], amount="100", **row)
        return (desk.submit("Sign and issue") if status == 200 else desk).text

    town.set_time("2027-05-19 10:00")
    desk = member(town)
    for _ in range(2):
        enter_filing(desk).follow("Open a case").submit("Open the case", on="2027-05-03")
    assert "Say which permit" in fine(1, "condition 4", 422)
    bare = {"days": ["2027-05-03"], "amount": "100"}
    enter(town, 1, "fine_imposed", "05-10", provisions=[{"of": "permit", "cited": "4"}], **bare)

    assert_says(fine(1, "Permit 27-14, condition 4", 422), "may be “4”", "C-2027-0001")
    assert "for $100.00" in fine(2, "Permit 27-15, condition 4")
    assert "may be" in fine(2, "Permit W-2027-0002, condition 4", 422)
    assert "may be" not in desk.open("/staff/cases/C-2027-0002").text


def test_a_condition_that_is_on_file_twice_is_flagged_and_no_signed_sum_moves():
    def fine(on, cited):
        provisions = [{"of": "permit", "cited": cited}]
        imposed = event("fine_imposed", on, days=[day("05-03")], provisions=provisions, amount="90")
        return LoggedEvent(2, imposed, "Ida Reed", Decimal(90))

    violation = Violation.PERMIT_VIOLATED
    earlier = case_of([fine("05-10", "condition 4")], "C-0", violation)
    later = [seen("05-03"), fine("05-11", "Permit 27-14, condition 4")]
    found = standing(later, others=[earlier], violation=violation)
    assert found.account.balance.fines == 90
    assert [flag.code for flag in found.flags] == ["fine_not_served", "may_be_charged_twice"]
