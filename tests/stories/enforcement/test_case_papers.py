import zipfile
from io import BytesIO

import msgspec
import pytest
from PIL import Image
from pypdf import PdfReader

from service.core.journal.records import open_record
from service.enforcement.cases import actions
from service.enforcement.cases.actions import CaseParticulars
from service.enforcement.cases.lookup import case_or_404
from service.enforcement.complaints.models import Complaint
from service.enforcement.event_log.storage import Paper
from service.enforcement.parties.matching import Named
from service.toolkit.web.access import Role
from tests.support.town import assert_says
from workflows.enforcement.events import EVENTS
from workflows.enforcement.rules import Violation
from workflows.town.profile import Via

SIGNER = "Dana Example, Commissioner"
ORDER = {"kind": "elimination", "requirements": "Cap the <b>floor drain</b>."}
ITEMS = [
    {"description": "Vactor truck and crew", "amount": "9200.00"},
    {"description": "Staff time", "amount": "800.00", "administrative": True},
]


class Case:
    """The violator has e-mail and a mobile, and the owner only a mobile. Both are invented."""

    def __init__(self, town):
        self.town, self.count = town, 0
        self.violator, self.owner = town.stranger("0171"), town.stranger("0172")
        self.particulars = CaseParticulars(
            location="12 Main St",
            description="Wash water runs to the catch basin. Call 978-555-0171.",
            violator=Named(
                name="Acme Wash",
                address="1 Pier Ave\nRockport, MA 01966",
                phone=self.violator.phone,
                email=self.violator.email,
            ),
            owner=Named(name="Harbor Trust", phone=self.owner.phone),
        )
        with town.installation.writing() as tx:
            file = actions.open_case(tx, Violation.DISCHARGE, self.particulars, "a test")
            self.reference = file.reference

    def act(self, action, *arguments, **options):
        with self.town.installation.writing() as tx:
            action(tx, case_or_404(tx, self.reference), *arguments, "a test", **options)
        self.town.work()

    def enter(self, type, on, signer="", papers=(), **fields):
        event = msgspec.convert({"on": on, **fields}, EVENTS[type])
        self.act(actions.enter_event, event, signer=signer, papers=papers)
        self.count += 1
        return self.count

    def get(self, path, status=200):
        if not hasattr(self, "desk"):
            self.desk = self.town.staff()
        return self.desk.open(f"/staff/cases/{self.reference}{path}", status).response.data

    def read(self, path):
        return text_of(self.get(f"/papers/{path}.pdf" if isinstance(path, int) else path))


def text_of(pdf):
    return " ".join(" ".join(p.extract_text() for p in PdfReader(BytesIO(pdf)).pages).split())


def at(town, time):
    town.set_time(time)
    town.work()


def reminders(person):
    return [each.subject for each in person.emails() if "(case C-" in each.subject]


@pytest.fixture
def case(town):
    town.set_time("2027-05-10 10:00")
    return Case(town)


def test_a_signed_paper_is_kept_as_it_stood_however_late_it_is_printed(town, case):
    case.enter("violation_observed", "2027-05-03", through="2027-05-06")
    town.worker_is_up = False
    order = case.enter("order_issued", "2027-05-10", SIGNER, deadline="2027-06-01", **ORDER)
    case.act(
        actions.correct_case, CaseParticulars(**vars(case.particulars) | {"location": "9 Elm St"})
    )
    town.worker_is_up = True
    town.work()
    ((kept,),) = town.rows("SELECT content FROM attachments WHERE kind = 'issued'")
    assert case.get(f"/papers/{order}.pdf") == kept
    assert_says(
        text_of(kept),
        *("Order to eliminate", "12 Main St", "§ 290-6A", "<b>floor drain</b>", "Jun 1, 2027"),
        *("may, at its option, undertake the work", "are final", SIGNER, "Return of service"),
        *(case.reference, "journal entry", "Harbor Trust Address: ____"),
    )
    assert "Wash water" not in text_of(kept)
    extension = case.enter("order_extended", "2027-05-10", deadline="2027-06-15")
    assert_says(case.read(extension), "9 Elm St", "Jun 1, 2027", "Jun 15, 2027", "at its option")

    ticket = case.read(case.enter("ticket_issued", "2027-05-10", SIGNER))
    assert_says(ticket, "OFFENDER'S COPY", "CLERK'S COPY", "DEPARTMENT'S COPY", "$900.00")
    assert_says(ticket, "4th offense $300.00", "Deliver by Tue May 18", "Answer by Tue Jun 1")

    history = case.read(
        case.enter("order_issued", "2027-05-04", kind="monitoring", requirements="Test")
    )
    assert "Entered as history" in history
    assert not any(words in history for words in ("For the DPW", "at its option", "Return of"))

    case.act(actions.void_event, order, "Wrong drain")
    voided = case.read(order)
    assert_says(voided, "VOID", "12 Main St")
    assert "Wrong drain" not in voided, "The reason was written for the file."
    case.get("/papers/1.pdf", 404)
    assert_says(case.desk.open(f"/staff/cases/{case.reference}").section("#papers"), "Void", SIGNER)


@pytest.mark.slow
def test_reports_and_referrals_print_and_a_public_copy_withholds_what_is_personal(town, case):
    photo = BytesIO()
    Image.new("RGB", (400, 240), "teal").save(photo, "JPEG")
    case.enter("violation_observed", "2027-05-03", through="2027-05-04")
    inspection = case.enter(
        "inspected",
        "2027-05-04",
        papers=[Paper("drain.jpg", "image/jpeg", photo.getvalue())],
        inspector="Lee Sample",
        ground="consent",
        ground_detail="the manager",
        findings="Dye reached the outfall.",
        samples=[{"taken_from": "Outfall 4", "tested_for": "Surfactants", "result": "3 mg/L"}],
    )
    report = case.get(f"/papers/{inspection}.pdf")
    assert_says(text_of(report), "Consent", "§ 290-10F", "3 mg/L", "Exhibit 1: drain.jpg")
    assert any(page.images for page in PdfReader(BytesIO(report)).pages)
    notice = case.enter("violation_notice_issued", "2027-05-05", SIGNER, findings="Suds.")
    assert_says(case.read(notice), "Suds.", "$200.00 for the 2nd, and $300.00 for the 3rd")
    case.enter("order_issued", "2027-05-05", deadline="2027-05-07", **ORDER)
    assert_says(case.read(case.enter("criminal_referral", "2027-05-10")), "Maximum $600.00")
    assert_says(case.read(case.enter("referred", "2027-05-10", to="counsel")), "Not served")

    with town.installation.writing() as tx:
        file, record = case_or_404(tx, case.reference), open_record(tx, "complaint", "Q")
        blank = dict.fromkeys(("description", "location", "seen_when", "suspect", "sender"), "")
        who = {"name": "Robin Nextdoor", "phone": "", "email": ""}
        tx.session.add(
            Complaint(
                record=record, via=Via.WEB, received_at=tx.now, case_id=file.id, **blank, **who
            )
        )
    case.enter("note", "2027-05-10", note="Mrs Nextdoor saw it again.")
    desk, records = case.desk, f"/staff/records/{case.reference}"
    token = {"csrf_token": desk.open("/staff").page.select_one("[name=csrf_token]")["value"]}
    public = text_of(desk.client.post(f"{records}/public-copy", data=token).data)
    assert_says(public, "Acme Wash", "Suds.", "None: entered as history")
    assert "Dye reached the outfall." not in public
    assert "0171" not in public and "Nextdoor" not in public
    pack = zipfile.ZipFile(BytesIO(desk.client.post(f"{records}/evidence", data=token).data))
    (summary,) = (name for name in pack.namelist() if name.endswith("-evidence.pdf"))
    assert_says(text_of(pack.read(summary)), case.violator.email, "violation-notice-3.pdf")


@pytest.mark.slow
def test_costs_are_drafted_reminded_and_certified_and_the_lien_released(town, case):
    assert "PREMATURE" in case.read("/drafts/cost_notice.pdf")
    case.enter("town_work_completed", "2027-05-03", items=ITEMS)
    at(town, "2027-06-01 09:00")
    assert reminders(town.dpw) == [
        f"Due Wed Jun 2, 2027: Notice of costs to violator and owner (case {case.reference})"
    ]
    assert_says(
        case.read("/drafts/cost_notice.pdf"),
        *("COPY FOR THE VIOLATOR", "COPY FOR THE OWNER", "Administrative costs $800.00"),
        *("Total costs $10,000.00", "Select Board within 30 days", "14% a year", "draft"),
    )
    assert b"Draft the notice of costs" in case.get("")
    assert "draft" not in case.read(case.enter("cost_notice_sent", "2027-06-01"))
    assert b"Draft the notice of costs" not in case.get("")
    town.set_time("2027-06-04 10:00")
    case.enter("cost_notice_received", "2027-06-04")
    assert_says(case.read("/drafts/lien_certificate.pdf"), "PREMATURE", "after Tue Jul 6, 2027")

    at(town, "2027-10-18 10:00")
    case.violator.expect_email("Overdue", "$10,280.00", "Jul 6, 2027", case.reference)
    case.owner.expect_text("Overdue", case.reference)
    assert [each[:6] for each in reminders(town.dpw)] == ["Lapsed"]
    lien = case.enter("lien_certified", "2027-10-18", parcel="18-42")
    assert_says(case.read("/drafts/lien_release.pdf"), "PREMATURE", "$10,280.00")
    case.enter("payment_received", "2027-10-18", amount="10280.00", payer="Harbor Trust")
    assert_says(case.read(lien), "18-42", "come to $10,280.00")
    assert_says(case.read(case.enter("lien_released", "2027-10-18")), "no costs or interest remain")
    assert_says(
        case.read("/statement.pdf"),
        *("$10,000.00 × 14% × 73 ÷ 365", "$280.00 to interest", "Oct 18, 2027 $0.00"),
    )
    assert "Aug 6, 2027 $10,000.00" in case.read("/statement.pdf?as_of=2027-08-06")
    assert b"like 2027-10-18" in case.get("/statement.pdf?as_of=2027-02-30", 422)
    town.staff(role=Role.VIEWER).open(f"/staff/cases/{case.reference}/drafts/cost_notice.pdf", 403)


def test_only_those_whom_a_paper_reached_are_reminded_and_only_while_it_is_owed(town, case):
    case.enter("order_issued", "2027-05-10", SIGNER, deadline="2027-05-20", **ORDER)
    at(town, "2027-05-13 09:00")
    case.violator.expect_nothing()
    case.enter("order_served", "2027-05-13", to="owner", by="by_hand")
    at(town, "2027-05-19 21:00")
    case.owner.expect_nothing()
    case.enter("order_extended", "2027-05-19", deadline="2027-05-28")
    at(town, "2027-05-20 09:00")
    case.owner.expect_nothing()
    at(town, "2027-05-21 09:00")
    case.owner.expect_text("Due Fri May 28", case.reference)
    case.violator.expect_nothing()

    case.enter("order_served", "2027-05-21", to="violator", by="mail")
    at(town, "2027-05-28 12:00")
    case.violator.expect_email("Due today", "floor drain")
    case.owner.expect_text("Due today")
    assert reminders(town.dpw) == []
    for time in ("2027-05-29 09:00", "2027-06-01 09:00", "2027-07-01 09:00"):
        at(town, time)
    case.violator.expect_email("Overdue", "last reminder")
    assert len(reminders(town.dpw)) == 1


def test_old_history_sends_nothing_and_a_delivered_ticket_is_reminded(town, case):
    case.enter("violation_observed", "2027-01-04")
    case.enter("ticket_issued", "2027-01-05")
    case.enter("ticket_delivered", "2027-01-05")
    case.enter("sewer_overflow", "2027-01-04", at="08:00:00")
    case.enter("order_issued", "2027-01-05", deadline="2027-06-01", **ORDER)
    case.enter("order_served", "2027-01-05", by="mail")
    case.enter("violation_observed", "2027-05-10")
    case.enter("ticket_issued", "2027-05-10", SIGNER)
    case.enter("ticket_delivered", "2027-05-10")
    case.enter("ticket_filed", "2027-05-10")
    at(town, "2027-05-25 09:00")
    case.violator.expect_email("answer to a ticket", "$200.00", "Jun 1, 2027")
    case.owner.expect_nothing()
    assert reminders(town.dpw) + town.dpw.texts() == []


def test_an_overflow_and_a_suspension_are_told_at_once_and_at_any_hour(town, case):
    town.set_time("2027-05-15 23:00")
    case.enter("sewer_overflow", "2027-05-15", at="22:30:00")
    town.dpw.expect_text("Oral report", "May 16, 2027, 10:30 PM", case.reference)
    order = case.enter("access_suspended", "2027-05-15", SIGNER, risk="Sewage at the beach.")
    town.dpw.expect_text("suspended", SIGNER)
    case.violator.expect_email("Sewage at the beach.", case.reference)
    assert "/staff" not in case.owner.expect_text("Stop all discharge", case.reference).body
    assert_says(case.read(order), "§ 290-8", "imminent risk", "Sewage at the beach.")

    at(town, "2027-05-16 22:31")
    town.dpw.expect_text("Overdue: Oral report")
    lifting = case.enter("suspension_lifted", "2027-05-16")
    case.violator.expect_email("is lifted")
    assert "is lifted as of Sun May 16" in case.read(lifting)
    case.act(actions.void_event, lifting, "Too soon")
    case.violator.expect_email("is suspended")
    at(town, "2027-05-17 10:00")
    case.owner.expect_nothing()
