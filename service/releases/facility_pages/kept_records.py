"""The records that a facility must still keep, as its operator may see them."""

from dataclasses import dataclass

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.obligations.models import Obligation
from service.releases import pdfs
from service.releases.bystanders import for_operator
from service.releases.facility_pages.history import obligations_by_release
from service.releases.models import Release
from service.releases.retention.record_keepers import ITS_PERIOD
from service.town.facilities.models import Facility
from workflows.releases.duties import CONFIRMATION


@dataclass(frozen=True)
class KeptRecord:
    release: Release
    retention: Obligation
    confirmation: Obligation | None


def still_kept(tx: Transaction, facility: Facility) -> list[KeptRecord]:
    rows = tx.session.execute(
        sa.select(Release, Obligation)
        .join(Obligation, ITS_PERIOD)
        .where(Release.facility_id == facility.id, Release.disposed_at.is_(None))
        .where(Obligation.due_at >= tx.now.replace(microsecond=0))
        .order_by(Release.notified_at.desc(), Release.id.desc())
    ).all()
    owed = obligations_by_release(tx, CONFIRMATION, (release for release, _ in rows))
    return [KeptRecord(release, retention, owed.get(release.id)) for release, retention in rows]


def operators_copy(tx: Transaction, release: Release) -> pdfs.ReleasePaper:
    return for_operator(tx, release, pdfs.site_record(tx, release))
