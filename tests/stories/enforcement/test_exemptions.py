"""§ 290-7 and § 290-6C, as residents and staff meet them. It is Tuesday 2 March 2027."""

import io
import re
from datetime import date
from importlib.resources import files

import pytest
import sqlalchemy as sa
from pypdf import PdfReader

from service.core.errors import Refusal
from service.enforcement.exemptions import board_rows
from service.enforcement.exemptions.findings import check_finding
from service.enforcement.exemptions.grounds import Incident
from service.enforcement.signers.models import Mandate, MandateBasis
from service.places.addresses.importing import import_addresses
from service.toolkit.web.access import Role
from service.town.accounts.models import User
from tests.support.town import assert_says, on_both_databases

pytestmark = pytest.mark.slow

POOL = {
    "location": "12 Main Street",
    "first_on": "2027-03-02",
    "chlorine_ppm": "0.5",
    "standing_since": "2027-02-23",
    "avoids_nuisance": "yes",
    "name": "Pat <b>Doe</b>",
}
REQUEST = {
    "location": "12 Main St",
    "description": "Pump out a flooded cellar",
    "need": "The boiler is under water",
    "first_on": "2027-03-02",
    "last_on": "2027-03-09",
    "name": "Pat Doe",
    "email": "pat@example.org",
}
RELEASE = "/staff/releases/R-2027-0001"


def send(town, kind, typed, status=200, address="203.0.113.1"):
    return town.browser(address).open(f"/exemptions/{kind}").submit("Send", status, **typed)


def enter(staff, kind, status=200, **typed):
    return staff.open(f"/staff/exemptions/new/{kind}").submit("Put it on file", status, **typed)


def commissioner(town):
    staff = town.staff("/staff/exemptions")
    with town.installation.writing() as tx:
        mandate = Mandate(
            user=tx.session.scalar(sa.select(User).filter_by(email=staff.email)),
            bylaw=tx.town.enforcement.bylaw,
            basis=MandateBasis.OFFICE,
            name="Robin Invented",
            title="DPW Commissioner",
            from_on=date(2027, 1, 1),
            powers=[],
            signed_by="",
            recorded_at=tx.now,
            recorded_by="a test",
        )
        tx.session.add(mandate)
    return staff


def objection(town, letter, rests_on, on=date(2027, 3, 20)):
    with town.installation.reading() as tx, pytest.raises(Refusal) as refused:
        check_finding(tx, letter, rests_on, Incident(0, "12 Main St", [on]))
    assert refused.value.field == "rests_on"
    return str(refused.value)


def words_in(browser):
    pages = PdfReader(io.BytesIO(browser.response.data)).pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())


def test_a_pool_notice_is_filed_once_and_supports_a_finding_that_holds_nothing_back(town):
    page = town.browser().open("/report").follow("Draining a pool")
    assert len(page.page.select("#letters > li")) == 16
    assert_says(page.text, "A spill must still be reported", "not a significant contributor")

    pat = send(town, "pool", POOL | {"email": town.reporter.email}).post_again()
    assert_says(pat.text, "N-2027-0001", "It is on file", "Pat <b>Doe</b>")
    receipt = town.reporter.expect_email("N-2027-0001", "/exemptions/r/")
    assert "Doe" not in receipt.text
    assert "Main" not in receipt.text
    town.dpw.expect_email("N-2027-0001", "12 Main Street", "§ 290-7K")

    before = town.report("Pool chlorine is running into the catch basin")
    town.fire.expect_text("12 Main St")
    staff = town.staff(RELEASE)
    assert "N-2027-0001 may apply" in staff.text
    staff.follow("Exemptions")
    assert_says(staff.section("#exemptions"), "N-2027-0001", "The same address", "Within its days")
    met = {f"condition_{number}": "yes" for number in range(1, 5)}
    staff.follow("Make a finding on N-2027-0001").submit("Record the finding", 422, **met)
    staff.submit("Record the finding", significant_contributor="no").post_again()
    assert staff.text.count("Found exempt under § 290-7K") == 1
    staff.follow("Exemptions")
    assert_says(staff.section("#exemption-finding"), "Exempt § 290-7K", "rests on N-2027-0001")
    assert town.release()["hazard_class"] == before["hazard_class"]
    assert len(town.release()["obligations"]) == len(before["obligations"])
    assert not town.staff(RELEASE, Role.VIEWER).follow("Exemptions").page.select("#exemptions form")

    pat.submit("Withdraw this notice")
    assert "Look at the finding again. N-2027-0001 was withdrawn" in staff.open(RELEASE).text
    staff.submit("Withdraw the finding", **{"exemption-reason": "Wrong pool"})
    staff.open("/staff/exemptions/releases/R-2027-0001/finding?letter=K")
    staff.submit("Record", 422, significant_contributor="no", **met)
    assert "needs something on file" in staff.text
    staff.submit("Record", 422, rests_on="N-2027-0001").submit(
        "Record", significant_contributor="yes"
    )
    assert "Not exempt" in staff.follow("Exemptions").section("#exemption-finding")


def test_a_pool_that_fails_is_told_why_and_from_when_and_bad_input_files_nothing(town):
    for wrong, cause in [
        ({"chlorine_ppm": "NaN"}, "Enter the reading as a number"),
        ({"first_on": "2027-03-01"}, "That day has passed"),
        ({"first_on": "2072-03-01"}, "more than a year away"),
        ({"last_on": "2027-03-01"}, "cannot come before the first"),
        ({"last_on": "soon"}, "Enter a date"),
        ({"standing_since": "2027-03-03"}, "has not come yet"),
    ]:
        refused = send(town, "pool", POOL | wrong, 422)
        assert cause in refused.text
        assert refused.page.select_one("#location")["value"] == "12 Main Street"

    failing = {"chlorine_ppm": "1", "standing_since": "2027-02-24", "phone": town.reporter.phone}
    failing["wants_texts"] = "yes"
    pat = send(town, "pool", POOL | failing)
    assert_says(pat.section("#outcome"), "not exempt", "under 1 ppm", "7 days", "Wed Mar 3, 2027")
    town.reporter.expect_text("N-2027-0001", "Do not drain yet")
    town.dpw.expect_email("conditions not met")
    town.report()
    panel = town.staff(RELEASE).follow("Exemptions").section("#exemptions")
    assert "Conditions not met" in panel
    assert "Make a finding on N-" not in panel
    assert "did not meet its conditions" in objection(town, "K", "see n-2027-0001")
    assert "Nothing on file" in objection(town, "K", "N-2027-0099")


def test_only_a_signer_grants_approval_and_only_in_advance(town):
    assert "so that we can answer" in send(town, "discharge", REQUEST | {"email": ""}, 422).text
    pat = send(town, "discharge", REQUEST)
    send(town, "obstruction", REQUEST)
    town.catch_up()
    with town.installation.reading() as tx:
        assert [each.reference for each in board_rows.flags(tx)] == ["N-2027-0001", "N-2027-0002"]
    assert "has not been approved" in objection(town, "O", "N-2027-0001")
    town.browser().open(f"{pat.url}/approval.pdf", 404)

    clerk = town.staff("/staff/exemptions/N-2027-0002")
    assert "You cannot grant this" in clerk.text
    clerk.submit("Deny it", **{"deny-reason": "It would flood the road"}).post_again()
    town.reporter.expect_email("N-2027-0002", "It was denied")
    days = {"grant-first_on": "2027-03-03", "grant-last_on": "2027-03-05"}
    clerk.posted = "/staff/exemptions/N-2027-0001/grant", clerk.posted[1] | days
    assert "Awaiting a decision" in clerk.post_again(422).section("h1")

    signer = commissioner(town).open("/staff/exemptions/N-2027-0001")
    signer.submit("Grant and sign", 422, **{"grant-first_on": "2027-03-01"})
    assert "only be given in advance" in signer.text
    signer.submit("Grant and sign", **days, **{"grant-conditions": "Use a filter bag"}).post_again()
    email = town.reporter.expect_email("approved for Wed Mar 3, 2027 to Fri Mar 5, 2027")
    link = re.search(r"/exemptions/r/\w+", email.text).group()
    letter = words_in(town.browser().open(link).follow("The approval letter"))
    assert_says(letter, "§ 290-7O", "Use a filter bag", "Robin Invented", "Mar 5, 2027")
    assert town.client.post(f"{link}/withdraw").status_code == 422
    with town.installation.reading() as tx:
        assert board_rows.flags(tx) == []
        check_finding(tx, "O", "N-2027-0001", Incident(0, "12 Main St", [date(2027, 3, 3)]))
    assert "Nothing covers" in objection(town, "O", "N-2027-0001", date(2027, 3, 2))
    assert "filed under § 290-7O" in objection(town, None, "N-2027-0001")
    assert "was denied" in objection(town, None, "N-2027-0002")

    signer.submit("Withdraw it", **{"withdraw-reason": "Oil was found"})
    town.reporter.expect_email("withdrawn")
    assert "WITHDRAWN" in words_in(signer.follow("The approval letter"))


@on_both_databases
def test_permits_dye_tests_and_emergencies_show_only_at_their_place_and_time(town):
    staff = town.staff("/staff/exemptions")
    permit = {"name": "Invented Fish Co", "instrument": "npdes", "number": "MA000"}
    permit |= {"location": "1 Elm St", "first_on": "2025-01-01"}
    assert "as a PDF" in enter(staff, "permit", 422, **permit, scan=(io.BytesIO(b"x"), "x")).text
    enter(staff, "permit", **permit, scan=(io.BytesIO(b"%PDF-1.4"), "permit.pdf"))
    assert staff.follow("N-2027-0001.pdf").response.data == b"%PDF-1.4"
    addresses = b"12 Main St,42.65,-70.62\n90 Main St,42.66,-70.62\n1 Elm St,42.6505,-70.62"
    import_addresses(
        town.installation, b"address,lat,lon\n9 Tern St,42.67,-70.62\n" + addresses, "a test"
    )

    dye = {"description": "Green dye", "name": "Sam", "first_on": "2027-03-03"}
    assert "also phone DPW" in send(town, "dye", dye | {"location": "90 main street"}).text
    staff.open("/staff/exemptions/N-2027-0002").submit("Log the call", **{"call-spoken_to": "Lee"})
    assert "On file" in staff.section("h1")
    enter(staff, "dye", **dye, location="9 Tern St", via="phone")
    enter(staff, "dye", **dye | {"first_on": "2027-02-27"}, location="12 Main St", via="phone")
    assert "Conditions not met" in staff.section("h1")
    enter(staff, "emergency", name="Select Board", description="Flood", first_on="2027-02-20")

    town.report()
    rows = [
        row.get_text()
        for row in staff.open(RELEASE).follow("Exemptions").page.select("#exemption-matches li")
    ]
    assert len(rows) == 3
    assert_says(rows[0], "N-2027-0001", "Close by")
    assert_says(rows[1], "N-2027-0005", "The whole town")
    assert_says(rows[2], "N-2027-0002", "weak hint", "Just outside its days")
    staff.open("/staff/exemptions/N-2027-0005").submit("Set the", **{"end-last_on": "2027-02-21"})
    assert "N-2027-0005" not in staff.open(RELEASE).follow("Exemptions").section("#exemptions")
    assert len(staff.open("/staff/exemptions?kind=dye").page.select("#filings li")) == 3


def test_a_case_offers_a_finding_on_the_filing_that_matches_it(town):
    send(town, "pool", POOL)
    opening = {"violation": "discharge", "location": "12 Main St", "party": {"name": "Pat Doe"}}
    case = town.api("POST", "/cases", opening)
    staff = town.staff(f"/staff/cases/{case['reference']}")
    assert_says(staff.section("#exemptions"), "The same address", "Make a finding under P")
    staff.follow("Make a finding on N-2027-0001")
    assert staff.page.select_one("[name=rests_on]")["value"] == "N-2027-0001"
    exempt = {"conditions_met": "yes", "significant_contributor": "no"}
    assert "needs something on file" in staff.submit("Enter it", 422, rests_on="", **exempt).text
    assert "Nothing on file" in staff.submit("Enter it", 422, rests_on="N-2027-0009").text

    # A notice excuses nothing that was seen before its day, however late the finding is made.
    town.set_time("2027-04-01 10:00")
    events = f"/cases/{case['reference']}/events"
    town.api("POST", events, {"type": "violation_observed", "on": "2027-02-01"})
    finding = {"type": "exemption_found", "on": "2027-04-01", "letter": "K"}
    finding |= {"conditions_met": True, "significant_contributor": False, "rests_on": "N-2027-0001"}
    assert "rests_on" in town.api("POST", events, finding, 422)["errors"]["json"]
    town.api("POST", f"{events}/1/void", {"reason": "Another address"})
    town.api("POST", events, finding)


def test_the_public_form_cannot_be_used_to_pester_a_stranger(town):
    send(town, "pool", POOL | {"first_on": "2027-03-01"}, 422)
    for _ in range(10):
        last = send(town, "pool", POOL | {"email": town.reporter.email})
    assert len(town.reporter.emails()) == 3
    assert "N-2027-0010" in last.post_again().text
    assert "too many tries" in send(town, "pool", POOL, 422).text
    assert "N-2027-0011" in send(town, "pool", POOL, address="203.0.113.2").text
    last.submit("Stop messages")
    town.staff("/staff/exemptions/N-2027-0010").submit("Withdraw it", **{"withdraw-reason": "Junk"})
    town.reporter.expect_nothing()


def test_a_town_without_the_table_has_no_such_pages(make_town, tmp_path):
    profile = (files("workflows") / "towns/rockport.toml").read_text(encoding="utf-8")
    tables = re.split(r"(?m)^(?=\[)", profile)
    path = tmp_path / "town.toml"
    path.write_text("".join(t for t in tables if not t.startswith("[exemptions")), encoding="utf-8")
    town = make_town(SPILLWIRE_TOWN=str(path))
    assert "Draining a pool" not in town.browser().open("/report").text
    town.browser().open("/exemptions", 404).open("/exemptions/pool", 404)
    town.report()
    staff = town.staff(RELEASE)
    assert not staff.page.select("#exemptions")
    staff.open("/staff/exemptions", 404)
