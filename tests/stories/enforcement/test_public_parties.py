"""What the public typed is matched to nothing until staff choose it."""

from service.toolkit.web.access import Role
from tests.stories.wetlands.test_applying import TYPED, apply
from tests.support.town import MUD, on_both_databases

PAT = {"name": "PAT DOE", "address": "7 Marsh Ln"}


def party_of_new_case(town, party):
    case = {"violation": "discharge", "location": "12 Main St", "party": party}
    return town.api("POST", "/cases", case)["party"]


@on_both_databases
def test_a_case_does_not_match_a_party_that_the_public_typed_nor_the_reverse(town):
    apply(town, address="7 Marsh Lane, care of a stranger")
    party = party_of_new_case(town, PAT)
    assert (party["id"], party["address"]) == (2, "7 Marsh Ln")
    apply(town, **PAT)
    assert town.rows("select applicant_id from permits order by id") == [(1,), (3,)]
    # Even once chosen, a namesake takes over nobody's ladder of fines.
    assert party_of_new_case(town, {"id": 1})["id"] == 1
    assert party_of_new_case(town, PAT)["id"] == 2


def test_choosing_the_party_for_a_case_makes_it_known_but_correcting_the_filing_does_not(town):
    apply(town)
    agent = town.staff("/staff/permits/W-2027-0001", Role.CONSERVATION)
    assert "as typed on the public form" in agent.text
    agent.follow("Correct").submit("Save", description="A larger deck")
    assert "no case or filing is matched" in agent.open("/staff/parties/1").text
    party_of_new_case(town, {"id": 1})
    assert party_of_new_case(town, PAT)["address"] == TYPED["address"]


def test_a_merge_by_staff_makes_the_typed_spelling_known(town):
    party_of_new_case(town, {"name": "Pat Doe", "address": "9 Dune Rd"})
    apply(town)
    town.staff("/staff/parties/1").follow("Compare and merge").submit("Merge them")
    assert party_of_new_case(town, PAT)["id"] == 1


def test_a_report_in_a_partys_name_does_not_give_that_party_an_address_to_write_to(town):
    party_of_new_case(town, {"name": "Pat Doe"})
    typed = {"reporter_email": "stranger@example.org", "reporter_phone": "978-555-0177"}
    town.fill_in_form(MUD, reporter_name="Pat Doe", reporter_responsible="yes", **typed)
    staff = town.staff("/staff/releases/R-2027-0001").follow("Open a case")
    staff.submit("Open the case", location="12 Main St")
    assert town.rows("select phone, email from parties") == [("", "")]
