"""Flood control for public reports. None is dropped or refused; some wait a minute for a summary.

Only reports that were paged singly count towards the overall limit, so a noisy sender uses up a
few of its places at most, and delays nobody else.
"""

from collections.abc import Sequence
from datetime import timedelta

import sqlalchemy as sa

from service import limits
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.models import Record
from service.core.journal.records import town_record
from service.core.obligations import timers
from service.core.outbox.quotas import Quota
from service.releases.alerts.briefing import Briefing
from service.releases.models import Release

SUMMARY = "summary"
SUMMARY_DUE = "summary_due"
WINDOW = timedelta(minutes=limits.FLOOD_WINDOW_MINUTES)
FLOOD = Quota(WINDOW, limits.FLOOD_OVERALL, limits.FLOOD_PER_SENDER)


def hold_if_flooded(tx: Transaction, release: Release) -> bool:
    paged = sa.select(Release.sender).join(Record).where(Release.id != release.id)
    singly = paged.where(Release.sender != "", ~Release.held, Record.bundled_in.is_(None))
    if not (release.sender and FLOOD.is_used_up(tx, release.sender, singly, Release.urgent_since)):
        return False
    release.held = True
    entries.append(tx, release.id, "held", entries.SYSTEM)
    timers.set_timer(tx, town_record(tx).id, SUMMARY_DUE, tx.now + timedelta(minutes=1), keep=True)
    return True


def gist(members: Sequence[Briefing]) -> str:
    """Each different spill once, the rarest first: it is the one that a crowd would bury."""
    groups: dict[tuple[str, ...], list[Briefing]] = {}
    for member in members:
        key = (*member.materials[:1], member.place or member.description[:60])
        groups.setdefault(key, []).append(member)
    return "; ".join(
        f"{group[0].reference} {', '.join(key)}" + (f" (x{len(group)})" if group[1:] else "")
        for key, group in sorted(groups.items(), key=lambda each: len(each[1]))
    )
