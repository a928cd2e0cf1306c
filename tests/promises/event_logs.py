"""The snapshot's audit, cases and wetlands filing. Every person in them is invented."""

from datetime import date

from service.enforcement.signers.mandates import appoint_commissioner
from service.places.layers import import_layer
from service.places.parcels import import_parcels
from service.toolkit.web.access import Role
from service.town.accounts.actions import find_user
from tests.support import land

#: The API's answers that a later release must still give, for the days on which they were given.
RECORDS = ("/cases/C-2027-0001?as_of=2027-10-18", "/permits/W-2027-0001")
PAGES = {
    "/staff/audits/A-2027-0001": "Harbor Fuel",
    "/staff/cases/C-2027-0001": "Cove Laundry",
    "/staff/complaints/Q-2027-0001": "Leaves",
    "/staff/permits/W-2027-0001": "A deck",
    "/staff/wetlands/fees": "Marsh signs",
    "/staff/releases?q=valve": "R-2027-0001",
}


def audit_a_facility(town, staff):
    staff.open("/staff/releases/R-2027-0001").submit("Ask the operator to attest")
    staff.open("/staff/releases/R-2027-0001").follow("Record an inspection")
    answer = staff.page.select_one("[name^=answer_]")["name"]
    staff.submit("Record the inspection", **{answer: "no"})
    staff.open("/staff/holds").submit("Place the hold", reference="R-2027-0001", reason="A claim")


def enforce(town, staff, email):
    with town.installation.writing() as tx:
        appoint_commissioner(
            tx,
            find_user(tx, email).id,
            bylaw="Chapter 290",
            name="Lee Cove",
            from_on=date(2027, 1, 1),
            actor="a test",
        )
    staff.open("/staff/complaints/new").submit("Log the complaint", description="Leaves in a drain")
    party = {"name": "Cove Laundry", "address": "3 Pier Rd"}
    town.api("POST", "/cases", {"violation": "discharge", "location": "3 Pier Rd", "party": party})
    items = [{"description": "Jetting", "amount": "900.00"}]
    for event in (
        {"type": "violation_observed", "on": "2026-11-02", "through": "2026-11-05"},
        {"type": "ticket_issued", "on": "2026-11-09"},
        {"type": "payment_received", "on": "2026-11-10", "amount": "1.00"},
        {"type": "town_work_completed", "on": "2026-11-16", "items": items},
        {"type": "cost_notice_received", "on": "2026-11-23"},
        {"type": "payment_received", "on": "2027-02-16", "amount": "250.00"},
    ):
        town.api("POST", "/cases/C-2027-0001/events", event)
    town.api("POST", "/cases/C-2027-0001/events/3/void", {"reason": "Another case's"})
    staff.open("/staff/cases/C-2027-0001/enter/order_issued").submit(
        "Read it", kind="cease_and_desist", findings="Suds", requirements="Stop at once"
    ).submit("Sign and issue")


def permit(town):
    import_parcels(town.installation, land.parcels(reach=1), "a test")
    import_layer(town.installation, land.pond(), "a test", name="Ponds")
    filing = {"kind": "permit", "description": "A deck", "parcels": [land.MIDDLE]}
    town.api(
        "POST", "/permits", filing | {"applicant": {"name": "Robin Marsh", "address": "Box 1"}}
    )
    conditions = [{"text": "No mowing", "lasts": "indefinitely"}]
    for event in (
        {"type": "fee_paid", "on": "2027-01-04", "amount": "110.00"},
        {"type": "application_complete", "on": "2027-01-04"},
        {"type": "hearing_scheduled", "on": "2027-01-05", "date": "2027-01-20"},
        {"type": "hearing_closed", "on": "2027-01-20"},
        {"type": "permit_issued", "on": "2027-02-01", "years": 5, "conditions": conditions},
    ):
        town.api("POST", "/permits/W-2027-0001/events", event)
    desk = town.staff("/staff/wetlands/meetings", Role.CONSERVATION)
    desk.submit("Add the meeting", day="2027-04-07", at="19:00", place="Town Hall")
    typed = {"on": "2027-02-10", "amount": "10", "purpose": "Marsh signs"}
    typed |= {"is_for_wetlands": "yes", "approved_on": "2027-02-09"}
    desk.open("/staff/wetlands/fees").submit(
        "Enter the withdrawal", **{f"withdrawal-{name}": each for name, each in typed.items()}
    )
