"""Record audits: what operators attested, and what inspectors found."""

from collections import defaultdict
from datetime import datetime, time

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Record
from service.core.obligations.models import Obligation
from service.desk.statistics.figures import Counted, Figure, ReportSection, count, table
from service.desk.statistics.spills import OWED
from service.releases.duplicate_reports.models import GroupMember
from service.releases.models import Release
from service.releases.retention.models import STANDS, Audit, Finding
from workflows.releases.retention import ATTESTATION
from workflows.releases.statistics import DeadlineOutcome, Owed, Period, judge

#: An inspection, or the end of the time on site, left nothing to attest to.
_OVERTAKEN = "overtaken"


def build(tx: Transaction, period: Period) -> ReportSection:
    asked, inspected = _attestations(tx, period), _findings(tx, period)
    tables = [table(tx, "attestations", {"all": asked}), table(tx, "findings", {"all": inspected})]
    return ReportSection({}, tables, {"asked": asked, "inspected": inspected})


def _attestations(tx: Transaction, period: Period) -> dict[str, Figure]:
    start, end = period.instants(tx.town.zone)
    query = (
        sa.select(Record.reference, Audit.requested_at, Obligation.cancelled_at, *OWED)
        .select_from(Audit)
        .join(Record, Record.id == Audit.id)
        .join(Obligation, Obligation.record_id == Audit.id)
        .where(Audit.requested_at >= start, Audit.requested_at < end)
        .where(Obligation.kind == ATTESTATION)
    )
    found: dict[str, list[Counted]] = {key: [] for key in (*DeadlineOutcome, _OVERTAKEN)}
    for reference, at, cancelled_at, *owed in tx.session.execute(query):
        outcome = _OVERTAKEN if cancelled_at else judge([Owed._make(owed)], tx.now).outcome
        found[outcome].append(Counted(reference=reference, at=at, endpoint="retention.show_audit"))
    asked = count(audit for its in found.values() for audit in its)
    return {"asked": asked} | {str(outcome): count(its) for outcome, its in found.items()}


def _findings(tx: Transaction, period: Period) -> dict[str, Figure]:
    query = (
        sa.select(
            sa.func.coalesce(GroupMember.earliest_id, Finding.release_id).label("spill"),
            Record.reference,
            Finding.inspected_on,
            Finding.seen,
            Finding.resolved_at,
        )
        .select_from(Finding)
        .join(Release, Release.id == Finding.release_id)
        .join(Record, Record.id == Release.id)
        .outerjoin(GroupMember, GroupMember.release_id == Release.id)
        .where(Finding.inspected_on.between(period.first, period.last), STANDS)
        .where(Release.no_release_at.is_(None), Release.disposed_at.is_(None))
        .order_by(Finding.inspected_on, Finding.id)
    )
    visits = defaultdict(list)
    for row in tx.session.execute(query):
        visits[row.spill].append(row)
    found: dict[str, list[Counted]] = {"seen": [], "still_missing": [], "put_right": []}
    for rows in visits.values():
        missing = [row for row in rows if not row.seen]
        still = [row for row in missing if not row.resolved_at]
        telling = (still or missing or rows)[0]
        at = datetime.combine(telling.inspected_on, time(), tx.town.zone)
        record = Counted(reference=telling.reference, at=at, endpoint="release.show")
        found["still_missing" if still else "put_right" if missing else "seen"].append(record)
    inspected = count(record for its in found.values() for record in its)
    return {"inspected": inspected} | {key: count(its) for key, its in found.items()}
