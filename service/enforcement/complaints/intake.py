"""Taking a complaint, which may be reported as a release too, and what staff decide about it."""

import hashlib
from dataclasses import asdict, dataclass

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.idempotency import Once
from service.core.journal.records import open_record
from service.core.languages import ENGLISH, written_in
from service.enforcement.cases.models import CaseFile
from service.enforcement.complaints import messages
from service.enforcement.complaints.lookup import COMPLAINT
from service.enforcement.complaints.models import Complaint
from service.materials.reading import read
from service.places.locating import locate
from service.releases import reporter_messages, texting_consent
from service.releases.intake import Report, report_release
from service.releases.models import Release
from workflows.common.places import Pin
from workflows.enforcement.complaints import Timing, why_alert
from workflows.enforcement.rules import Violation
from workflows.town.profile import Via


@dataclass(frozen=True, kw_only=True)
class ComplaintParticulars:
    via: Via
    description: str
    about: Violation | None = None
    location: str = ""
    timing: Timing | None = None
    seen_when: str = ""
    suspect: str = ""
    name: str = ""
    phone: str = ""
    #: None where no box was offered.
    wants_texts: bool | None = None
    email: str = ""


def alerts_because(tx: Transaction, said: ComplaintParticulars) -> str | None:
    words = f"{said.description}\n{said.seen_when}"
    return why_alert(read(tx, said.description), said.about, said.timing, words)


def take_complaint(
    tx: Transaction,
    said: ComplaintParticulars,
    actor: str,
    once: Once,
    *,
    sender: str = "",
    pin: Pin | None = None,
    unusable: dict[str, str] | None = None,
    language: str = "",
) -> Complaint:
    """`sender` is the network address of a public complaint. Staff have none.

    Without a `language`, the complaint's words decide it.
    """
    if earlier := once.earlier_record_id(tx):
        return tx.session.get_one(Complaint, earlier)
    record = open_record(tx, COMPLAINT, "Q")
    complaint = Complaint(
        **asdict(said),
        id=record.id,
        record=record,
        received_at=tx.now,
        language=language or written_in(said.description) or ENGLISH,
        sender=sender and hashlib.sha256(sender.encode()).hexdigest()[:16],
    )
    tx.session.add(complaint)
    once.remember(tx, record.id)
    entries.append(tx, record.id, "complaint_received", actor, **asdict(said))
    locate(tx, record.id, said.location, pin)
    if why := alerts_because(tx, said):
        report = Report(
            via=said.via,
            description=said.description,
            location=said.location,
            reporter_name=said.name,
            reporter_phone=said.phone,
            wants_texts=said.wants_texts,
            reporter_email=said.email,
            reporter_responsible=False,
            language=complaint.language,
            sender=sender,
            pin=pin,
            unusable_answers={f"reporter_{key}": text for key, text in (unusable or {}).items()},
        )
        release = report_release(tx, report, actor)
        complaint.release = release.record
        link = {"complaint": record.reference, "release": release.reference}
        entries.append(tx, record.id, "complaint_alerted", entries.SYSTEM, why=why, **link)
        entries.append(tx, release.id, "came_as_complaint", entries.SYSTEM, **link)
    tx.session.flush()
    messages.tell_desk(tx, complaint)
    # A release sends its own receipt.
    if not complaint.release:
        messages.send_receipt(tx, complaint)
    return complaint


def agree_to_texts(tx: Transaction, complaint: Complaint, actor: str) -> None:
    if not texting_consent.may_offer(complaint, complaint.phone):
        return
    texting_consent.choose(tx, complaint, True, actor)
    if not complaint.release_id:
        messages.send_receipt(tx, complaint, by_text=True)
    elif (release := tx.session.get_one(Release, complaint.release_id)).call_only:
        reporter_messages.choose_texts(tx, release, True, actor)
        reporter_messages.text_receipt(tx, release)


# What staff decide about a complaint. None of it touches the release that it also became.


def require_waiting(complaint: Complaint) -> None:
    if complaint.case:
        raise Refusal("complaints.in_a_case", complaint=complaint)
    if complaint.dismissed_at:
        raise Refusal("complaints.was_dismissed", complaint=complaint)


def dismiss(tx: Transaction, complaint: Complaint, reason: str, actor: str) -> None:
    if complaint.dismissed_at and complaint.dismissed_because == reason:
        return
    require_waiting(complaint)
    complaint.dismissed_at, complaint.dismissed_because = tx.now, reason
    entries.append(tx, complaint.id, "complaint_dismissed", actor, reason=reason)


def attach(tx: Transaction, complaint: Complaint, file: CaseFile, actor: str) -> None:
    """The case learns the complaint's reference, and nothing else of it."""
    if complaint.case_id == file.id:
        return
    require_waiting(complaint)
    if file.violation.is_wetlands:
        raise Refusal("complaints.wetlands_case", file=file, field="case")
    if file.closed_on:
        raise Refusal("complaints.case_closed", file=file, field="case")
    complaint.case = file.record
    both = {"complaint": complaint.reference, "case": file.reference}
    for record_id in (complaint.id, file.id):
        entries.append(tx, record_id, "complaint_attached", actor, **both)


def restore(tx: Transaction, complaint: Complaint, reason: str, actor: str) -> None:
    """Undoes either decision. A case that was opened from it stands."""
    if complaint.is_waiting:
        return
    if case := complaint.case:
        entries.append(tx, case.id, "complaint_detached", actor, complaint=complaint.reference)
    complaint.case, complaint.dismissed_at, complaint.dismissed_because = None, None, ""
    entries.append(tx, complaint.id, "complaint_restored", actor, reason=reason)
