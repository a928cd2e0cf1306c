"""What the board and the digest say of audits."""

from collections.abc import Iterable

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from service.core.installation import Transaction
from service.core.obligations.flags import PendingDecision
from service.core.obligations.ledger import UNSETTLED
from service.core.obligations.models import Obligation
from service.releases.models import Release
from service.releases.retention.findings import open_findings
from service.releases.retention.models import Audit, AuditItem, Finding
from service.releases.retention.record_keepers import ITS_PERIOD
from workflows.releases.retention import ATTESTATION

MOST_FLAGS = 50
OUTSTANDING = sa.select(Obligation.record_id).where(UNSETTLED, Obligation.kind == ATTESTATION)


def describe(tx: Transaction, ids: Iterable[int]) -> dict[int, str]:
    query = sa.select(Audit).where(Audit.id.in_(list(ids))).options(selectinload(Audit.items))
    return {each.id: tx.phrase("audits", "gist", audit=each) for each in tx.session.scalars(query)}


def flags(tx: Transaction, most: int = MOST_FLAGS) -> list[PendingDecision]:
    """What needs a person: missing records first."""

    def flag(key: str, audit: Audit, **context: object) -> PendingDecision:
        return PendingDecision(audit.reference, tx.phrase("audits", key, audit=audit, **context))

    unreferred = open_findings(tx, Finding.referred_to.is_(None), most=most)
    found = [flag("missing", each.audit, finding=each) for each in unreferred]
    admitted = (
        sa.select(Audit, Release)
        .join(AuditItem, AuditItem.audit_id == Audit.id)
        .join(Release, Release.id == AuditItem.release_id)
        .join(Obligation, ITS_PERIOD)
        .where(AuditItem.wants_visit == sa.true(), Obligation.due_at >= tx.now)
    )
    for audit, release in tx.session.execute(admitted.order_by(Audit.id).limit(most)):
        found.append(flag("not_on_site", audit, release=release))
    unreachable = sa.select(Audit).where(Audit.unreachable, Audit.id.in_(OUTSTANDING))
    for audit in tx.session.scalars(unreachable.order_by(Audit.id).limit(most)):
        found.append(flag("unreachable", audit))
    return found[:most]
