"""Evidence supports a finding only for its own place and days. It is Tuesday 2 March 2027."""

import pytest

from tests.stories.enforcement.test_exemptions import (
    POOL,
    RELEASE,
    REQUEST,
    commissioner,
    enter,
    send,
)
from tests.stories.releases.test_retention import AUDIT, ask, harbor, morning, register, spill
from tests.support.town import assert_says, on_both_databases

pytestmark = pytest.mark.slow

__all__ = ["harbor"]

NOTICE, CASE = "/staff/exemptions/N-2027-0001", "/cases/C-2027-0001"
COMPLAINT = "/staff/complaints/Q-2027-0001"
MET = {f"condition_{number}": "yes" for number in range(1, 5)} | {"significant_contributor": "no"}
POOL_WATER = "Pool water is running into the catch basin"


def flagged(town):
    rows = town.rows("SELECT words FROM issued_papers WHERE words <> '' AND settled_at IS NULL")
    return [words for (words,) in rows]


def find_exempt(town, status=200, rests_on="N-2027-0001"):
    staff = town.staff("/staff/exemptions/releases/R-2027-0001/finding?letter=K")
    return staff.submit("Record the finding", status, rests_on=rests_on, **MET)


def case_at(town, location, *days):
    opened = {"violation": "discharge", "location": location, "party": {"name": "Acme"}}
    town.api("POST", "/cases", opened)
    for day in days:
        observe(town, day)


def observe(town, day):
    town.api("POST", f"{CASE}/events", {"type": "violation_observed", "on": day})


def excuse(town, status=201, rests_on="N-2027-0001"):
    finding = {"type": "exemption_found", "on": "2027-03-05", "letter": "K", "rests_on": rests_on}
    finding |= {"conditions_met": True, "significant_contributor": False}
    return town.api("POST", f"{CASE}/events", finding, status)


def complain(town, location):
    said = {"description": "They rake leaves into the catch basin", "location": location}
    return town.staff("/staff/complaints/new").submit("Log", **said)


@pytest.mark.parametrize(
    ("location", "day", "objection"),
    [
        ("14 Main St", "02", "is for 12 Main Street, and this is at 14 Main St"),
        ("Main St", "02", "supports nothing elsewhere"),
        ("12 Main St", "03", "covers only Tue Mar 2, 2027. Nothing covers"),
    ],
)
def test_a_pool_notice_excuses_no_other_place_or_day(town, location, day, objection):
    send(town, "pool", POOL)
    town.set_time(f"2027-03-{day} 11:00")
    town.report(POOL_WATER, location=location)
    assert "Make a finding on N-2027-0001" not in town.staff(RELEASE).follow("Exemptions").text
    assert objection in find_exempt(town, 422).text


@on_both_databases
def test_a_finding_is_flagged_while_its_release_is_elsewhere_or_its_notice_withdrawn(town):
    send(town, "pool", POOL)
    town.report(POOL_WATER)
    desk = find_exempt(town)
    assert flagged(town) == []

    desk.open(f"{RELEASE}/correct").submit("Save", location="9 Elm St", reason="Misheard")
    (words,) = flagged(town)
    assert_says(words, "§ 290-7K", "is for 12 Main Street, and this is at 9 Elm St")
    assert words in desk.open("/staff").text
    assert words in desk.open(RELEASE).section("#outdated")
    desk.open(f"{RELEASE}/correct").submit("Save", location="12 Main St", reason="It was right")
    assert flagged(town) == []

    desk.open(NOTICE).submit("Withdraw it", **{"withdraw-reason": "Wrong pool"})
    assert "N-2027-0001 was withdrawn" in flagged(town)[0]
    desk.submit("Take it back", **{"reinstate-reason": "It was the right one"})
    assert flagged(town) == []
    desk.submit("Withdraw it", **{"withdraw-reason": "Wrong after all"})
    desk.open(RELEASE).submit("Withdraw the finding", **{"exemption-reason": "No notice"})
    assert flagged(town) == []
    assert "withdrawn already" in desk.post_again().text


def test_a_case_is_excused_only_while_every_observed_day_is_covered(town):
    send(town, "pool", POOL)
    send(town, "pool", POOL | {"first_on": "2027-03-03"})
    town.set_time("2027-03-05 10:00")
    case_at(town, "12 Main St", "2027-03-02", "2027-03-03")
    assert "Nothing covers" in excuse(town, 422)["message"]
    excuse(town, rests_on="N-2027-0001 and N-2027-0002")
    assert flagged(town) == []
    observe(town, "2027-03-04")
    assert_says(flagged(town)[0], "(event 3)", "Nothing covers", "Mar 4")


def test_cutting_a_permit_short_flags_the_finding_that_rests_on_it(town):
    held = {"name": "Acme", "instrument": "npdes", "number": "MA1", "location": "12 Main St"}
    desk = enter(town.staff(), "permit", first_on="2027-01-01", **held)
    town.set_time("2027-03-05 10:00")
    case_at(town, "12 Main St", "2027-03-02")
    finding = {"type": "exemption_found", "on": "2027-03-05", "letter": "N"}
    finding |= {"conditions_met": True, "significant_contributor": False}
    town.api("POST", f"{CASE}/events", finding | {"rests_on": "N-2027-0001"})
    desk = town.staff(NOTICE).submit("Set the last day", **{"end-last_on": "2027-03-04"})
    assert flagged(town) == []
    desk.submit("Set the last day", **{"end-last_on": "2027-02-28"})
    assert "Nothing covers" in flagged(town)[0]


def test_a_notice_shows_on_a_complaint_from_there_and_explains_no_other(town):
    send(town, "pool", POOL)
    desk = complain(town, "12 Main St")
    assert_says(desk.section("#exemptions"), "N-2027-0001", "The same address")
    desk.submit("Dismiss the complaint", reason="A pool, under N-2027-0001")

    other = complain(town, "9 Elm St")
    assert "N-2027-0001" not in other.section("#exemptions")
    other.submit("Dismiss the complaint", 422, reason="A pool, under N-2027-0001")
    assert "supports nothing elsewhere" in other.text

    desk.open(NOTICE).submit("Withdraw it", **{"withdraw-reason": "Chlorine was found"})
    assert_says(desk.open(COMPLAINT).section("#outdated"), "The dismissal", "was withdrawn")
    desk.submit("Put it back", reason="No notice stands")
    assert flagged(town) == []


def test_adding_a_complaint_to_a_case_about_another_street_is_queried(town):
    case_at(town, "12 Main St")
    desk = complain(town, "9 Elm St").submit("Add to the case", case="C-2027-0001")
    assert "Check that it is the right case" in desk.text


@pytest.mark.parametrize(("email", "flags"), [("pat@example.org", 0), ("", 1)])
def test_a_withdrawn_approval_is_flagged_unless_its_holder_is_written_to(town, email, flags):
    signer = enter(commissioner(town), "discharge", via="in_person", **REQUEST | {"email": email})
    signer.submit("Grant and sign").submit("Withdraw it", **{"withdraw-reason": "Oil was found"})
    assert ["Tell Pat Doe" in words for words in flagged(town)] == [True] * flags


def test_a_missing_record_that_proves_another_facilitys_flags_the_audit_and_its_case(harbor):
    town, desk = harbor, ask(harbor)
    desk.follow("Record an inspection").submit("Record", **{f"answer_{town.first}": "no"})
    desk.follow("Open a case for R-2027-0001").submit("Open the case")
    assert flagged(town) == []
    other = register(town, "Cape Marine")
    token = desk.page.select_one("[name=csrf_token]")["value"]
    desk.posted = f"{RELEASE}/match", {"csrf_token": token, "facility_id": other}
    desk.post_again()
    town.work()
    assert_says(desk.open(AUDIT).section("#outdated"), "What was found of R-2027-0001", "Cape")
    assert_says(desk.open(f"/staff{CASE}").section("#outdated"), "ground, R-2027-0001", "Cape")
    desk.open(f"/staff/facilities/{other}/merge?into={town.facility}").submit("Merge them")
    assert flagged(town) == []


def test_a_case_is_flagged_when_its_release_proves_to_be_none(town):
    town.report()
    desk = town.staff("/staff/releases/R-2027-0001/case").submit("Open the case")
    token = desk.page.select_one("[name=csrf_token]")["value"]
    desk.posted = "/staff/alerts/R-2027-0001/call-off/no_release", {"csrf_token": token}
    desk.posted[1].update(reason="It was water", note="It was water", sure="yes")
    desk.post_again()
    town.work()
    assert "nothing was released" in desk.open(f"/staff{CASE}").section("#outdated")


def test_a_request_is_not_flagged_by_time_running_out_but_leave_to_discard_is_by_more_time(town):
    spill(town, register(town, person=town.stranger("0160")))
    ask(town)
    morning(town, "2027-03-03")
    morning(town, "2030-03-05")
    assert "A message to the operator was queued" in town.staff(RELEASE).text
    assert flagged(town) == []
    amended = {"signed_by": "Pat Doe", "actions_taken": "More soil was dug out"}
    town.api("POST", "/releases/R-2027-0001/confirmation", amended)
    (words,) = flagged(town)
    assert_says(words, "may be discarded", "2033", "Tell the operator")


def test_a_notice_is_checked_however_its_reference_is_typed(town):
    send(town, "pool", POOL)
    town.report(POOL_WATER, location="14 Main St")
    for typed in ("n 2027 0001", "N-2027-1", "N20270001", "see N\u20132027\u20130001."):
        assert "N-2027-0001 is for 12 Main Street" in find_exempt(town, 422, typed).text
    find_exempt(town, rests_on="On paper, filed in 2027, 1 March")
