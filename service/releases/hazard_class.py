"""Changing a release's class, and finding that there was none."""

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.obligations.timers import set_timer
from service.core.outbox import queue
from service.core.outbox.models import Message
from service.places.locating import PLACED
from service.releases import notices, reporter_messages
from service.releases.alerts import acknowledgements, sending
from service.releases.alerts.models import Ending
from service.releases.deadlines import sync_deadlines
from service.releases.models import Release
from service.releases.notices import alert_of
from workflows.releases.duties import is_raised
from workflows.triage import HazardClass

#: The message that tells a reporter of "no release", or that it was taken back.
FINDING = "finding"


def reclassify(
    tx: Transaction, release: Release, hazard_class: HazardClass, reason: str, actor: str
) -> None:
    """This also takes back a finding of "no release"."""
    is_settled = not (release.class_doubtful or release.no_release_at)
    if hazard_class is release.hazard_class and is_settled:
        raise Refusal("release_refusals.same_class", field="hazard_class")
    if is_raised(hazard_class, release.hazard_class) and not reason:
        raise Refusal("release_refusals.why_lowered", field="reason")
    release.sender = ""  # Flood control holds back nothing that staff have looked at.
    change_class(tx, release, hazard_class, actor, reason)
    notices.notify(tx, release)
    sync_deadlines(tx, release)


def change_class(
    tx: Transaction, release: Release, new: HazardClass, actor: str, reason: str
) -> None:
    old, told, alert = release.hazard_class, notices.notices_of(tx, release), alert_of(tx, release)
    # Called off, or only a line in a summary: either way nobody is waiting for news of it.
    unwatched = alert and (alert.ended_at or alert.id != release.id)
    called_off = release.no_release_at or (unwatched and is_raised(old, new))
    release.hazard_class, release.class_doubtful = new, False
    _take_back_finding(tx, release)
    entries.append(tx, release.id, "reclassified", actor, was=old, to=new, reason=reason)
    if new.is_urgent and (called_off or not old.is_urgent):
        _page_afresh(tx, release)
    elif old.is_urgent and not new.is_urgent:
        release.urgent_since, release.held = None, False
        if alert and alert.id == release.id:
            acknowledgements.end(tx, alert, Ending.LOWERED, actor)
            queue.cancel(tx, release.id, Message.cause == sending.ALERT)
        round = str(release.record.journal_length)
        notices.follow_up(tx, release, sending.LOWERED, told, round=round, story=reason)


def reopen(tx: Transaction, release: Release) -> None:
    _take_back_finding(tx, release)
    entries.append(tx, release.id, "reopened", entries.SYSTEM)
    _page_afresh(tx, release)


def undo_stand_down(tx: Transaction, release: Release, reason: str, actor: str) -> None:
    """All were sent home, so all are paged again."""
    alert = alert_of(tx, release)
    if not alert or alert.ending is not Ending.STOOD_DOWN:
        raise Refusal("taking_back.gone")
    entries.append(tx, release.id, "stand_down_undone", actor, reason=reason)
    release.sender = ""  # Flood control holds back nothing that staff have looked at.
    _page_afresh(tx, release)
    notices.notify(tx, release)
    sync_deadlines(tx, release)


def _page_afresh(tx: Transaction, release: Release) -> None:
    """Those who knew of it took it for less than it is."""
    release.urgent_since, release.already_told, release.record.bundled_in = tx.now, [], None
    for addition in release.additions:
        addition.passed_on_at = addition.passed_on_at or tx.now  # The alert carries them.
    queue.cancel(tx, release.id, Message.cause == notices.NOTICE)
    set_timer(tx, release.id, PLACED, tx.now)


def find_no_release(tx: Transaction, release: Release, actor: str) -> None:
    """Nothing was released, so nothing more is owed and nobody is chased."""
    if not release.no_release_at:
        release.no_release_at, release.held = tx.now, False
        entries.append(tx, release.id, "no_release", actor)
        queue.cancel(tx, release.id, Message.cause == notices.NOTICE)
        sync_deadlines(tx, release)
        _tell_reporter(tx, release)


def undo_no_release(tx: Transaction, release: Release, actor: str, *, pages_again: bool) -> None:
    _take_back_finding(tx, release)
    entries.append(tx, release.id, "no_release_undone", actor)
    if pages_again and release.hazard_class.is_urgent:
        release.sender = ""  # Flood control holds back nothing that a responder has looked at.
        _page_afresh(tx, release)
    notices.notify(tx, release)
    sync_deadlines(tx, release)


def _take_back_finding(tx: Transaction, release: Release) -> None:
    if release.no_release_at:
        release.no_release_at = None
        _tell_reporter(tx, release)


def _tell_reporter(tx: Transaction, release: Release) -> None:
    """Word that has not gone yet is no longer true, and gives way."""
    queue.cancel(tx, release.id, Message.cause == FINDING)
    round, is_nothing = str(release.record.journal_length), bool(release.no_release_at)
    to = release.correspondents
    reporter_messages.write(
        tx, release, FINDING, to, round=round, at_once=True, is_nothing=is_nothing
    )
