"""Disposing of the Town's copy of a release, with the state's approval."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import sqlalchemy as sa

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import attachments, entries
from service.core.journal.models import Record
from service.core.journal.records import town_record
from service.core.obligations.timers import set_timer
from service.releases.duplicate_reports import groups
from service.releases.models import Release
from service.releases.retention import erasure
from service.releases.retention.eligibility import PART_ERASED, companions_of, standing_of
from service.releases.retention.holds import holds_over
from service.releases.retention.models import AuditItem, Disposal
from service.releases.search import index

SCAN = "disposal_approval"


@dataclass(frozen=True)
class Approval:
    reference: str
    given_on: date
    scan: bytes = b""


def dispose(tx: Transaction, releases: Sequence[Release], approval: Approval, actor: str) -> int:
    """All or none. One that is already disposed of is passed over. Returns how many went.

    Afterwards call `erasure.empty_log`, outside the transaction. A timer sees it through.
    """
    if not 0 < len(releases) <= limits.DISPOSALS_AT_ONCE:
        raise Refusal("disposal_pages.how_many")
    if not (releases := [each for each in dict.fromkeys(releases) if not each.disposed_at]):
        return 0
    _check(tx, releases, approval)
    town_id = town_record(tx).id
    scan_id = None
    if approval.scan:
        name = f"approval-{approval.given_on}"
        scan_id = attachments.file_scan(tx, town_id, SCAN, name, approval.scan, actor).id
    facts = {
        "approver": tx.town.town_copy.approver,
        "approval": approval.reference,
        "approved_on": approval.given_on,
    }

    def erase(record: Record) -> None:
        row = Disposal(
            record=record, disposed_at=tx.now, disposed_by=actor, scan_id=scan_id, **facts
        )
        row.erased_through = record.journal_length
        tx.session.add(row)
        tx.session.flush()
        erasure.erase_rows(tx, record.id)
        entries.append(tx, record.id, entries.DISPOSED, actor, **facts)

    for release in releases:
        companions = companions_of(tx, release)
        addresses = erasure.addresses_of(release)
        erasure.erase_from_others(tx, release)
        groups.leave(tx, release)
        erase(release.record)
        erasure.blank(tx, release)
        index.forget(tx, release.id)
        for record_id in companions:
            if _has_releases(tx, record_id) or holds_over(tx, record_id):
                entries.append(tx, record_id, PART_ERASED, actor, release=release.reference)
            else:
                erase(tx.session.get_one(Record, record_id))
        erasure.forget_addresses(tx, addresses, companions)
    references = [release.reference for release in releases]
    entries.append(tx, town_id, "disposals_made", actor, releases=references, **facts)
    set_timer(tx, town_id, erasure.EMPTY_LOG, tx.now + timedelta(minutes=1))
    return len(releases)


def _check(tx: Transaction, releases: Sequence[Release], approval: Approval) -> None:
    if not approval.reference:
        raise Refusal("disposal_pages.no_approval", field="approval")
    if approval.given_on > tx.today:
        raise Refusal("disposal_pages.approval_in_future", field="approved_on")
    for release in releases:
        standing = standing_of(tx, release)
        if standing.bars:
            raise Refusal.worded(tx.phrase("disposal_pages", "barred", standing=standing))
        if approval.given_on < standing.last_active_on:
            raise Refusal(
                "disposal_pages.approval_too_early",
                reference=release.reference,
                field="approved_on",
            )


def _has_releases(tx: Transaction, record_id: int) -> bool:
    audited = sa.exists().where(AuditItem.audit_id == record_id)
    bundled = sa.exists().where(
        Record.bundled_in == record_id, Release.id == Record.id, Release.disposed_at.is_(None)
    )
    return bool(tx.session.scalar(sa.select(audited | bundled)))
