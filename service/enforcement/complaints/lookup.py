"""Finding complaints, and the cases that came of a record."""

from collections.abc import Collection

import sqlalchemy as sa
from flask import abort

from service.core.installation import Transaction
from service.core.journal.records import find_by_reference
from service.enforcement.cases.models import CaseFile
from service.enforcement.complaints.models import Complaint
from service.releases.retention.models import Finding

COMPLAINT = "complaint"
WAITING = sa.and_(Complaint.case_id.is_(None), Complaint.dismissed_at.is_(None))


def complaint_or_404(tx: Transaction, reference: str) -> Complaint:
    return find_by_reference(tx, Complaint, reference) or abort(404)


def complaint_behind(tx: Transaction, release_id: int) -> Complaint | None:
    return tx.session.scalar(sa.select(Complaint).filter_by(release_id=release_id))


def cases_from(tx: Transaction, record_ids: Collection[int]) -> list[CaseFile]:
    """Those opened from the records, and those that took up their complaints or findings."""
    complained = sa.select(Complaint.case_id).where(
        Complaint.id.in_(record_ids) | Complaint.release_id.in_(record_ids)
    )
    referred = sa.select(Finding.referred_to).where(Finding.release_id.in_(record_ids))
    opened = sa.select(CaseFile.id).where(CaseFile.source_id.in_(record_ids))
    theirs = CaseFile.id.in_(sa.union(opened, complained, referred))
    return list(tx.session.scalars(sa.select(CaseFile).where(theirs).order_by(CaseFile.id)))
