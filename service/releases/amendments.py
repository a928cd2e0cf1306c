"""Changes to a release after its report: by the reporter, and by staff."""

from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

from service.errors import Refusal
from service.journal import entries
from service.obligations import timers
from service.obligations.timers import Due
from service.outbox import queue
from service.outbox.models import Message
from service.paging import alerts, answers
from service.paging.models import Ending
from service.providers.sending import Channel
from service.releases import notices
from service.releases.clocks import settle
from service.releases.models import Addition, Release
from service.releases.notices import alert_of
from service.site import Transaction
from workflows.releases import is_raised
from workflows.town import FacilityType
from workflows.triage import HazardClass, gallons_in, triage

UPDATE_DUE = "update_due"
#: However fast a reporter types, responders get one update in this time.
_UPDATE_GAP = timedelta(minutes=1)


@dataclass(frozen=True, kw_only=True)
class Details:
    """More about a release. What is empty or None stays as it was."""

    text: str = ""
    location: str = ""
    amount: str = ""
    reached_water: bool | None = None
    facility_name: str = ""
    facility_type: FacilityType | None = None
    reporter_responsible: bool | None = None


def add_details(tx: Transaction, release: Release, details: Details, actor: str) -> None:
    given = {name: value for name, value in asdict(details).items() if value not in ("", None)}
    text = given.pop("text", "")
    if release.reporter_responsible:
        given.pop("reporter_responsible", None)  # Once it is owned, only staff let them off.
    changed = {name: value for name, value in given.items() if getattr(release, name) != value}
    if release.additions and release.additions[-1].text == text:
        text = ""
    if not (text or changed):
        return
    for name, value in changed.items():
        setattr(release, name, value)
    entries.append(tx, release.id, "amended", actor, text=text, **changed)
    release.last_written_at = tx.now
    if news := text or tx.site.wording.render("messages/update/changes.txt", changed=changed):
        release.additions.append(Addition(at=tx.now, text=news))
        passed_on = [each.passed_on_at for each in release.additions if each.passed_on_at]
        at = max(passed_on) + _UPDATE_GAP if passed_on else tx.now
        timers.set_timer(tx, release.id, UPDATE_DUE, at, keep=True)
    release.gallons = gallons_in(details.amount) or release.gallons
    read_again(tx, release, f"{text}\n{details.amount}")
    notices.notify(tx, release)
    settle(tx, release)


def read_again(tx: Transaction, release: Release, text: str) -> None:
    """Later words can raise the class at once. Only staff lower it."""
    reading = triage(text)
    release.gallons = release.gallons or reading.gallons
    if reading.reached_water or release.reached_water is None:
        release.reached_water = reading.reached_water
    if reading.hazard_class is HazardClass.HAZARDOUS:
        release.materials = list(dict.fromkeys([*reading.materials, *release.materials]))
        if is_raised(release.hazard_class, HazardClass.HAZARDOUS):
            release.evidence = [asdict(each) for each in reading.evidence]
            _change_class(tx, release, HazardClass.HAZARDOUS, entries.SYSTEM, "")


def pass_on_updates(tx: Transaction, due: Due) -> None:
    release = tx.session.get_one(Release, due.record_id)
    fresh = [each for each in release.additions if not each.passed_on_at]
    for addition in fresh:
        addition.passed_on_at = tx.now
    if fresh:
        story = " / ".join(each.text for each in fresh)
        told = notices.notices_of(tx, release)
        _follow_up(tx, release, "update", told, round=str(fresh[-1].id), story=story)


def reclassify(
    tx: Transaction, release: Release, hazard_class: HazardClass, reason: str, actor: str
) -> None:
    """This also takes back a finding of "no release"."""
    is_settled = not (release.class_doubtful or release.no_release_at)
    if hazard_class is release.hazard_class and is_settled:
        raise Refusal("It already has that class.", field="hazard_class")
    if is_raised(hazard_class, release.hazard_class) and not reason:
        raise Refusal("Say why the class is being lowered.", field="reason")
    release.sender = ""  # Flood control holds back nothing that staff have looked at.
    _change_class(tx, release, hazard_class, actor, reason)
    notices.notify(tx, release)
    settle(tx, release)


def _change_class(
    tx: Transaction, release: Release, new: HazardClass, actor: str, reason: str
) -> None:
    old, told, alert = release.hazard_class, notices.notices_of(tx, release), alert_of(tx, release)
    called_off = release.no_release_at or (alert and alert.ended_at and is_raised(old, new))
    release.hazard_class, release.class_doubtful, release.no_release_at = new, False, None
    entries.append(tx, release.id, "reclassified", actor, was=old, to=new, reason=reason)
    if new.is_urgent and (called_off or not old.is_urgent):
        # Those who knew of it took it for less than it is, so the paging starts afresh.
        release.urgent_since, release.already_told, release.record.bundled_in = tx.now, [], None
        for addition in release.additions:
            addition.passed_on_at = addition.passed_on_at or tx.now  # The alert carries them.
        queue.cancel(tx, release.id, Message.cause == notices.NOTICE)
    elif old.is_urgent and not new.is_urgent:
        release.urgent_since, release.held = None, False
        if alert and alert.id == release.id:
            answers.end(tx, alert, Ending.LOWERED, actor)
            queue.cancel(tx, release.id, Message.cause == alerts.ALERT)
        round = str(release.record.journal_length)
        _follow_up(tx, release, "lowered", told, round=round, story=reason)


def _follow_up(
    tx: Transaction, release: Release, name: str, told: list[Message], round: str, **context: Any
) -> None:
    routes, briefing = alerts.routes_of(tx, told), notices.briefing_of(release)
    if release.record.bundled_in:
        # News of each report in a flood would be a flood of its own.
        routes = [route for route in routes if route.channel is Channel.EMAIL]
    urgent = bool(release.urgent_since)
    alerts.send_briefing(
        tx, release.id, name, routes, briefing, round=round, urgent=urgent, **context
    )


def find_no_release(tx: Transaction, release: Release, actor: str) -> None:
    """Nothing was released, so nothing more is owed and nobody is chased."""
    if not release.no_release_at:
        release.no_release_at, release.held = tx.now, False
        entries.append(tx, release.id, "no_release", actor)
        queue.cancel(tx, release.id, Message.cause == notices.NOTICE)
        settle(tx, release)


def send_now(tx: Transaction, release: Release, actor: str) -> None:
    if release.urgent_since or release.hastened_at:
        return
    release.hastened_at = tx.now
    entries.append(tx, release.id, "hastened", actor)
    notices.notify(tx, release)


def record_prevention(tx: Transaction, release: Release, prevention: str, actor: str) -> None:
    if prevention and prevention != release.prevention:
        release.prevention, release.last_written_at = prevention, tx.now
        entries.append(tx, release.id, "prevention_recorded", actor, prevention=prevention)
        settle(tx, release)
