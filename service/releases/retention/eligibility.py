"""Whether the Town may yet dispose of its copy of a release."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Entry, Record
from service.core.obligations.ledger import UNSETTLED, business_calendar
from service.core.obligations.models import Obligation
from service.core.outbox.models import Message
from service.releases.facility_matching import MATCHED, UNMATCHED
from service.releases.lookup import kept_on_site_until, live_obligation
from service.releases.models import IMPORTED, Release
from service.releases.retention import holds
from service.releases.retention.findings import open_findings
from service.releases.retention.leave_to_discard import PERIOD_ENDED, WITHDRAWN
from service.releases.retention.models import AuditItem, Finding
from workflows.releases.duties import AGENCY_FORM, RETENTION
from workflows.releases.retention import town_keeps_until

#: In a summary's or an audit's journal: one of its releases was disposed of.
PART_ERASED = "part_erased"
_COPIED = ("evidence_pack_made", "public_copy_made")
_REFILED = (MATCHED, UNMATCHED, "facility_moved", "facility_ruled_out", "facility_type_followed")
#: Keeping, copying or refiling a record does not restart the time for which it is kept.
HAPPENED = sa.and_(
    Entry.kind.not_in((holds.PLACED, holds.LIFTED, PERIOD_ENDED, WITHDRAWN, PART_ERASED)),
    Entry.kind.not_in((*_COPIED, *_REFILED, IMPORTED)),
    ~Entry.kind.startswith("message_"),
)

# Cases and complaints are layers above this one, so their tables are known only by name.
CASES = sa.table("cases", sa.column("id"), sa.column("source_id"), sa.column("closed_on"))
COMPLAINTS = sa.table("complaints", sa.column("id"), sa.column("release_id"), sa.column("case_id"))


class DisposalBar(StrEnum):
    TOO_SOON = "too_soon"
    HELD = "held"
    #: The summary's messages, whose words would go, are that release's proof of notice too.
    SHARED_WITH_HELD = "shared_with_held"
    OWED = "owed"
    MISSING = "missing"
    SENDING = "sending"
    IN_A_CASE = "in_a_case"


@dataclass(frozen=True)
class DisposalStatus:
    release: Release
    last_active_on: date
    kept_until: date
    bars: list[DisposalBar]


def standing_of(tx: Transaction, release: Release) -> DisposalStatus:
    calendar = business_calendar(tx)
    ids = [release.id, *companions_of(tx, release)]
    last = tx.session.scalar(
        sa.select(sa.func.max(Entry.at)).where(Entry.record_id.in_(ids), HAPPENED)
    )
    last_active_on = calendar.local_date(max(last or release.received_at, release.last_written_at))
    on_site = live_obligation(tx, release, RETENTION)
    on_site_until = on_site.due_on if on_site else None
    if release.is_imported:
        on_site_until = kept_on_site_until(tx.town, release)
    until = town_keeps_until(last_active_on, on_site_until, tx.town.town_copy)
    # The state's form is only advice, and the Town may never hear that it was filed.
    owed = sa.exists().where(
        Obligation.record_id.in_(ids), UNSETTLED, Obligation.kind != AGENCY_FORM
    )
    sending = sa.exists().where(Message.record_id.in_(ids), Message.due_at.is_not(None))
    applies = {
        DisposalBar.TOO_SOON: tx.today <= until,
        DisposalBar.HELD: holds.holds_over(tx, release.id),
        DisposalBar.SHARED_WITH_HELD: any(
            holds.holds_over(tx, each) for each in _siblings(tx, release)
        ),
        DisposalBar.OWED: tx.session.scalar(sa.select(owed)),
        DisposalBar.MISSING: open_findings(
            tx, Finding.release_id == release.id, Finding.referred_to.is_(None)
        ),
        DisposalBar.SENDING: tx.session.scalar(sa.select(sending)),
        DisposalBar.IN_A_CASE: _has_open_case(tx, release),
    }
    return DisposalStatus(
        release, last_active_on, until, [bar for bar in DisposalBar if applies[bar]]
    )


def old_enough(tx: Transaction, after_id: int, most: int) -> list[Release]:
    """Those that may have had their time, oldest first. `standing_of` has the last word."""
    quiet_since: datetime = tx.now - timedelta(days=365 * tx.town.town_copy.years)
    active = sa.exists().where(Entry.record_id == Release.id, Entry.at > quiet_since, HAPPENED)
    query = sa.select(Release).where(
        Release.id > after_id,
        Release.received_at <= quiet_since,
        Release.last_written_at <= quiet_since,
        Release.disposed_at.is_(None),
        ~active,
    )
    return list(tx.session.scalars(query.order_by(Release.id).limit(most)))


def companions_of(tx: Transaction, release: Release) -> list[int]:
    """The audits and the summary that speak of it. Each goes with the last of its releases."""
    ids = tx.session.scalars(sa.select(AuditItem.audit_id).filter_by(release_id=release.id))
    return [*ids, *filter(None, [release.record.bundled_in])]


def _has_open_case(tx: Transaction, release: Release) -> bool:
    """One that came of it, its complaint or its missing record, or of an order in such a case."""
    referred = sa.select(Finding.referred_to).filter_by(release_id=release.id)
    complained = sa.select(COMPLAINTS.c.case_id).where(COMPLAINTS.c.release_id == release.id)
    opened = sa.select(CASES.c.id).where(CASES.c.source_id == release.id)
    its: sa.ColumnElement[bool] = CASES.c.id.in_(sa.union(opened, referred, complained))
    while cases := tx.session.execute(sa.select(CASES).where(its)).all():
        if any(each.closed_on is None for each in cases):
            return True
        its = CASES.c.source_id.in_([each.id for each in cases])
    return False


def _siblings(tx: Transaction, release: Release) -> list[int]:
    if not (summary_id := release.record.bundled_in):
        return []
    others = sa.select(Record.id).where(Record.bundled_in == summary_id, Record.id != release.id)
    return list(tx.session.scalars(others))
