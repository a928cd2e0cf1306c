"""What was asked, attested, found or allowed about a record, and whether it is still so."""

from collections.abc import Iterator

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.issued.comparing import Issued, compare
from service.core.journal import entries
from service.core.obligations.ledger import business_calendar
from service.releases.lookup import live_obligation
from service.releases.models import Release
from service.releases.retention.leave_to_discard import PERIOD_ENDED
from service.releases.retention.models import STANDS, Audit, AuditItem, Finding, SitePeriod
from service.town.facilities.models import Facility
from workflows.common.changed_facts import Facts
from workflows.releases.duties import RETENTION


def compare_for(tx: Transaction, release: Release) -> None:
    compare(tx, release.id, _leave_to_discard(tx, release), family="leave")
    for audit in tx.session.scalars(sa.select(Audit).join(AuditItem).filter_by(release=release)):
        compare_audit(tx, audit)


def compare_audit(tx: Transaction, audit: Audit) -> None:
    found = tx.session.scalars(sa.select(Finding).filter_by(audit=audit).where(STANDS))
    latest = {each.release_id: each for each in sorted(found, key=lambda f: (f.inspected_on, f.id))}
    papers = (_about(tx, audit, item, latest.get(item.release_id)) for item in audit.items)
    compare(tx, audit.id, filter(None, papers))


def doubts_about(tx: Transaction, finding: Finding) -> Facts:
    """Each is empty while the record was that facility's to keep on the day of the visit."""
    facts = dict(_doubts(tx, finding.audit, finding.release, is_accused=not finding.seen))
    reported_on = business_calendar(tx).local_date(finding.release.notified_at)
    return facts | {"reported_later": reported_on if reported_on > finding.inspected_on else None}


def _about(
    tx: Transaction, audit: Audit, item: AuditItem, finding: Finding | None
) -> Issued | None:
    """The latest word on one record stands for the earlier ones."""
    if item.release.disposed_at or not (finding or audit.requested_at):
        return None
    if finding:
        kind, facts = "inspection", doubts_about(tx, finding)
    else:
        kind = "request" if item.on_site is None else "attestation"
        facts = _doubts(tx, audit, item.release, is_accused=not item.on_site)
    if (kind == "request" and audit.waived_at) or (finding and finding.cleared_because):
        return None
    return Issued(
        key=f"{kind}:{item.release_id}",
        title=tx.phrase("audit_papers", kind, release=item.release, finding=finding),
        facts=facts,
        facts_then=lambda: dict.fromkeys(facts),
        labels="audit_facts",
        remedy=tx.phrase("audit_remedies", kind),
        tell=[tx.phrase("audit_papers", "operator", facility=audit.facility)],
    )


def _doubts(tx: Transaction, audit: Audit, release: Release, *, is_accused: bool) -> Facts:
    """A record that was there harms nobody by proving not to be required."""
    elsewhere = ""
    if (asked := audit.facility) and release.facility_id != (asked.merged_into_id or asked.id):
        keeper = tx.find(Facility, release.facility_id)
        elsewhere = keeper.name if keeper else tx.phrase("audit_papers", "no_facility")
    is_excused = is_accused and not elsewhere and not live_obligation(tx, release, RETENTION)
    return {"elsewhere": elsewhere, "not_required": release.reference if is_excused else ""}


def _leave_to_discard(tx: Transaction, release: Release) -> Iterator[Issued]:
    """Leave that a hold overtakes is withdrawn with no one's help, in `leave_to_discard`."""
    period, owed = tx.session.get(SitePeriod, release.id), live_obligation(tx, release, RETENTION)
    if not (period and owed and (ended_on := period.ended_on)):
        return
    if any(line.details.get("told") for line in entries.read(tx, release.id, PERIOD_ENDED)[-1:]):
        yield Issued(
            key=f"leave/{ended_on}",
            title=tx.phrase("audit_papers", "leave"),
            facts={"kept_through": owed.due_on if owed.due_on >= tx.today else ended_on},
            facts_then=lambda: {"kept_through": ended_on},
            labels="audit_facts",
            remedy=tx.phrase("audit_remedies", "leave"),
            tell=[tx.phrase("audit_papers", "operator", facility=None)],
        )
