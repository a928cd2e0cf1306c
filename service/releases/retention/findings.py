"""What an inspector finds, and the flag that a missing record raises."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.obligations.ledger import business_calendar
from service.releases.evidence import review_later
from service.releases.models import Release
from service.releases.retention import audit_reminders, audits
from service.releases.retention.audits import Subject
from service.releases.retention.models import STANDS, Audit, AuditItem, Finding

OPEN = sa.and_(Finding.seen == sa.false(), Finding.resolved_at.is_(None), STANDS)
#: A visit this soon after an audit was opened is part of it.
_SAME_AUDIT = timedelta(days=90)


@dataclass(frozen=True)
class InspectionResult:
    seen: bool
    note: str = ""


def open_findings(
    tx: Transaction, *conditions: sa.ColumnElement[bool], most: int | None = None
) -> list[Finding]:
    """Records found missing, and neither seen since nor cleared. Oldest first."""
    query = sa.select(Finding).where(OPEN, *conditions).order_by(Finding.id)
    return list(tx.session.scalars(query.limit(most)))


def findings_of(tx: Transaction, *conditions: sa.ColumnElement[bool]) -> list[Finding]:
    query = sa.select(Finding).where(STANDS, *conditions).order_by(Finding.inspected_on, Finding.id)
    return list(tx.session.scalars(query))


def record_inspection(
    tx: Transaction,
    subject: Subject,
    results: Mapping[int, InspectionResult],
    inspected_on: date,
    actor: str,
) -> Audit:
    """`results` is by release id. A record that is left out was not looked for."""
    releases = [release for release in audits.kept_by(tx, subject) if release.id in results]
    if not releases:
        raise Refusal("audit_pages.no_results")
    if len(releases) < len(results):
        raise Refusal("audit_pages.records_changed")
    if inspected_on > tx.today:
        raise Refusal("audit_pages.visit_in_future", field="inspected_on")
    for release in releases:
        if inspected_on < business_calendar(tx).local_date(release.notified_at):
            raise Refusal(
                "audit_pages.visit_too_early", reference=release.reference, field="inspected_on"
            )
    audit = _audit_for(tx, subject, actor)
    for release in releases:
        if not any(item.release_id == release.id for item in audit.items):
            audit.items.append(AuditItem(release=release))
        _record(tx, audit, release, results[release.id], inspected_on, actor)
    if audit_reminders.is_outstanding(tx, audit):
        audit_reminders.sync_deadlines(tx, audit)
    return audit


def clear(tx: Transaction, finding: Finding, reason: str, actor: str) -> None:
    if not finding.is_open:
        raise Refusal("audit_pages.not_flagged")
    finding.resolved_at, finding.cleared_because = tx.now, reason
    facts = {"release": finding.release.reference}
    entries.append(tx, finding.audit_id, "finding_cleared", actor, **facts)
    entries.append(tx, finding.release_id, "finding_cleared", actor, **facts, reason=reason)
    review_later(tx, finding.release_id)


def take_back(tx: Transaction, finding: Finding, reason: str, actor: str) -> None:
    """The latest word on it: the clearing of its flag or else, the finding itself."""
    if finding.withdrawn_at:
        raise Refusal("audit_pages.taken_back_already")
    finding.withdrawn_at = tx.now
    others = findings_of(tx, Finding.release_id == finding.release_id)
    lapsed = [each for each in others if each.resolved_at and not each.cleared_because]
    for each in [finding] if finding.cleared_because else lapsed:
        if not any(seen.seen and seen.inspected_on >= each.inspected_on for seen in others):
            _flag_again(tx, each)
        elif each is finding:
            _flag_again(tx, each).resolved_at = tx.now
    kind = "finding_uncleared" if finding.cleared_because else "finding_withdrawn"
    facts = {"release": finding.release.reference, "on": finding.inspected_on}
    entries.append(tx, finding.audit_id, kind, actor, **facts)
    entries.append(tx, finding.release_id, kind, actor, **facts, reason=reason)
    if not others and not finding.cleared_because:
        for item in finding.audit.items:
            item.wants_visit |= item.release_id == finding.release_id and item.on_site is False
    audit_reminders.reopen(tx, finding.audit)
    review_later(tx, finding.release_id)


def _flag_again(tx: Transaction, finding: Finding) -> Finding:
    """The database lets no finding be changed once it is resolved, so a copy takes its place."""
    kept = ("audit", "release", "seen", "inspected_on", "inspector", "note", "referred_to")
    fresh = Finding(**{name: getattr(finding, name) for name in kept})
    finding.withdrawn_at, finding.referred_to = tx.now, None
    tx.session.add(fresh)
    return fresh


def _audit_for(tx: Transaction, subject: Subject, actor: str) -> Audit:
    latest = audits.audits_of(tx, subject, most=1)
    recent = (each for each in latest if tx.now - each.record.created_at < _SAME_AUDIT)
    found = audits.outstanding(tx, subject) or next(recent, None)
    return found or audits.open_audit(tx, subject, actor)


def _record(
    tx: Transaction, audit: Audit, release: Release, result: InspectionResult, on: date, actor: str
) -> None:
    earlier = findings_of(tx, Finding.release_id == release.id)
    same_day = [(each.seen, each.note) for each in earlier if each.inspected_on == on]
    if same_day[-1:] == [(result.seen, result.note)]:
        return
    finding = Finding(
        audit=audit, release=release, inspected_on=on, inspector=actor, **vars(result)
    )
    tx.session.add(finding)
    # Visits may be entered out of order, so their days decide which came later.
    if result.seen:
        for each in earlier:
            if each.is_open and each.inspected_on <= on:
                each.resolved_at = tx.now
    elif any(each.seen and each.inspected_on > on for each in earlier):
        finding.resolved_at = tx.now
    audits.call_off_visit(tx, release.id)
    facts = {"audit": audit.reference, "release": release.reference, "seen": result.seen, "on": on}
    entries.append(tx, audit.id, "inspected", actor, **facts)
    entries.append(tx, release.id, "inspected", actor, **facts, note=result.note)
    review_later(tx, release.id)
