"""Conservation enforces chapter 336 with the machinery of cases. All names are invented."""

import io
import re
from datetime import date

import pytest
import sqlalchemy as sa
from pypdf import PdfReader

from service.desk.statistics.sections import orders
from service.enforcement.parties.matching import Named
from service.enforcement.signers.mandates import appoint_commissioner
from service.toolkit.web.access import Role
from service.town.accounts.actions import create_token
from service.town.accounts.models import User
from service.wetlands.permits.actions import FilingParticulars, file_application
from tests.stories.enforcement.test_cases import CASE, take
from tests.support.town import assert_says
from tests.support.ways import find_step
from workflows.releases.statistics import Period
from workflows.wetlands.rules import FilingKind

OF_CHAPTER_290 = re.compile(
    r"290-|Chapter 290|drain|Commissioners|DPW|[Tt]icket|\blien|discharge|abate|remediat|interest"
)
SECTION = {"of": "bylaw", "cited": "§ 336-9A"}
CONDITION = {"of": "permit", "cited": "Permit 27-14, condition 4"}


def member(town):
    desk = town.staff("/staff/cases", Role.CONSERVATION)
    with town.installation.writing() as tx:
        user_id = tx.session.scalar(sa.select(User.id).filter_by(email=desk.email))
        appoint_commissioner(
            tx, user_id, bylaw="Chapter 336", name="Ida Reed", from_on=date(2027, 1, 1), actor="t"
        )
    return desk


def words_of(desk, url):
    pages = PdfReader(io.BytesIO(desk.client.get(url).data)).pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())


def open_by_api(town, violation, **options):
    party = {"name": "Heron Homes", "address": "4 Marsh Ln"}
    given = {"violation": violation, "location": "4 Marsh Ln", "party": party}
    return town.api("POST", "/cases", given, **options)


def enter(town, case, type, on, status=None, headers=None, **fields):
    event = {"type": type, "on": f"2027-{on}", **fields}
    return town.api("POST", f"/cases/C-2027-000{case}/events", event, status, headers)


@pytest.mark.slow
def test_a_case_runs_from_a_filing_to_referral_in_the_wetlands_bylaws_own_words(town):
    town.set_time("2027-05-19 10:00")
    agent = town.add_contact("agent", "conservation", "0120", "email", 1)
    with town.installation.writing() as tx:
        holder = Named(name="Heron Homes", address="4 Marsh Ln")
        filed = FilingParticulars(
            description="A garage",
            location="12 Main St",
            applicant=holder,
            owner=Named(name="Cove Trust"),
        )
        file_application(tx, FilingKind.PERMIT, filed, "t").applicant.email = "heron@example.org"
    desk = member(town).open("/staff/permits/W-2027-0001").follow("Open a case")
    assert not OF_CHAPTER_290.search(desk.text)
    desk.submit("Open the case", on="2027-05-03", through="2027-05-06").post_again()
    assert_says(
        desk.section("#particulars"), "12 Main St", "Heron Homes", "Cove Trust", "W-2027-0001"
    )
    steps = find_step(desk, "").page.select("#every-step a")
    assert steps
    for url in [each["href"] for each in steps]:
        assert not OF_CHAPTER_290.search(desk.open(url).text), url
    assert "C-2027-0001" in desk.open("/staff/permits/W-2027-0001").section("#enforcement")

    desk.open(CASE).follow("Record a site visit")
    desk.submit("Enter it", on="2027-05-03", inspector="Sam Tern", ground="bylaw", findings="Fill")
    take(
        desk, "Issue a notice of violation", "Read it", findings="Gravel lies in the marsh."
    ).submit("Sign and issue")
    take(
        desk,
        "Issue an order",
        "Read it",
        422,
        kind="remediation",
        requirements="Remove the fill",
    )
    assert "must state its deadline" in desk.submit("Read it", 422, kind="restoration").text
    desk.submit("Read it", deadline="2027-05-21").submit("Sign and issue")
    assert "The order has not been served" in desk.open("/staff?kind=wetlands_case").text
    assert "C-2027-0001" not in town.staff("/staff?kind=case").text
    take(desk.open(CASE), "Record service of the order", by="by_hand")

    second = {f"provisions-1-{name}": value for name, value in CONDITION.items()}
    days = ["2027-05-03", "2027-05-04", "2027-05-05"]
    take(desk, "Impose a fine", "Work out", 422, days=days, amount="300.01", **second)
    assert "at most $300.00" in desk.text
    assert "$900.00" in desk.submit("Work out", amount="150").section("#fine")
    desk.submit("Read it")
    assert "Fine imposed, for $900.00" in desk.submit("Sign and issue").post_again().text
    take(desk, "Record service of the fine", by="certified_mail")
    take(desk, "Record a payment", amount="200")
    assert "Owed $700.00" in desk.section("#balance")

    town.advance(to="2027-05-24 12:00")
    assert any("Lapsed" in each.subject for each in agent.emails())
    assert not any("C-2027-0001" in each.subject for each in town.dpw.emails())
    sent = town.rows("SELECT text FROM messages WHERE cause = 'deadline_reminder'")
    assert any("contact Conservation" in body for (body,) in sent)
    assert not any(OF_CHAPTER_290.search(body) for (body,) in sent)
    take(desk.open(CASE), "Refer to Town Counsel")
    take(desk, "Refer to the Chief of Police", **second)
    assert "Criminal referral, for at most $600.00" in desk.section("#tickets")

    urls = [each["href"] for each in desk.page.select("#papers a")] + [f"{CASE}/statement.pdf"]
    papers = [words_of(desk, url) for url in urls]
    for words in (desk.text, desk.open(f"{CASE}/statement").text, *papers):
        assert not OF_CHAPTER_290.search(words), words
    visit, _, order, fine, civil, criminal, statement = papers
    assert_says(visit, "site visit", "§ 336-9B")
    assert_says(order, "restore the property", "Ida Reed, Member of the", "Superior Court")
    assert "undertake the work" not in order
    assert_says(fine, "fined $900.00", "3 × $150.00", "condition 4")
    assert_says(civil, "requests that Town Counsel", "§ 336-9D")
    assert_says(criminal, "Chief of Police", "Maximum 2 $600.00")
    assert_says(statement, "6 × $150.00", "$700.00")

    desk.open(CASE).follow("violating").submit("Open the case")
    assert "Violation of a wetlands order" in desk.text
    assert "C-2027-0002" in desk.open("/staff/permits/W-2027-0001").section("#enforcement")
    with town.installation.reading() as tx:
        section = orders.build(tx, Period(date(2027, 1, 1), date(2027, 12, 31)))
    assert not any(
        cell.records for t in section.tables for r in t.rows for cell in r.cells.values()
    )


def test_a_day_is_fined_once_for_each_provision_and_a_court_can_lower_the_fine(town):
    town.set_time("2027-05-19 10:00")
    for violation in ("wetland_altered", "permit_violated", "discharge"):
        open_by_api(town, violation)
    fine = {"days": ["2027-05-03", "2027-05-04"], "amount": "300"}
    assert (
        enter(town, 1, "fine_imposed", "05-10", provisions=[SECTION], **fine)["balance"]["fines"]
        == "600.00"
    )
    for provisions, cause in (
        ([CONDITION, {"of": "bylaw", "cited": "Section 336-9(a)"}], "C-2027-0001"),
        ([CONDITION, CONDITION], "listed twice"),
        ([], "at least one provision"),
    ):
        assert cause in str(
            enter(town, 2, "fine_imposed", "05-11", 422, provisions=provisions, **fine)
        )
    enter(town, 2, "criminal_referral", "05-11", 422, days=["2027-05-04"])
    case = enter(town, 2, "fine_imposed", "05-11", provisions=[CONDITION], **fine)
    assert case["fines"][0]["offenses"][0]["provision"] == CONDITION
    assert (
        enter(town, 3, "ticket_issued", "05-12", days=["2027-05-03"])["balance"]["fines"]
        == "100.00"
    )

    enter(town, 1, "fine_decided", "05-14", 422, outcome="reduced", amount="601")
    enter(town, 1, "fine_decided", "05-14", outcome="reduced", amount="250")
    assert enter(town, 1, "payment_received", "05-15", amount="100")["balance"]["fines"] == "150.00"
    balance = enter(town, 1, "fine_decided", "05-18", outcome="set_aside")["balance"]
    assert (balance["fines"], balance["credit"]) == ("0.00", "100.00")

    order = {"requirements": "Mend it", "deadline": "2027-06-01"}
    for case, type, fields in (
        (1, "ticket_issued", {}),
        (1, "referred", {"to": "court"}),
        (1, "order_issued", order | {"kind": "elimination"}),
        (3, "order_issued", order | {"kind": "restoration"}),
        (3, "inspected", {"inspector": "Sam Tern", "ground": "bylaw", "findings": "Oil"}),
        (3, "fine_imposed", fine | {"provisions": [SECTION]}),
        (3, "criminal_referral", {"provisions": [SECTION]}),
    ):
        enter(town, case, type, "05-18", 422, **fields)


def test_each_office_reads_the_others_cases_and_changes_only_its_own(town):
    town.set_time("2027-05-19 10:00")
    open_by_api(town, "fill_left_in_place")
    open_by_api(town, "discharge")
    for role, own, other, barred in (
        (Role.CONSERVATION, 1, 2, "discharge"),
        (Role.DPW, 2, 1, "wetland_altered"),
    ):
        with town.installation.writing() as tx:
            token = {"Authorization": f"Bearer {create_token(tx, role, role, 't')}"}
        open_by_api(town, barred, status=403, headers=token)
        enter(town, own, "note", "05-18", headers=token, note="Seen")
        enter(town, other, "note", "05-18", 403, token, note="Seen")
        town.api("POST", f"/cases/C-2027-000{other}/events/1/void", {"reason": "No"}, 403, token)
        desk = town.staff("/staff/cases/new", role).submit(
            "Open", 403, violation=barred, location="Here"
        )
        assert not desk.open(f"/staff/cases/C-2027-000{other}").page.select("#steps")
        for page in ("correct", "enter/note", "events/1/void"):
            desk.open(f"/staff/cases/C-2027-000{other}/{page}", 403)
    assert [each["reference"] for each in town.api("GET", "/cases?bylaw=wetlands")] == [
        "C-2027-0001"
    ]
    assert "C-2027-0001" not in desk.open("/staff/cases?bylaw=stormwater").section("#cases")

    agent = town.staff(f"{CASE}/enter/fine_imposed", Role.CONSERVATION)
    assert "not recorded as a member of the Conservation Commission" in agent.section("#authority")
    admin = town.staff("/staff/signers", Role.ADMIN).follow("Record a member")
    account = admin.page.find("option", string=agent.email)["value"]
    admin.submit("Record the member", user_id=account, name="Ida Reed")
    assert "Nobody" not in admin.section("#bylaw-2")
    assert "You will sign this as Ida Reed" in agent.open(agent.url).text
