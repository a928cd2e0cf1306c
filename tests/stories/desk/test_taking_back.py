"""Each entry can be taken back, with a reason, and nothing says done that was not."""

import pytest

from service.toolkit.web.access import Role
from tests.stories.enforcement.test_evidence_and_subject import flagged
from tests.stories.enforcement.test_exemptions import POOL, REQUEST, commissioner, send
from tests.stories.releases.test_retention import (
    AUDIT,
    answers,
    ask,
    flags,
    harbor,
    register,
    spill,
)
from tests.support.town import assert_says, link_in, on_both_databases

pytestmark = pytest.mark.slow

__all__ = ["harbor"]

NOTICE = "/staff/exemptions/N-2027-0001"


def inspect(town, desk, answer, day="2027-03-02"):
    desk.open(AUDIT).follow("Record an inspection")
    return desk.submit("Record", inspected_on=day, **{f"answer_{town.first}": answer})


def test_a_retired_contact_comes_back_and_is_alerted_again(town):
    desk = town.staff(f"/staff/contacts/{town.fire.contact_id}")
    desk.submit("Retire", reason="Left the department")
    desk.submit("Bring back", reason="Wrong person")
    assert_says(desk.section("#history"), "“Left the department”", "reinstated", "“Wrong person”")
    town.report()
    town.fire.expect_text("diesel")


def test_an_absence_that_is_gone_is_not_said_to_be_cancelled(town):
    desk = town.staff(f"/staff/contacts/{town.fire.contact_id}")
    desk.submit("Save the absence", first_on="2027-03-03", last_on="2027-03-04")
    assert "is cancelled" in desk.submit("Cancel the absence", reason="Trip is off").text
    assert "Nothing was changed" in desk.post_again().text


def test_the_journal_keeps_why_a_token_was_revoked(town):
    town.staff("/staff/accounts", Role.ADMIN).submit("Revoke the token", reason="It leaked")
    assert town.rows("SELECT 1 FROM journal_payloads WHERE content LIKE '%It leaked%'")


def test_a_denial_is_taken_back_and_the_sender_hears_each_turn(town):
    send(town, "discharge", REQUEST)
    desk = commissioner(town).open(NOTICE)
    for _ in range(2):
        town.catch_up()
        desk.submit("Deny it", **{"deny-reason": "No need shown"})
        town.reporter.expect_email("denied")
        desk.submit("Take it back", 422)
        desk.submit("Take it back", **{"reinstate-reason": "Wrong request"})
        town.reporter.expect_email("awaits a decision")
    desk.submit("Grant and sign").submit("Withdraw it", **{"withdraw-reason": "Oil"})
    town.staff(NOTICE).submit("Take it back", 422, **{"reinstate-reason": "I cannot sign"})


def test_a_second_withdrawal_does_not_claim_to_have_kept_its_reason(town):
    send(town, "pool", POOL)
    ann, bob = town.staff(NOTICE), town.staff(NOTICE)
    ann.submit("Withdraw it", **{"withdraw-reason": "Twice on file"})
    bob.submit("Withdraw it", 422, **{"withdraw-reason": "Chlorine was found"})
    assert "already withdrawn" in bob.text


def test_a_call_logged_on_the_wrong_dye_test_is_taken_back(town):
    said = {"location": "1 Elm St", "description": "Green", "first_on": "2027-03-03", "name": "Al"}
    send(town, "dye", said)
    desk = town.staff(NOTICE).submit("Log the call", **{"call-spoken_to": "Dana"})
    desk.submit("Take the call back", **{"uncall-reason": "Another test"})
    assert_says(desk.text, "Verbal notice still needed", "“Another test”")


def test_a_waiver_and_a_paper_attestation_taken_back_leave_the_answer_owed(harbor):
    town, desk = harbor, ask(harbor)
    owed = "SELECT met_at, waived_at FROM obligations WHERE kind = 'attestation'"
    desk.submit("Waive it", **{"waiver-reason": "Closed"})
    desk.submit("Take back the waiver", reason="It is open")
    assert town.rows(owed) == [(None, None)]

    desk.submit("Record the paper", signed_by="Olu", **answers(town, "yes", "yes"))
    desk.submit("Record the paper", signed_by="Ngozi", **answers(town, "yes", "yes"))
    assert "signed by Ngozi" in desk.section("#records")
    desk.submit("Take back the attestation", reason="Another firm's paper")
    assert town.rows(owed) == [(None, None)]
    assert "taken back already" in desk.post_again().text


def test_an_operator_with_a_stale_page_signs_no_answer_that_a_colleague_changed(harbor):
    town = harbor
    ask(town)
    link = link_in(town.operator.expect_email("R-2027-0001").text)
    olu = town.browser().open(link).submit("Sign", signed_by="Olu", **answers(town, "yes", "no"))
    town.browser().open(link).submit("Change", signed_by="Ngozi", **answers(town, "yes", "yes"))
    olu.submit("Change", 422, signed_by="Olu")
    assert flags(town) == []


@on_both_databases
def test_taking_back_a_sighting_or_a_clearing_flags_the_missing_record_again(harbor):
    town, desk = harbor, ask(harbor)
    inspect(town, desk, "no")
    (missing,) = flags(town)
    desk.submit("Clear the flag", **{"finding1-reason": "It was e-mailed"})
    assert flags(town) == []
    desk.submit("Take back the clearing", reason="That was another record")
    assert flags(town) == [missing]

    town.set_time("2027-03-03 10:00")
    inspect(town, desk, "yes", "2027-03-03")
    assert flags(town) == []
    desk.submit("Take back the finding", reason="Wrong row", id=3)
    assert flags(town) == [missing]

    desk.follow("Open a case for R-2027-0001").submit("Open the case")
    desk.open(AUDIT).submit("Take back the finding", reason="Nobody visited")
    assert "Inspector:" not in desk.section("#records")
    assert "Withdrawal of the inspector’s finding" in flagged(town)[0]


@on_both_databases
def test_undoing_a_facilitys_merge_gives_back_its_releases_and_people_and_ends_no_hold(town):
    olu = town.stranger("0160")
    gone, kept = register(town, person=olu), register(town, "Cape Marine", olu)
    spill(town, gone)
    spill(town, kept)
    desk = town.staff(f"/staff/facilities/{gone}/merge?into={kept}").submit("Merge them")
    desk.open(f"/staff/holds?facility={kept}").submit("Place", reason="Doe v. Cape")
    desk.open(f"/staff/facilities/{kept}").submit("Undo the merge")
    assert "Give the reason" in desk.text
    desk.submit("Undo the merge", reason="They are two firms")
    assert_says(desk.text, "Harbor Fuel is a facility of its own", "R-2027-0001", "two firms")
    assert town.rows("SELECT facility_id FROM releases ORDER BY id") == [(gone,), (kept,)]
    assert sorted(town.rows("SELECT facility_id FROM facility_people")) == [(gone,), (kept,)]
    assert "undone already" in desk.post_again().text
    assert "Doe v. Cape" in desk.open("/staff/releases/R-2027-0001").section("#warnings")


@on_both_databases
def test_undoing_a_partys_merge_gives_each_its_own_cases_and_fines_again(town):
    parties = [{"name": "Acme Paving"}, {"name": "Acme Inc", "phone": "978-555-0188"}]
    for number, (party, day) in enumerate(zip(parties, ("01", "02"), strict=True), 1):
        opened = {"violation": "discharge", "location": "1 Elm St", "party": party}
        town.api("POST", "/cases", opened)
        for kind in ("violation_observed", "ticket_issued"):
            event = {"type": kind, "on": f"2027-03-{day}"}
            town.api("POST", f"/cases/C-2027-000{number}/events", event)

    def files():
        cases = (town.api("GET", f"/cases/C-2027-000{number}") for number in (1, 2))
        return [(each["party"], each["balance"]) for each in cases]

    apart = files()
    desk = town.staff("/staff/parties/1/merge/2").submit("Merge them")
    assert files()[1][1] != apart[1][1]
    desk.submit("Undo the merge", reason="Two brothers, two firms")
    assert files() == apart
    assert "Two brothers" in desk.open("/staff/cases/C-2027-0002").follow("The whole file").text
