"""Taking a complaint. One that may be a spill in progress is reported as a release too."""

import hashlib
from dataclasses import asdict, dataclass

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.idempotency import Once
from service.core.journal.records import open_record
from service.enforcement.complaints import messages
from service.enforcement.complaints.lookup import COMPLAINT
from service.enforcement.complaints.models import Complaint
from service.materials.reading import read
from service.places.locating import locate
from service.releases.intake import Report, report_release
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
    email: str = ""


def alerts_because(tx: Transaction, said: ComplaintParticulars) -> str | None:
    hazard_class = read(tx, said.description).hazard_class
    return why_alert(hazard_class, said.timing, f"{said.description}\n{said.seen_when}")


def take_complaint(
    tx: Transaction,
    said: ComplaintParticulars,
    actor: str,
    once: Once,
    *,
    sender: str = "",
    pin: Pin | None = None,
    unusable: dict[str, str] | None = None,
) -> Complaint:
    """`sender` is the network address of a public complaint. Staff have none."""
    if earlier := once.earlier_record_id(tx):
        return tx.session.get_one(Complaint, earlier)
    record = open_record(tx, COMPLAINT, "Q")
    complaint = Complaint(
        **asdict(said),
        id=record.id,
        record=record,
        received_at=tx.now,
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
            reporter_email=said.email,
            reporter_responsible=False,
            sender=sender,
            pin=pin,
            unusable_answers={
                f"reporter_{name}": typed for name, typed in (unusable or {}).items()
            },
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
