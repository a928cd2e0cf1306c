import json
import zipfile
from io import BytesIO

import msgspec
import pytest
from pypdf import PdfReader

from service.enforcement.parties.matching import Named
from service.toolkit.web.access import Role
from service.wetlands.permits import actions, notifications, papers, private_links
from service.wetlands.permits.actions import FilingParticulars
from service.wetlands.permits.lookup import permit_or_404
from tests.support.town import assert_says
from workflows.common.event_log import LoggedEvent
from workflows.wetlands.events import EVENTS
from workflows.wetlands.rules import FilingKind

SITTING = {"at": "19:00:00", "place": "Town Hall Annex"}
CONDITIONS = [
    {"text": "Keep a <b>silt fence</b> along the marsh."},
    {"text": "Monitor the plantings.", "lasts": "for_years", "years": 7},
    {"text": "Use no fertilizer.", "lasts": "indefinitely"},
]
EVERYONE = {"to_holder": True, "to_abutters": True, "to_town_boards": True}


class Filing:
    """Everyone in it is invented."""

    def __init__(self, town, kind=FilingKind.PERMIT, **fields):
        self.town, self.count = town, 0
        self.applicant, self.owner = town.stranger("0171"), town.stranger("0172")
        self.particulars = {
            "description": "A deck 40 feet from the salt marsh.",
            "location": "5 Marsh Lane",
            "applicant": Named(
                name="Robin Example",
                address="1 Pier Ave\nRockport, MA 01966",
                email=self.applicant.email,
                phone=self.applicant.phone,
            ),
            "owner": Named(name="Harbor Trust", address="9 Dock Sq", email=self.owner.email),
        } | fields
        with town.installation.writing() as tx:
            file = actions.file_application(
                tx, kind, FilingParticulars(**self.particulars), "a test"
            )
            self.reference = file.reference
        self.page = f"/staff/permits/{self.reference}"
        self.staff = town.staff(role=Role.CONSERVATION)

    def act(self, action, *arguments, actor="a test"):
        with self.town.installation.writing() as tx:
            action(tx, permit_or_404(tx, self.reference), *arguments, actor)
        self.town.work()

    def enter(self, type, on, actor="a test", **fields):
        event = msgspec.convert({"on": on, **fields}, EVENTS[type])
        self.act(actions.enter_event, event, actor=actor)
        self.count += 1
        return self.count

    def read(self, path):
        path = f"/papers/{path}.pdf" if isinstance(path, int) else path
        return text_of(self.staff.open(self.page + path).response.data)


def text_of(pdf):
    return " ".join(" ".join(p.extract_text() for p in PdfReader(BytesIO(pdf)).pages).split())


def at(town, time):
    town.set_time(time)
    town.work()


@pytest.fixture
def agent(town):
    town.set_time("2027-04-01 10:00")
    return town.add_contact("agent", "conservation", "0120", "email", 1)


@pytest.mark.slow
def test_everyone_hears_of_each_step_and_the_permit_is_kept_as_it_was_issued(town, agent):
    filing = Filing(town)
    applicant, owner = filing.applicant, filing.owner
    agent.expect_email("New permit application (W-2027-0001)", "21 days")
    applicant.expect_email("W-2027-0001", "/wetlands/r/")
    filing.enter("information_requested", "2027-04-01", wanted="A stamped plan.")
    applicant.expect_email("More information is wanted (W-2027-0001)", "A stamped plan.")
    filing.enter(
        "documents_received", "2027-04-01", private_links.APPLICANT, description="The plan."
    )
    agent.expect_email("Documents received (W-2027-0001)", "The plan.")
    filing.enter("application_complete", "2027-04-01")
    applicant.expect_email("is complete", "Apr 22, 2027")
    filing.enter("file_number_assigned", "2027-04-01", file_number="062-0999")
    owner.catch_up()

    wrong = filing.enter("hearing_scheduled", "2027-04-01", date="2027-04-20")
    owner.expect_email("Public hearing on Tue Apr 20")
    filing.act(actions.void_event, wrong, "Wrong day")
    assert (
        "Wrong day" not in owner.expect_email("Correction", "no hearing on it on Tue Apr 20").text
    )
    assert "VOID" in filing.read(wrong)
    notice = filing.enter("hearing_scheduled", "2027-04-01", date="2027-04-21", **SITTING)
    owner.expect_email("Apr 21, 2027 at 7:00 PM, at Town Hall Annex", "Apr 13", "courtesy")
    assert_says(filing.read(notice), "Copy for the applicant", "Copy for the owner", "062-0999")
    assert_says(filing.read(f"/papers/{notice}/newspaper.pdf"), "Apr 13", "expense", "7:00 PM")
    assert_says(filing.read("/extension.pdf"), "Apr 22, 2027", "§ 336-5C")
    page = filing.staff.open(filing.page)
    assert_says(page.section("#papers"), "Publish by Tue Apr 13", "NOTICE OF PUBLIC HEARING")
    assert "have not been sent notice" in page.text

    at(town, "2027-04-13 12:00")
    agent.expect_email("Due today: Newspaper notice")
    at(town, "2027-04-14 12:00")
    agent.expect_email("Overdue: Newspaper notice")
    at(town, "2027-04-21 21:00")
    agent.expect_email("Due Thu Apr 22, 2027: Open the hearing")
    later = {"date": "2027-04-28", "reasons": "To walk the site.", **SITTING}
    continued = filing.enter("hearing_continued", "2027-04-21", **later)
    owner.expect_email("Hearing continued to Wed Apr 28", "To walk the site.")
    assert_says(filing.read(continued), "Apr 28, 2027", "To walk the site.")

    town.set_time("2027-05-05 10:00")
    filing.enter("hearing_closed", "2027-04-28")
    filing.enter("security_posted", "2027-05-04", form="bond", amount="5000", description="No. 12")
    town.worker_is_up = False
    permit = filing.enter(
        "permit_issued",
        "2027-05-05",
        by="certified_mail",
        findings="The marsh is significant to wildlife habitat.",
        conditions=CONDITIONS,
        mitigation="Replicate 200 square feet.",
        replication=True,
    )
    moved = FilingParticulars(**filing.particulars | {"location": "7 Other Road"})
    filing.act(actions.correct_application, moved)
    town.worker_is_up = True
    at(town, "2027-05-05 10:01")
    town.work()
    email = owner.expect_email("Wetlands permit (W-2027-0001)", "Work may not start", "Jul 6, 2027")
    assert len(email.attachments) == 1
    assert_says(
        filing.read(permit),
        *("5 Marsh Lane", "MassDEP file 062-0999", "journal entry", "by certified mail"),
        *("<b>silt fence</b>", "For 7 years, through Fri May 5, 2034", "all owners of the land"),
        *("Bond of $5,000.00", "expires on Sun May 5, 2030", "Certification of recording"),
        *("last day is Tue Jul 6, 2027", "last day is Wed May 19, 2027"),
    )
    assert "The owner has not been sent the decision" in filing.staff.open(filing.page).text
    with town.installation.reading() as tx:
        theirs = notifications.papers_for_applicant(tx, permit_or_404(tx, filing.reference))
        assert [each.number for each in theirs] == [notice, continued, permit]

    town.catch_up(), applicant.catch_up()
    at(town, "2027-07-07 12:00")
    for person in (agent, applicant, owner):
        person.expect_nothing()


@pytest.mark.slow
def test_a_decision_is_printed_for_signature_without_being_issued(town, agent):
    filing = Filing(town)
    filing.applicant.catch_up()
    form = filing.staff.open(filing.page).page.select_one("[name=csrf_token]")
    typed = {"csrf_token": form["value"], "on": "2027-04-05", "hardship": "Cost was considered."}

    def post(**more):
        filing.staff.posted = f"{filing.page}/drafts/permit_denied.pdf", typed | more
        return filing.staff

    assert "ground" in post().post_again(422).text
    assert "Cost was considered." in filing.staff.submit("Back to the form").text
    for _ in range(2):
        pdf = post(grounds=["effects", "information"]).post_again().response.data
    assert_says(text_of(pdf), "for signature", "Apr 5, 2027", "2. Failure to avoid", "Cost was")
    assert len(town.rows("select 1 from journal_entries where kind = 'paper_drafted'")) == 1
    assert not town.rows("select 1 from events")
    filing.applicant.expect_nothing()

    town.set_time("2027-04-05 10:00")
    reopened = filing.staff.open(filing.page).submit("Open the draft")
    assert "Cost was considered." in reopened.text
    assert len(reopened.page.select("[name=grounds][checked]")) == 2
    town.worker_is_up = False
    denial = filing.enter("permit_denied", "2027-04-05", grounds=["effects"])
    assert "Open the draft" not in filing.staff.open(filing.page).text
    filing.act(actions.void_event, denial, "Wrong filing")
    town.worker_is_up = True
    town.work(), town.work()
    filing.applicant.expect_nothing()


def test_history_tells_nobody_but_its_permit_is_chased_to_the_end(town, agent):
    filing = Filing(town, received_on=town.local("2026-04-01 10:00").date())
    holder = filing.applicant
    filing.enter("application_complete", "2026-04-01")
    filing.enter("hearing_scheduled", "2026-04-02", date="2026-04-21")
    filing.enter("hearing_closed", "2026-04-21")
    permit = filing.enter("permit_issued", "2026-05-05", years=5, conditions=CONDITIONS)
    assert_says(filing.read(permit), "Entered as history", "maintenance work")
    agent.expect_nothing(), holder.expect_nothing()

    at(town, "2027-04-05 12:00")
    holder.expect_email("yearly notice of work is due Wed May 5, 2027 (W-2027-0001)")
    agent.expect_nothing()
    at(town, "2030-10-01 12:00")
    holder.catch_up()
    at(town, "2030-11-06 12:00")
    for person in (holder, agent):
        person.expect_email("expires on Mon May 5, 2031", "can still be renewed", "no such notice")
    filing.enter("renewal_requested", "2030-11-06")
    assert "now expires on Wed May 5, 2032" in filing.read(
        filing.enter("permit_renewed", "2030-11-06")
    )
    at(town, "2031-10-01 12:00")
    holder.catch_up()
    at(town, "2031-11-07 12:00")
    holder.expect_email("expires on Wed May 5, 2032", "cannot be renewed again")


@pytest.mark.slow
def test_the_papers_after_a_permit_say_what_changes_and_what_survives(town, agent):
    filing = Filing(town)
    town.set_time("2027-09-01 10:00")
    filing.enter("permit_issued", "2027-05-05", conditions=CONDITIONS)
    filing.enter("recording_certified", "2027-05-10", recorded_at="Book 9, page 12")
    filing.enter("security_posted", "2027-05-10", form="deposit", amount="900", description="Check")
    review = {"date": "2027-08-18", "cause": "Silt reached the marsh.", **SITTING, **EVERYONE}
    notice = filing.read(filing.enter("review_noticed", "2027-08-02", **review))
    assert_says(notice, "the holder", "abutters within 300", "Town's boards", "the newspaper")
    filing.enter("newspaper_published", "2027-08-05")
    filing.enter("review_heard", "2027-08-18")
    assert_says(
        filing.read(
            modified := filing.enter(
                "permit_modified",
                "2027-08-25",
                cause="Silt reached the marsh.",
                changes="The deck moves back.",
                conditions=[{"text": "Keep the buffer uncut.", "lasts": "until_protected"}],
            )
        ),
        *("4. Keep the buffer uncut.", "Book 9, page 12", "last day is Mon Oct 25, 2027"),
    )

    request = Filing(town, FilingKind.CERTIFICATE, concerns=filing.reference)
    refusal = request.enter("certificate_denied", "2027-09-01", findings="The fence is down.")
    assert_says(request.read(refusal), "declines to certify", "The fence is down.")
    certificate = request.read(request.enter("certificate_issued", "2027-09-01", partial=True))
    assert_says(certificate, "Partial certificate", "W-2027-0001", "3. Use no fertilizer.")
    assert "silt fence" not in certificate
    release = filing.read(filing.enter("security_released", "2027-09-01", amount="400"))
    assert_says(release, "releases $400.00", "$500.00 remains held", "§ 336-8")
    assert "declines to renew" in filing.read(
        filing.enter("renewal_denied", "2027-09-01", note="The work is done.")
    )
    filing.act(actions.void_event, modified, "It was revoked")
    revocation = filing.read(filing.enter("permit_revoked", "2027-08-25", cause="Silt."))
    assert_says(revocation, "revokes the permit", "hearing was held on Wed Aug 18", "§ 336-6E")


def test_a_determination_is_a_public_record_without_phones_or_e_mails(town, agent):
    filing = Filing(town, FilingKind.DETERMINATION, description="A shed. Call 978-555-0171.")
    number = filing.enter(
        "determination_issued", "2027-04-01", applies=False, conditions=CONDITIONS[:1]
    )
    assert_says(filing.read(number), "Negative.", "As long as the determination")
    admin = town.staff(role=Role.ADMIN)
    records = f"/staff/records/{filing.reference}"
    token = {"csrf_token": admin.page.select_one("[name=csrf_token]")["value"]}
    copy = text_of(admin.client.post(f"{records}/public-copy", data=token).data)
    assert_says(copy, "Robin Example", "5 Marsh Lane", "Determination issued")
    assert "555-0171" not in copy and "0171@" not in copy and "0172@" not in copy
    pack = admin.client.post(f"{records}/evidence", data=token).data
    with zipfile.ZipFile(BytesIO(pack)) as files:
        assert any("determination-1.pdf" in name for name in files.namelist())


def test_every_paper_can_be_drawn_up_with_none_of_its_earlier_steps_on_file(town, agent):
    filing = Filing(town, location="", owner=None)
    least = {"date": "2027-04-21", "applies": True, "grounds": ["effects"], **EVERYONE}
    least |= dict.fromkeys(("note", "cause", "changes", "findings", "reasons"), "Some words.")
    least |= {"on": "2027-04-01", "conditions": CONDITIONS}
    sections = {"hearing_continued": "336-5F", "permit_denied": "336-6B"}
    sections |= dict.fromkeys(("review_noticed", "permit_modified"), "336-6E")
    with town.installation.reading() as tx:
        file = permit_or_404(tx, filing.reference)
        for event_type in papers.PAPERS:
            entry = LoggedEvent(1, msgspec.convert(least, event_type))
            said = json.dumps(papers.paper_for(tx, file, entry, is_draft=True).calls)
            assert_says(said, filing.reference, "Robin Example", "journal entry")
            assert sections.get(event_type.name(), "") in said
