"""What lies around a report and upstream of it. None of it is found to be the cause."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta
from functools import cache, lru_cache
from typing import Generic, TypeVar

import sqlalchemy as sa

from service import limits
from service.core.installation import Transaction
from service.places.addresses.gazetteer import Gazetteer, current_gazetteer
from service.places.addresses.matching import match
from service.places.addresses.spelling import words_of
from service.places.drains.answers import Catchment, LatLon, Spot, spot_of, spot_of_address
from service.places.drains.tracing import drains_to
from service.places.models import Place
from service.releases.lookup import notified_within
from service.releases.models import Release
from service.town.facilities.models import Facility
from workflows.common.places import FEET_PER_METER, meters_between, on_plane

Row = TypeVar("Row", Release, Facility)
Box = tuple[LatLon, LatLon]

#: In a flood, only the latest of the reports in an area are looked at.
_MOST_READ = 200


@dataclass(frozen=True)
class Placed(Generic[Row]):
    row: Row
    spot: Spot
    #: In a straight line, from the report or from the outfall.
    feet: float
    #: Upstream, whether it surely drains to the outfall.
    is_sure: bool = True


@dataclass(frozen=True)
class Sources:
    """All that is known above one outfall."""

    catchment: Catchment
    facilities: list[Placed[Facility]]
    reports: list[Placed[Release]]


def reports_near(tx: Transaction, release: Release, spot: Spot) -> list[Placed[Release]]:
    """The latest first."""
    here = spot.latitude, spot.longitude
    recent = _recent(tx, release, box_around(here, limits.NEARBY_FEET))
    placed = (Placed(other, at, _feet(here, at)) for other, at in recent)
    return [each for each in placed if each.feet <= limits.NEARBY_FEET]


def sources_of(
    tx: Transaction,
    release: Release,
    catchment: Catchment,
    register: Iterable[tuple[Facility, Spot | None]],
) -> Sources:
    outfall, ((south, west), (north, east)) = catchment.outfall, catchment.bounds

    def draining(rows: Iterable[tuple[Row, Spot | None]]) -> list[Placed[Row]]:
        return [
            Placed(row, at, _feet((outfall.latitude, outfall.longitude), at), bool(does))
            for row, at in rows
            if at and south <= at.latitude <= north and west <= at.longitude <= east
            if (does := drains_to(tx, at, outfall)) is not False
        ]

    facilities = sorted(draining(register), key=lambda each: each.feet)
    return Sources(catchment, facilities, draining(_recent(tx, release, catchment.bounds)))


def placed_register(tx: Transaction) -> list[tuple[Facility, Spot | None]]:
    """Each facility that is open. One whose address is not on the Town's list has no spot."""
    gazetteer = current_gazetteer(tx)
    rows = tx.session.scalars(sa.select(Facility).filter_by(merged_into_id=None, retired_at=None))
    return [(row, _finder(gazetteer)(row.address) if gazetteer else None) for row in rows]


@lru_cache(maxsize=1)
def _finder(gazetteer: Gazetteer) -> Callable[[str], Spot | None]:
    """An open page asks again every few seconds."""

    @cache
    def find(address: str) -> Spot | None:
        found = match(gazetteer, words_of(address))
        point = found.point if found else None
        return spot_of_address(point.latitude, point.longitude) if point else None

    return find


def _recent(tx: Transaction, release: Release, box: Box) -> list[tuple[Release, Spot]]:
    (south, west), (north, east) = box
    days = timedelta(days=limits.NEARBY_DAYS)
    query = (
        sa.select(Release, Place)
        .join(Place, Place.record_id == Release.id)
        .where(notified_within([(release.notified_at - days, release.notified_at + days)]))
        .where(Place.latitude.between(south, north), Place.longitude.between(west, east))
        .where(Release.id != release.id, Release.no_release_at.is_(None))
        .order_by(Release.notified_at.desc(), Release.id.desc())
        .limit(_MOST_READ)
    )
    return [(other, at) for other, place in tx.session.execute(query) if (at := spot_of(place))]


def box_around(point: LatLon, feet: float) -> Box:
    latitude, longitude = point
    per_degree = on_plane(1, 1, latitude) * FEET_PER_METER
    up, across = feet / per_degree.imag, feet / per_degree.real
    return (latitude - up, longitude - across), (latitude + up, longitude + across)


def _feet(point: LatLon, spot: Spot) -> float:
    return meters_between(point, (spot.latitude, spot.longitude)) * FEET_PER_METER
