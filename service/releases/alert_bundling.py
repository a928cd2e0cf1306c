"""Flood control for public reports. None is dropped or refused; some wait a minute for a summary.

Only reports that were paged singly count towards the overall limit, so a noisy sender uses up a
few of its places at most, and delays nobody else. A hazard that is news never waits.
"""

from collections import Counter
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
from service.materials.reading import reader
from service.releases.agency_calls import has_gas
from service.releases.models import Release
from workflows.triage import HazardClass

SUMMARY = "summary"
SUMMARY_DUE = "summary_due"
WINDOW = timedelta(minutes=limits.FLOOD_WINDOW_MINUTES)
#: So a crowd's guesses at one slick can page only a few times more.
_MUCH_MORE = 2
FLOOD = Quota(WINDOW, limits.FLOOD_OVERALL, limits.FLOOD_PER_SENDER)


def hold_if_flooded(tx: Transaction, release: Release) -> bool:
    paged = sa.select(Release.sender).join(Record).where(Release.id != release.id)
    singly = paged.where(Release.sender != "", ~Release.held, Record.bundled_in.is_(None))
    if not (release.sender and FLOOD.is_used_up(tx, release.sender, singly, Release.urgent_since)):
        return False
    if is_news(tx, release):
        return False
    release.held = True
    entries.append(tx, release.id, "held", entries.SYSTEM)
    timers.set_timer(tx, town_record(tx).id, SUMMARY_DUE, tx.now + timedelta(minutes=1), keep=True)
    return True


def is_news(tx: Transaction, release: Release) -> bool:
    """Whether it is graver than what was paged in the last few minutes, or different in kind."""
    read = reader(tx)
    paged = tx.session.execute(
        sa.select(Release.materials, Release.gallons, Release.location, Release.description).where(
            Release.id != release.id,
            Release.urgent_since > tx.now - WINDOW,
            Release.no_release_at.is_(None),
            ~Release.held,
        )
    ).all()
    for hazard in read.hazards(release.materials):
        amounts = [each.gallons or 0 for each in paged if hazard in each.materials]
        if not amounts or (release.gallons or 0) > _MUCH_MORE * max(amounts):
            return True
    there = (each.description for each in paged if each.location == release.location)
    return _is_danger(tx, release) and not any(read(words).is_danger for words in there)


def _is_danger(tx: Transaction, release: Release) -> bool:
    told = (release.description, *(each.text for each in release.additions))
    return any(reader(tx)(words).is_danger for words in told)


def gravest_first(tx: Transaction, held: Sequence[Release]) -> list[Release]:
    """Among equals the least reported leads: it is the one that a crowd would bury."""
    reports_of = Counter((*each.materials, each.location) for each in held)

    def gravity(release: Release) -> tuple[float, ...]:
        return (
            _is_danger(tx, release),
            release.hazard_class is HazardClass.HAZARDOUS,
            has_gas(tx, release),
            bool(release.reached_water),
            release.gallons or 0,
            -reports_of[*release.materials, release.location],
        )

    return sorted(held, key=gravity, reverse=True)
