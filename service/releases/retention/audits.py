"""Opening an audit, and recording what the operator says."""

from collections.abc import Mapping
from datetime import date, datetime

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import attachments, entries, private_links
from service.core.journal.records import open_record
from service.releases.confirmations import arrival_of_paper
from service.releases.models import Release
from service.releases.retention import audit_reminders, issued
from service.releases.retention.audit_reminders import awaited, is_outstanding
from service.releases.retention.models import Audit, AuditItem
from service.releases.retention.record_keepers import still_kept
from service.town.facilities.models import Facility

AUDIT = "audit"
SCAN = "attestation"

#: A release stands for itself only while it has no registered facility.
Subject = Facility | Release


def subject_of(tx: Transaction, release: Release) -> Subject:
    return tx.session.get_one(Facility, release.facility_id) if release.facility_id else release


def kept_by(tx: Transaction, subject: Subject) -> list[Release]:
    column = Release.facility_id if isinstance(subject, Facility) else Release.id
    return list(tx.session.scalars(still_kept(tx).where(column == subject.id)))


def audits_of(tx: Transaction, subject: Subject, most: int | None = 10) -> list[Audit]:
    """Newest first. A facility's include those of any that was merged into it."""
    if isinstance(subject, Facility):
        same = (Facility.id == subject.id) | (Facility.merged_into_id == subject.id)
        its = Audit.facility_id.in_(sa.select(Facility.id).where(same))
    else:
        its = Audit.id.in_(sa.select(AuditItem.audit_id).filter_by(release_id=subject.id))
    query = sa.select(Audit).where(its).order_by(Audit.id.desc())
    return list(tx.session.scalars(query.limit(most)))


def outstanding(tx: Transaction, subject: Subject) -> Audit | None:
    return next((each for each in audits_of(tx, subject) if is_outstanding(tx, each)), None)


def open_audit(tx: Transaction, subject: Subject, actor: str) -> Audit:
    if not (releases := kept_by(tx, subject)):
        raise Refusal("audit_pages.nothing_to_audit")
    audit = Audit(
        record=open_record(tx, AUDIT, "A"),
        facility=subject if isinstance(subject, Facility) else None,
        business_days=tx.town.audits.business_days,
        citation=tx.town.retention.citation,
        items=[AuditItem(release=release) for release in releases],
    )
    tx.session.add(audit)
    tx.session.flush()
    references = [release.reference for release in releases]
    entries.append(tx, audit.id, "audit_opened", actor, releases=references)
    return audit


def request_attestation(tx: Transaction, subject: Subject, actor: str) -> Audit:
    """While an earlier request is outstanding, that one is returned and nothing is sent."""
    if (audit := outstanding(tx, subject)) and audit_reminders.sync_deadlines(tx, audit):
        return audit
    audit = open_audit(tx, subject, actor)
    audit.requested_at = tx.now
    owed = audit_reminders.sync_deadlines(tx, audit)
    assert owed
    for each in (audit.id, *(item.release_id for item in audit.items)):
        entries.append(tx, each, "audit_requested", actor, audit=audit.reference, due=owed.due_on)
    audit_reminders.ask(tx, audit, owed, audit_reminders.REQUEST)
    return audit


def combine_requests(tx: Transaction, facility: Facility, actor: str) -> None:
    """After a merge. The request that is due last takes in the rest, so nobody's time is cut."""
    standing = (each for each in audits_of(tx, facility, None) if is_outstanding(tx, each))
    asked = {each: owed for each in standing if (owed := audit_reminders.sync_deadlines(tx, each))}
    if len(asked) < 2:
        return
    kept, *others = sorted(asked, key=lambda each: (asked[each].due_at, each.id), reverse=True)
    details = {"audit": kept.reference, "due": asked[kept].due_on}
    for audit in others:
        covered = {item.release_id for item in kept.items}
        taken = [item.release for item in awaited(tx, audit) if item.release_id not in covered]
        kept.items += [AuditItem(release=release) for release in taken]
        for release in taken:
            entries.append(tx, release.id, "audit_requested", actor, **details)
        entries.append(tx, kept.id, "audit_took_in", actor, audit=audit.reference)
        waive(tx, audit, tx.phrase("audits", "taken_in", by=kept.reference), actor)
        # An answer through one of these would not count for the request that stands.
        for link in private_links.live_links(tx, audit.id, audit_reminders.LINK_PURPOSE):
            private_links.revoke(tx, audit.id, audit_reminders.LINK_PURPOSE, link.holder)
    audit_reminders.ask(tx, kept, asked[kept], audit_reminders.REQUEST)


def ask_again(tx: Transaction, audit: Audit, actor: str) -> None:
    if not (owed := audit_reminders.sync_deadlines(tx, audit)):
        raise Refusal("audit_pages.nothing_to_chase")
    before = len(audit_reminders.messages_of(tx, audit))
    if not audit_reminders.ask(tx, audit, owed, audit_reminders.REMINDER):
        raise Refusal("audit_pages.nobody_to_ask")
    if len(audit_reminders.messages_of(tx, audit)) == before:
        raise Refusal("audit_pages.asked_today")
    entries.append(tx, audit.id, "audit_chased", actor)


def attest(
    tx: Transaction,
    audit: Audit,
    on_site: Mapping[int, bool],
    signed_by: str,
    actor: str,
    *,
    on_paper_at: datetime | None = None,
) -> None:
    """`on_site` is by release id. A later answer corrects an earlier, as does another's paper."""
    changed = [
        item
        for item in audit_reminders.live_items(tx, audit)
        if item.release_id in on_site
        and (on_site[item.release_id] != item.on_site or _is_news(tx, item, signed_by, on_paper_at))
    ]
    said = {"audit": audit.reference, "paper": bool(on_paper_at)}
    for item in changed:
        answer = on_site[item.release_id]
        call_off_visit(tx, item.release_id)
        item.on_site, item.wants_visit = answer, not answer
        item.signed_by, item.attested_at = signed_by, on_paper_at or tx.now
        facts = said | {"on_site": answer, "release": item.release.reference}
        # Names stay out of the audit's journal, which may outlive the release.
        entries.append(tx, audit.id, "attested", actor, **facts)
        entries.append(tx, item.release_id, "attested", actor, **facts, signed_by=signed_by)
    if changed and on_paper_at:
        audit.attested_at = audit.attested_at and min(audit.attested_at, max(_answered(audit)))
    audit_reminders.sync_deadlines(tx, audit)
    lacking = [item.release.reference for item in changed if not item.on_site]
    if lacking and not on_paper_at:
        # Once a day for the same records, however often the answer is changed.
        round = f"{tx.today} {' '.join(lacking[:20])}"
        audit_reminders.tell_desk(tx, audit, audit_reminders.NOT_ON_SITE, lacking, round)


def _answered(audit: Audit) -> list[datetime]:
    return [item.attested_at for item in audit.items if item.attested_at]


def _is_news(
    tx: Transaction, item: AuditItem, signed_by: str, on_paper_at: datetime | None
) -> bool:
    if not (on_paper_at and item.attested_at):
        return False
    days = {at.astimezone(tx.town.zone).date() for at in (on_paper_at, item.attested_at)}
    return signed_by != item.signed_by or len(days) > 1


def take_back_answer(
    tx: Transaction, audit: Audit, release_id: int, reason: str, actor: str
) -> None:
    item = next((each for each in audit.items if each.release_id == release_id), None)
    if not (item and item.attested_at):
        raise Refusal("audit_pages.taken_back_already")
    item.on_site, item.signed_by, item.attested_at, item.wants_visit = None, "", None, False
    facts = {"audit": audit.reference, "release": item.release.reference}
    entries.append(tx, audit.id, "attestation_withdrawn", actor, **facts)
    entries.append(tx, release_id, "attestation_withdrawn", actor, **facts, reason=reason)
    audit_reminders.reopen(tx, audit)
    issued.compare_audit(tx, audit)


def attest_on_paper(
    tx: Transaction,
    audit: Audit,
    on_site: Mapping[int, bool],
    signed_by: str,
    received_on: date,
    scan: bytes,
    actor: str,
) -> None:
    if not audit.requested_at:
        raise Refusal("audit_pages.not_requested")
    if not on_site:
        raise Refusal("audit_pages.no_answers")
    if on_site.keys() - {item.release_id for item in audit_reminders.live_items(tx, audit)}:
        raise Refusal("audit_pages.records_changed")
    at = arrival_of_paper(tx, received_on, audit.requested_at, say("audit_pages.paper_too_early"))
    if scan:
        attachments.file_scan(tx, audit.id, SCAN, f"{audit.reference}-attestation", scan, actor)
    attest(tx, audit, on_site, signed_by, actor, on_paper_at=at)


def waive(tx: Transaction, audit: Audit, reason: str, actor: str) -> None:
    if not is_outstanding(tx, audit):
        raise Refusal("audit_pages.nothing_to_waive")
    audit.waived_at = tx.now
    entries.append(tx, audit.id, "audit_waived", actor, reason=reason)
    audit_reminders.sync_deadlines(tx, audit)
    issued.compare_audit(tx, audit)


def take_back_waiver(tx: Transaction, audit: Audit, reason: str, actor: str) -> None:
    if not audit.waived_at:
        raise Refusal("audit_pages.taken_back_already")
    for item in audit_reminders.live_items(tx, audit):
        if other := outstanding(tx, subject_of(tx, item.release)):
            raise Refusal("audit_pages.asked_since", other=other)
    audit.waived_at = None
    entries.append(tx, audit.id, "audit_unwaived", actor, reason=reason)
    audit_reminders.reopen(tx, audit)
    issued.compare_audit(tx, audit)


def call_off_visit(tx: Transaction, release_id: int) -> None:
    flagged = sa.select(AuditItem).filter_by(release_id=release_id, wants_visit=True)
    for item in tx.session.scalars(flagged):
        item.wants_visit = False
