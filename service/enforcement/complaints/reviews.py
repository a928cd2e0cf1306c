"""Looking again at what rests on a release or a complaint, after a change to it or to a filing."""

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.issued.comparing import compare
from service.core.journal.models import Record
from service.core.obligations.timers import Due, Handler, recount_timer, set_recounts
from service.enforcement.complaints.lookup import cases_from
from service.enforcement.complaints.models import Complaint
from service.enforcement.exemptions import findings, grounds
from service.enforcement.exemptions.grounds import Incident
from service.releases.evidence import EVIDENCE
from service.releases.models import Release
from service.releases.retention import issued


def incident_of(tx: Transaction, complaint: Complaint) -> Incident:
    day = complaint.received_at.astimezone(tx.town.zone).date()
    return Incident(complaint.id, complaint.location, [day], is_hearsay=True)


def compare_dismissal(tx: Transaction, complaint: Complaint) -> None:
    papers = []
    if at := complaint.dismissed_at:
        gaps = grounds.gaps_in(tx, incident_of(tx, complaint), None, complaint.dismissed_because)
        title = tx.phrase("finding_titles", "complaint", at=at)
        papers.append(grounds.as_issued(tx, "dismissal", title, gaps, "complaint"))
    compare(tx, complaint.id, papers)


def _review(tx: Transaction, due: Due) -> None:
    if complaint := tx.session.get(Complaint, due.record_id):
        compare_dismissal(tx, complaint)
    elif (release := tx.session.get(Release, due.record_id)) and not release.disposed_at:
        findings.compare_finding(tx, release)
        issued.compare_for(tx, release)
        its = Record.id.in_([each.id for each in cases_from(tx, [release.id])])
        set_recounts(tx, Record.__table__.c.kind, sa.select(Record.id).where(its))


HANDLERS: dict[str, Handler] = {recount_timer(EVIDENCE): _review}
