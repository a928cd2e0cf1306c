"""Telling the bodies of a release: at once, or on the next business day."""

import logging
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.languages import ENGLISH, language_of
from service.core.obligations import timers
from service.core.obligations.ledger import calendar_of
from service.core.outbox import queue
from service.core.outbox.models import Message, Rank
from service.core.providers.sending import Channel
from service.places.drains.tracing import sure_outfall
from service.places.locating import place_of
from service.releases import alert_bundling
from service.releases.agency_calls import gravest_materials_first, guide_for
from service.releases.alerts import sending
from service.releases.alerts.acknowledgements import LEAD_SILENT
from service.releases.alerts.admin_warnings import warn_administrator
from service.releases.alerts.briefing import Briefing
from service.releases.alerts.models import Alert, Ending
from service.releases.models import Release
from service.town.contacts import directory
from workflows.common.places import Doubt, map_url
from workflows.conversation.updates import Weight
from workflows.releases.duties import (
    IMMEDIATE_NOTICE,
    ROUTINE_NOTICE,
    alerted_bodies,
    routine_send_times,
)
from workflows.releases.sightings import is_sighting
from workflows.town.profile import Via

#: Among a release's unusable answers: why a call paged without words that could be relied on.
CALL_DOUBT = "call"


def briefing_of(tx: Transaction, release: Release) -> Briefing:
    unusable = release.unusable_answers or {}
    was_raised = release.urgent_since != release.received_at
    was_missed = release.via in (Via.TEXT, Via.EMAIL) and release.notified_at < release.received_at
    return Briefing(
        reference=release.reference,
        hazard_class=release.hazard_class,
        reported_at=release.notified_at,
        description=release.description,
        note=unusable.get(CALL_DOUBT, ""),
        raised_at=release.urgent_since if was_raised else None,
        is_late=was_missed and not was_raised,
        materials=tuple(gravest_materials_first(tx, release)),
        gallons=release.gallons,
        pounds=release.pounds,
        amount=release.amount,
        guide=guide_for(tx, release),
        place=release.location,
        reached_water=release.reached_water,
        facility=release.facility_name,
        reporter=release.reporter_name,
        language="" if release.language == ENGLISH else language_of(release.language).english_name,
        call_back_phone=release.reporter_phone,
        call_back_email=release.reporter_email,
        mistyped=tuple(typed for name, typed in unusable.items() if name.startswith("reporter_")),
        additions=tuple(addition.text for addition in release.additions),
        **_whereabouts(tx, release),
    )


def _whereabouts(tx: Transaction, release: Release) -> dict[str, Any]:
    place, town = place_of(tx, release.id), tx.town
    point = (place.latitude, place.longitude) if place else (None, None)
    found = {"address": place.address, "doubt": place.doubt or ""} if place else {}
    if point[0] is not None:
        found["point"] = f"{point[0]:.5f},{point[1]:.5f}"
    if place and place.is_at_vague_pin:
        found["doubt"] = found["doubt"] or "vague_pin"
    # Only a release's own alert keeps what it named, so that it can be taken back.
    has_own_alert = release.urgent_since and not release.record.bundled_in
    if has_own_alert and not is_sighting(f"{release.description} {release.location}"):
        found["outfall"] = sure_outfall(tx, place)
    if release.location or "point" in found:
        name = "" if place and place.doubt is Doubt.OUTSIDE_TOWN else town.name
        found["map_url"] = map_url(town.map_search_url, name, town.state, release.location, *point)
    return found


log = logging.getLogger(__name__)

NOTICE = "notice"
#: A copy for a body that already knew.
FOR_THE_FILE = "for_the_file"
NOTICE_DUE = "notice_due"
_ASKED_WHERE = (Via.TEXT, Via.EMAIL, Via.PHONE)


def notify(tx: Transaction, release: Release) -> None:
    """Queue whatever is due to a body that has had nothing yet. It is safe to repeat."""
    if release.is_imported:
        return
    if release.held and alert_bundling.is_news(tx, release):
        release.held = False
        for addition in release.additions:
            addition.passed_on_at = addition.passed_on_at or tx.now  # The alert carries them.
    if release.no_release_at or release.held:
        return
    earlier = notices_of(tx, release)
    served = {body for each in earlier if each.is_live for body in each.bodies}
    if release.urgent_since:
        _alert(tx, release, served, tried={each.address for each in earlier})
    else:
        _send_routine(tx, release, served)


def _alert(tx: Transaction, release: Release, served: set[str], tried: set[str]) -> None:
    terms, briefing = release.terms, briefing_of(tx, release)
    if not (alert := alert_of(tx, release)):
        minutes = tx.town.escalation.tell_reporter_after_minutes
        timers.set_timer(tx, release.id, LEAD_SILENT, tx.now + timedelta(minutes=minutes))
        if alert_bundling.hold_if_flooded(tx, release):
            return
        alert = sending.open_alert(tx, release.id, briefing, IMMEDIATE_NOTICE)
    elif alert.id == release.id:
        sending.rebrief(tx, alert, briefing)
    knew = tx.town.with_copies(release.already_told)
    answered = {row.body for row in alert.pages if row.acknowledged_at}
    owed = tx.town.with_copies(alerted_bodies(release.reached_water, terms))
    unserved = [body for body in owed if body not in served | answered]
    to_page = [body for body in unserved if body not in knew]
    if (
        release.is_long_past
        or alert.ended_at
        or tx.now - alert.opened_at > sending.WORTH_WAKING_FOR
    ):
        # The time for paging is over, but not the duty to give notice.
        sending.send_alert(tx, alert, directory.letter_routes(tx, to_page), alert.first_round)
    else:
        # It was only passed on in writing, under a date that has since been corrected.
        unpaged = [body for body in owed if body not in knew] if not alert.pages else to_page
        # With nobody new to try, a page that is under way or given up is left as it is.
        worth_trying = [
            body
            for body in unpaged
            if not alert.page_of(body)
            or any(route.address not in tried for route in directory.alert_routes(tx, [body]))
        ]
        sending.page(tx, alert, worth_trying)
    copies = directory.letter_routes(tx, (body for body in unserved if body in knew))
    if by_email := [route for route in copies if route.channel is Channel.EMAIL]:
        sending.send_briefing(tx, release.id, FOR_THE_FILE, by_email, briefing)
    note_unreachable(tx, release, (body for body in terms.immediate_notice.to if body in to_page))


def alert_of(tx: Transaction, release: Release) -> Alert | None:
    """The alert that was opened for the release's present class."""
    if not release.urgent_since:
        return None
    alert = tx.session.get(Alert, release.alert_id)
    is_current = alert and alert.opened_at >= release.urgent_since
    return alert if alert and is_current and alert.ending is not Ending.LOWERED else None


def _send_routine(tx: Transaction, release: Release, served: set[str]) -> None:
    times = {body: at for body, at in routine_times(tx, release).items() if body not in served}
    due = [body for body, at in times.items() if at <= tx.now]
    routes = directory.letter_routes(tx, (b for b in tx.town.with_copies(due) if b not in served))
    sending.send_briefing(
        tx, release.id, NOTICE, routes, briefing_of(tx, release), meets=ROUTINE_NOTICE
    )
    note_unreachable(tx, release, (body for body in due if body not in release.already_told))
    if later := [at for at in times.values() if at > tx.now]:
        timers.set_timer(tx, release.id, NOTICE_DUE, min(later))


def follow_up(
    tx: Transaction,
    release: Release,
    name: str,
    told: list[Message],
    round: str,
    weight: Weight = Weight.NEWS,
    **context: Any,
) -> None:
    """Later news, for those who were told."""
    routes, briefing = sending.routes_of(tx, told), briefing_of(tx, release)
    # News of each report in a flood would be a flood of its own. A texter's first answer, though,
    # is usually where it is. And news of last week's spill wakes nobody.
    is_first_answer = release.via in _ASKED_WHERE and len(release.additions) == 1
    is_old = tx.now - (release.urgent_since or release.received_at) > sending.WORTH_WAKING_FOR
    is_minor = is_old or (release.record.bundled_in and not is_first_answer)
    if weight is Weight.ASIDE or (weight is Weight.NEWS and is_minor):
        routes = [route for route in routes if route.channel is Channel.EMAIL]
    if weight is Weight.WORSE and release.urgent_since:
        # The shift may have changed since the alert.
        bodies = (body for each in told if each.is_live for body in each.bodies)
        routes = directory.merged([*routes, *sending.on_watch(tx, bodies)])
    urgent = bool(release.urgent_since)
    rank = Rank.ALERT if urgent and weight is Weight.WORSE else None
    sending.send_briefing(
        tx, release.id, name, routes, briefing, round=round, urgent=urgent, rank=rank, **context
    )
    if (alert := alert_of(tx, release)) and alert.id == release.id:
        sending.rebrief(tx, alert, briefing)


def routine_times(tx: Transaction, release: Release) -> dict[str, datetime]:
    calendar = calendar_of(tx, release.record)
    times = routine_send_times(
        release.notified_at, release.reached_water, release.terms, tx.town, calendar
    )
    return {body: min(at, release.hastened_at or at) for body, at in times.items()}


def note_unreachable(tx: Transaction, release: Release, bodies: Iterable[str]) -> None:
    """The obligation stays open, so the board and the health check show it until it is mended."""
    missing = directory.unreachable(tx, bodies)
    noted = entries.read(tx, release.id, "nobody_to_reach") if missing else []
    if missing and not any(line.details.get("bodies") == missing for line in noted):
        log.error("%s: there is nobody to tell for %s.", release.reference, ", ".join(missing))
        entries.append(tx, release.id, "nobody_to_reach", entries.SYSTEM, bodies=missing)
        warn_administrator(tx, "nobody", about=",".join(missing), bodies=missing)


def notices_of(tx: Transaction, release: Release) -> list[Message]:
    """The messages that tell of the present class, or of a higher one."""
    found = queue.messages_of(tx, release.id, NOTICE, sending.ALERT, FOR_THE_FILE)
    if release.alert_id != release.id:
        found += queue.messages_of(tx, release.alert_id, sending.ALERT)
    if since := release.urgent_since:
        return [each for each in found if each.cause != NOTICE and each.created_at >= since]
    return found


def told_at(tx: Transaction, release: Release) -> dict[str, datetime]:
    told = [(body, release.notified_at) for body in release.already_told]
    if alert := alert_of(tx, release):
        told += [(row.body, row.acknowledged_at) for row in alert.pages if row.acknowledged_at]
    for message in notices_of(tx, release):
        if message.meets and message.told_at:
            told += [(body, message.told_at) for body in message.bodies]
    return dict(sorted(told, key=lambda each: each[1], reverse=True))
