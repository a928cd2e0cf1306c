"""What the wall shows. It is asked for every few seconds, so the map is drawn apart from it."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from service import limits
from service.app.health import measurements
from service.app.health.alert_blockers import HEARTBEAT_LOST, troubles
from service.core.installation import Transaction
from service.drawings.maps import Mark
from service.drawings.shapes import Drawing
from service.places.mapping import town_map
from service.places.models import Place
from service.releases.alerts.models import AWAITED, Alert, Page
from service.releases.alerts.open_alerts import ONGOING, OpenAlert, open_alerts
from service.releases.alerts.sending import WORTH_WAKING_FOR
from service.releases.models import Release
from service.releases.responders.scene import Scene, scene_of
from service.town.contacts import directory
from service.town.contacts.directory import ContactOnDuty


@dataclass(frozen=True)
class Picture:
    now: datetime
    alerts: list[OpenAlert]
    #: Reports that flood control holds for the next summary.
    held: int
    #: Too old for the wall. The board lists them.
    older_unanswered: int
    #: No worker is running, so no alert is going out.
    is_stopped: bool
    troubles: list[str]
    first_told: dict[str, list[ContactOnDuty]]
    #: It changes when the map must be drawn again.
    map_edition: str

    @property
    def listed(self) -> list[OpenAlert]:
        return self.alerts[: limits.ALERTS_ON_SCREEN]


def picture_of(tx: Transaction) -> Picture:
    alerts, beat_at = open_alerts(tx), measurements.last_heartbeat_at(tx)
    releases = _releases(alerts)
    facts = {(r.id, r.location, r.amount, r.gallons, *r.materials) for r in releases.values()}
    mapped = sorted(facts), _marks(tx, releases)
    return Picture(
        tx.now,
        alerts,
        held=tx.session.scalar(sa.select(sa.func.count()).where(Release.held)) or 0,
        older_unanswered=_older_unanswered(tx),
        is_stopped=not beat_at or tx.now - beat_at > HEARTBEAT_LOST,
        troubles=troubles(tx),
        first_told={b: directory.first_step(tx, b) for b in tx.town.escalation.must_acknowledge},
        # With the hour, since the distance to stay back differs by night.
        map_edition=hashlib.sha256(repr((mapped, tx.now.hour)).encode()).hexdigest()[:12],
    )


@dataclass(frozen=True)
class WallMap:
    drawing: Drawing | None
    #: If the drawing is of one spill.
    scene: Scene | None = None
    #: Open releases that it does not show.
    unplaced: int = 0


def map_of(tx: Transaction) -> WallMap:
    """The scene, if only one spill is open or has a point. Or else the whole town."""
    releases = _releases(open_alerts(tx))
    marks = _marks(tx, releases)
    for only in (releases, marks):
        if len(only) == 1 and (scene := scene_of(tx, releases[min(only)])).drawing:
            return WallMap(scene.drawing, scene, len(releases) - 1)
    drawing = town_map(tx, marks.values(), tx.phrase("screen", "map"))
    return WallMap(drawing, unplaced=len(releases) - len(marks))


def _releases(alerts: list[OpenAlert]) -> dict[int, Release]:
    return {release.id: release for each in alerts for release in each.releases}


def _marks(tx: Transaction, releases: dict[int, Release]) -> dict[int, Mark]:
    query = sa.select(Place).where(Place.record_id.in_(releases)).order_by(Place.record_id)
    found = {}
    for place in tx.session.scalars(query) if releases else ():
        if place.latitude is not None and place.longitude is not None:
            of = releases[place.record_id]
            found[of.id] = Mark(place.latitude, place.longitude, of.hazard_class, of.reference)
    return found


def _older_unanswered(tx: Transaction) -> int:
    awaited = Alert.id.in_(sa.select(Page.alert_id).where(AWAITED))
    is_older = Alert.opened_at <= tx.now - WORTH_WAKING_FOR
    ongoing = sa.select(Release.id).filter_by(id=Alert.id, **ONGOING).exists()
    return (
        tx.session.scalar(sa.select(sa.func.count(Alert.id)).where(awaited, is_older, ongoing)) or 0
    )
