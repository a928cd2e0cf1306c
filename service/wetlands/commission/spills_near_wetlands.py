"""Telling Conservation of a release in or near a resource area.

A background job measures and holds no lock, so no map can delay an alert or fail a report.
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from service.core.installation import Installation, Transaction
from service.core.journal import entries
from service.core.obligations.timers import BackgroundJob, Due, Handler, set_timer
from service.core.outbox import queue
from service.core.outbox.models import Message
from service.core.providers.sending import Channel
from service.places.locating import PLACED, place_of
from service.releases import notices
from service.releases.alerts import sending
from service.releases.models import Release
from service.releases.notices import briefing_of
from service.town.contacts import directory
from service.wetlands.commission.resource_checks import survey_place
from service.wetlands.permits.lookup import wetlands_rules

NEAR_WETLAND = "near_wetland"
TELL = "tell_conservation"
_NEAR, _NOT_NEAR = "near_resource_area", "no_longer_near_resource_area"
_TOLD, _KNEW, _UNREACHABLE = "conservation_told", "conservation_knew", "conservation_unreachable"
_MOST_HITS = 10
_RETRY = timedelta(minutes=15)
#: Long enough for someone to enter a contact after a weekend.
_RETRY_FOR = timedelta(days=4)
_WORTH_WAKING_FOR = timedelta(days=1)


def check(installation: Installation, due: Due) -> Callable[[Transaction], None]:
    with installation.reading() as tx:
        if not _release(tx, due):
            return lambda tx: None
        found = survey_place(tx, place_of(tx, due.record_id)).hits[:_MOST_HITS]
    hits = [{"name": hit.name or hit.layer, "feet": round(hit.feet, 1)} for hit in found]

    def finish(tx: Transaction) -> None:
        if _release(tx, due) and hits != _hits_on_record(tx, due.record_id):
            kind = _NEAR if hits else _NOT_NEAR
            entries.append(tx, due.record_id, kind, entries.SYSTEM, hits=hits)
        tell(tx, due)

    return finish


def tell(tx: Transaction, due: Due) -> None:
    """It is safe to repeat."""
    release, hits = _release(tx, due), _hits_on_record(tx, due.record_id)
    if not release or not hits or release.no_release_at:
        return
    desk = wetlands_rules(tx).desk
    if live := [each for each in messages_to_desk(tx, release) if each.is_live]:
        if not any(each.cause == NEAR_WETLAND for each in live):
            _note(tx, release, _KNEW, desk)
    elif desk in release.already_told:
        _note(tx, release, _KNEW, desk)
    elif directory.unreachable(tx, [desk]):
        _note(tx, release, _UNREACHABLE, desk)
        if tx.now - release.received_at < _RETRY_FOR:
            set_timer(tx, release.id, TELL, tx.now + _RETRY)
    elif later := _wait_until(tx, release, desk):
        set_timer(tx, release.id, TELL, later)
    else:
        _send(tx, release, desk, hits)


def messages_to_desk(tx: Transaction, release: Release) -> list[Message]:
    """Word of a release that has since become urgent does not count."""
    since = release.urgent_since or release.received_at
    own = [m for m in queue.messages_of(tx, release.id, NEAR_WETLAND) if m.created_at >= since]
    desk = wetlands_rules(tx).desk
    return [each for each in (*notices.notices_of(tx, release), *own) if desk in each.bodies]


def _wait_until(tx: Transaction, release: Release, desk: str) -> datetime | None:
    if release.held:
        # The flood's summary may page them within the minute.
        return tx.now + timedelta(minutes=1)
    if release.urgent_since:
        return None
    times = notices.routine_times(tx, release)
    by_email = all(each.channel is Channel.EMAIL for each in directory.letter_routes(tx, [desk]))
    # An e-mail wakes nobody. A text or a call waits for the routine notice, which they may get.
    at = times.get(desk) or (tx.now if by_email else min(times.values(), default=tx.now))
    return min(at + timedelta(seconds=1), tx.now + _RETRY) if at > tx.now else None


def _send(tx: Transaction, release: Release, desk: str, hits: list[dict[str, Any]]) -> None:
    since = release.urgent_since
    is_fresh = since is not None and tx.now - since <= _WORTH_WAKING_FOR
    # A page for each report of a flood would be a flood of its own.
    urgent = is_fresh and not release.record.bundled_in
    routes = (directory.alert_routes if urgent else directory.letter_routes)(tx, [desk])
    round, briefing = str(release.record.journal_length), briefing_of(tx, release)
    sending.send_briefing(
        tx, release.id, NEAR_WETLAND, routes, briefing, round=round, urgent=urgent, hits=hits
    )
    entries.append(tx, release.id, _TOLD, entries.SYSTEM, body=desk)


def _release(tx: Transaction, due: Due) -> Release | None:
    """Cases and complaints are placed too."""
    release = tx.session.get(Release, due.record_id) if tx.town.wetlands else None
    return release if release and not (release.disposed_at or release.is_imported) else None


def _hits_on_record(tx: Transaction, record_id: int) -> list[dict[str, Any]]:
    lines = entries.read(tx, record_id, _NEAR, _NOT_NEAR)
    return list(lines[-1].details.get("hits", ())) if lines else []


def _note(tx: Transaction, release: Release, kind: str, desk: str) -> None:
    if not entries.read(tx, release.id, kind):
        entries.append(tx, release.id, kind, entries.SYSTEM, body=desk)


HANDLERS: dict[str, Handler] = {TELL: tell}
BACKGROUND_JOBS: dict[str, BackgroundJob] = {PLACED: check}
