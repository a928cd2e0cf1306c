"""§ 290-9A: staff's findings of containment and cleanup, and closing a release.

A release is closed only while nothing is owed, so later news can open it again.
The times are columns, for figures. The words are kept only in the journal, where the latest stands.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.obligations.ledger import obligations_of
from service.releases.models import Release
from service.releases.notices import alert_of
from workflows.releases.duties import (
    AGENCY_CALL,
    CONFIRMATION,
    IMMEDIATE_NOTICE,
    ROUTINE_NOTICE,
    is_raised,
)


class ClosingStep(StrEnum):
    """What stands in the way of closing, the most pressing first."""

    NOTICE = "notice"
    ANSWER = "answer"
    AGENCY_CALL = "agency_call"
    CONFIRMATION = "confirmation"


def steps_left(tx: Transaction, release: Release) -> list[ClosingStep]:
    owed = {row.kind for row in obligations_of(tx, release.id) if row.is_unsettled}
    alert = None if release.no_release_at else alert_of(tx, release)
    pages = alert.pages if alert and not alert.ended_at else []
    is_left = {
        ClosingStep.NOTICE: bool(owed & {IMMEDIATE_NOTICE, ROUTINE_NOTICE}),
        ClosingStep.ANSWER: any(
            page.must_acknowledge and not page.acknowledged_at for page in pages
        ),
        ClosingStep.AGENCY_CALL: AGENCY_CALL in owed,
        ClosingStep.CONFIRMATION: CONFIRMATION in owed,
    }
    return [step for step in ClosingStep if is_left[step]]


def close(tx: Transaction, release: Release, reason: str, actor: str) -> bool:
    """The facility's retention runs on. False if it was closed already."""
    if release.closed_at:
        return False
    if steps := steps_left(tx, release):
        raise Refusal.worded(tx.phrase("release_refusals", "cannot_close", steps=steps))
    if not (release.cleaned_up_at or release.no_release_at or reason):
        raise Refusal("release_refusals.no_cleanup", field="reason")
    release.closed_at = tx.now
    entries.append(tx, release.id, "release_closed", actor, reason=reason)
    return True


def reopen(tx: Transaction, release: Release, reason: str, actor: str) -> bool:
    """It pages nobody. False if it was open already."""
    if not release.closed_at:
        return False
    release.closed_at = None
    entries.append(tx, release.id, "release_reopened", actor, reason=reason)
    return True


def reopen_because(tx: Transaction, release: Release, cause: str) -> None:
    reopen(tx, release, tx.phrase("causes_to_reopen", cause), entries.SYSTEM)


@contextmanager
def kept_true(tx: Transaction, release: Release) -> Iterator[None]:
    """Around a change: reopens a closed release that it makes worse, or leaves with a duty."""
    if not release.closed_at:
        yield
        return
    hazard_class, was_nothing = release.hazard_class, release.no_release_at
    gallons, pounds, was_in_water = release.gallons, release.pounds, release.reached_water
    yield
    if is_raised(hazard_class, release.hazard_class):
        reopen_because(tx, release, "raised")
    elif (
        (was_nothing and not release.no_release_at)
        or (release.reached_water and not was_in_water)
        or _has_grown(gallons, release.gallons)
        or _has_grown(pounds, release.pounds)
    ):
        reopen_because(tx, release, "worse")
    elif steps_left(tx, release):
        reopen_because(tx, release, "owed")


def _has_grown(before: float | None, after: float | None) -> bool:
    return bool(before and after and after > before)


_RECORDED, _WITHDRAWN = "work_recorded", "work_withdrawn"
#: People contain a spill before they report it, but not by a season.
_DAYS_BEFORE_NOTICE = 90
_CLOCK_SKEW = timedelta(minutes=5)


class Work(StrEnum):
    CONTAINMENT = "containment"
    CLEANUP = "cleanup"


_COLUMNS = {Work.CONTAINMENT: "contained_at", Work.CLEANUP: "cleaned_up_at"}


@dataclass(frozen=True)
class CleanupFinding:
    at: datetime
    done_by: str
    what: str


def findings_of(tx: Transaction, release: Release) -> dict[Work, CleanupFinding]:
    times = {work: at for work, column in _COLUMNS.items() if (at := getattr(release, column))}
    lines = entries.read(tx, release.id, _RECORDED) if times else []
    done_by = {line.details.get("work"): line.details.get("done_by", "") for line in lines}
    what = {line.details.get("work"): line.details.get("what", "") for line in lines}
    return {
        work: CleanupFinding(at, done_by.get(work, ""), what.get(work, ""))
        for work, at in times.items()
    }


def record(
    tx: Transaction, release: Release, work: Work, finding: CleanupFinding, actor: str
) -> None:
    """A second finding corrects the first."""
    earlier = findings_of(tx, release).get(work)
    if finding == earlier:
        return
    _check_time(tx, release, work, finding.at)
    setattr(release, _COLUMNS[work], finding.at)
    said = vars(finding) | {"when": tx.phrase("upkeep", "time", at=finding.at)}
    entries.append(tx, release.id, _RECORDED, actor, work=work, corrects=bool(earlier), **said)


def withdraw(tx: Transaction, release: Release, work: Work, reason: str, actor: str) -> None:
    if not getattr(release, _COLUMNS[work]):
        raise Refusal("taking_back.gone")
    setattr(release, _COLUMNS[work], None)
    entries.append(tx, release.id, _WITHDRAWN, actor, work=work, reason=reason)
    if work is Work.CLEANUP:
        reopen_because(tx, release, "not_cleaned_up")


def _check_time(tx: Transaction, release: Release, work: Work, at: datetime) -> None:
    if at > tx.now + _CLOCK_SKEW:
        raise Refusal("release_refusals.work_in_future", field="at")
    if at < release.notified_at - timedelta(days=_DAYS_BEFORE_NOTICE):
        raise Refusal("release_refusals.work_too_early", days=_DAYS_BEFORE_NOTICE, field="at")
    if work is Work.CLEANUP and release.contained_at and at < release.contained_at:
        raise Refusal("release_refusals.before_containment", field="at")
    if work is Work.CONTAINMENT and release.cleaned_up_at and at > release.cleaned_up_at:
        raise Refusal("release_refusals.after_cleanup", field="at")
