"""What a release's page and a facility's show of audits, holds and disposal."""

from typing import Any

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.obligations.models import Obligation
from service.releases.models import Release
from service.releases.retention import audits
from service.releases.retention.eligibility import standing_of
from service.releases.retention.findings import findings_of, open_findings
from service.releases.retention.holds import holds_over, standing_holds
from service.releases.retention.models import Audit, Disposal, Finding
from service.releases.retention.record_keepers import still_kept
from service.town.facilities.models import Facility
from workflows.common.obligations import State


def with_states(
    tx: Transaction, listed: list[Audit]
) -> list[tuple[Audit, Obligation | None, State | None]]:
    query = sa.select(Obligation).where(Obligation.record_id.in_([each.id for each in listed]))
    owed = {row.record_id: row for row in tx.session.scalars(query)}
    return [(each, row := owed.get(each.id), row.state(tx.now) if row else None) for each in listed]


def of_release(tx: Transaction, release: Release) -> dict[str, Any]:
    if release.disposed_at:
        return {"disposal": tx.session.get(Disposal, release.id)}
    return {
        "must_keep": bool(audits.kept_by(tx, release)),
        "audits": with_states(tx, audits.audits_of(tx, release)),
        "findings": findings_of(tx, Finding.release_id == release.id),
        "holds": holds_over(tx, release.id),
        "standing": standing_of(tx, release),
    }


def of_facility(tx: Transaction, facility: Facility) -> dict[str, Any]:
    its = Release.facility_id == facility.id
    kept = sa.select(sa.func.count()).select_from(still_kept(tx).where(its).subquery())
    theirs = Finding.release_id.in_(sa.select(Release.id).where(its))
    return {
        "kept": tx.session.scalar(kept),
        "audits": with_states(tx, audits.audits_of(tx, facility)),
        "findings": open_findings(tx, theirs),
        "holds": [
            hold
            for hold in standing_holds(tx)
            if hold.facility and facility.id in (hold.facility.id, hold.facility.merged_into_id)
        ],
    }
