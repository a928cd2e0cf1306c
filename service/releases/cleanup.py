"""§ 290-9A: staff's finding that a release was contained, and that it was cleaned up.

The times are columns, for figures. The words are kept only in the journal, where the latest stands.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.releases import closing
from service.releases.models import Release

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
    said = {line.details.get("work"): line.details for line in lines}
    return {
        work: CleanupFinding(
            at, *(said.get(work, {}).get(name, "") for name in ("done_by", "what"))
        )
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


def withdraw(tx: Transaction, release: Release, work: Work, actor: str) -> None:
    if not getattr(release, _COLUMNS[work]):
        return
    setattr(release, _COLUMNS[work], None)
    entries.append(tx, release.id, _WITHDRAWN, actor, work=work)
    if work is Work.CLEANUP:
        closing.reopen_because(tx, release, "not_cleaned_up")


def _check_time(tx: Transaction, release: Release, work: Work, at: datetime) -> None:
    if at > tx.now + _CLOCK_SKEW:
        raise Refusal("release_refusals.work_in_future", field="at")
    if at < release.notified_at - timedelta(days=_DAYS_BEFORE_NOTICE):
        raise Refusal("release_refusals.work_too_early", days=_DAYS_BEFORE_NOTICE, field="at")
    if work is Work.CLEANUP and release.contained_at and at < release.contained_at:
        raise Refusal("release_refusals.before_containment", field="at")
    if work is Work.CONTAINMENT and release.cleaned_up_at and at > release.cleaned_up_at:
        raise Refusal("release_refusals.after_cleanup", field="at")
