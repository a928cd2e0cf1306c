"""What staff decide about a complaint. None of it touches the release that it also became."""

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.enforcement.cases.models import CaseFile
from service.enforcement.complaints.models import Complaint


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


def restore(tx: Transaction, complaint: Complaint, actor: str) -> None:
    """Undoes either decision. A case that was opened from it stands."""
    if complaint.is_waiting:
        return
    if case := complaint.case:
        entries.append(tx, case.id, "complaint_detached", actor, complaint=complaint.reference)
    complaint.case, complaint.dismissed_at, complaint.dismissed_because = None, None, ""
    entries.append(tx, complaint.id, "complaint_restored", actor)
