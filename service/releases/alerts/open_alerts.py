"""The alerts that someone on watch should know of: on the wall, and at a hand-over."""

from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from service.core.installation import Transaction
from service.core.journal.models import Record
from service.releases.alerts.briefing import Briefing
from service.releases.alerts.models import Alert
from service.releases.alerts.sending import WORTH_WAKING_FOR
from service.releases.models import Release

#: A release of which all these are null.
ONGOING = dict.fromkeys(("closed_at", "cleaned_up_at", "no_release_at"))
_DRILL_LASTS = timedelta(hours=1)


@dataclass(frozen=True)
class OpenAlert:
    alert: Alert
    briefing: Briefing
    #: Those that it speaks for, and that are not closed or cleaned up. A drill has none.
    releases: list[Release]

    @property
    def is_drill(self) -> bool:
        return self.briefing.hazard_class == "drill"

    @property
    def is_awaited(self) -> bool:
        return any(page.is_awaited for page in self.alert.pages)

    @property
    def is_contained(self) -> bool:
        return bool(self.releases) and all(each.contained_at for each in self.releases)


def open_alerts(tx: Transaction) -> list[OpenAlert]:
    """Of the last day: the unanswered first, then real ones before drills, then the newest."""
    recent = Alert.opened_at > tx.now - WORTH_WAKING_FOR, Alert.ended_at.is_(None)
    alerts = tx.session.scalars(sa.select(Alert).where(*recent).options(selectinload(Alert.pages)))
    found = {alert.id: OpenAlert(alert, alert.briefing, []) for alert in alerts}
    if not found:
        return []
    theirs = sa.select(Record.id).where(Record.id.in_(found) | Record.bundled_in.in_(found))
    ongoing = sa.select(Release).filter_by(**ONGOING)
    for release in tx.session.scalars(ongoing.where(Release.id.in_(theirs)).order_by(Release.id)):
        found[release.id if release.id in found else release.alert_id].releases.append(release)
    still_open = [
        each
        for each in found.values()
        if each.releases
        or any(page.escalate_at for page in each.alert.pages)
        or (each.is_drill and tx.now - each.alert.opened_at < _DRILL_LASTS)
    ]
    still_open.sort(key=lambda each: (each.alert.opened_at, each.alert.id), reverse=True)
    return sorted(still_open, key=lambda each: (not each.is_awaited, each.is_drill))
