"""The stored shapes within a distance: the index finds candidates, and the plane decides."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import shapely
import sqlalchemy as sa
from shapely.geometry.base import BaseGeometry

from service.core.installation import Transaction
from service.places.shapes.models import LayerFeature, Parcel, Source, StoredShape
from service.places.shapes.projection import box_around, plane_of
from service.places.shapes.spatial_index import touching

S = TypeVar("S", bound=StoredShape)

#: One shape can be all of a town's streets. Above this size, only the part at hand is measured.
_LARGE_BYTES = 16_000
#: Parcels far apart are looked up one by one, up to this many, and not by the box around them all.
_MOST_BOXES = 50


@dataclass(frozen=True)
class Near(Generic[S]):
    row: S
    geometry: BaseGeometry
    #: In feet, and of a large shape only the part at hand.
    flat: BaseGeometry
    feet: float


def parcels_near(tx: Transaction, geometry: BaseGeometry, feet: float) -> list[Near[Parcel]]:
    """Rights of way and water too. A parcel that is in two files is taken from the later."""
    rows = _candidates(tx, Parcel, geometry, feet)
    latest = {row.loc_id if row.is_lot else row.id: row for row in rows}
    return _measured(tx, list(latest.values()), geometry, feet)


def features_near(
    tx: Transaction, sources: Sequence[Source], geometry: BaseGeometry, feet: float
) -> list[Near[LayerFeature]]:
    of_sources = LayerFeature.source_id.in_([source.id for source in sources])
    return _measured(tx, _candidates(tx, LayerFeature, geometry, feet, of_sources), geometry, feet)


def _candidates(
    tx: Transaction, model: type[S], at: BaseGeometry, feet: float, *only: sa.ColumnElement[bool]
) -> list[S]:
    if at.is_empty:
        return []
    parts = list(shapely.get_parts(at))
    found = {
        row.id: row
        for part in (parts if len(parts) <= _MOST_BOXES else [at])
        for row in tx.session.scalars(
            sa.select(model).where(touching(model, box_around(part, feet)), *only)
        )
    }
    return sorted(found.values(), key=lambda row: (row.source_id, row.id))


def _measured(tx: Transaction, rows: list[S], at: BaseGeometry, feet: float) -> list[Near[S]]:
    if not rows:
        return []
    plane = plane_of(tx.town)
    window = shapely.box(*box_around(at, 2 * feet + 10))
    whole = list(shapely.from_wkb([row.wkb for row in rows]))
    at_hand = [
        geometry.intersection(window) if len(row.wkb) > _LARGE_BYTES else geometry
        for row, geometry in zip(rows, whole, strict=True)
    ]
    flats = plane.all_to_feet(at_hand)
    # To the hundredth, so that a projection's last digit cannot drop a parcel exactly at the limit.
    distances = shapely.distance(plane.to_feet(at), flats).round(2).tolist()
    measured = map(Near, rows, whole, flats, distances)
    return sorted((each for each in measured if each.feet <= feet), key=lambda each: each.feet)


#: Streets, their crossings and slivers between parcels are all narrower.
GAP_FEET = 120
#: Outlines from different surveys disagree by about this much.
_SLACK_FEET = 3


def runs_past_land(subject: BaseGeometry, feet: float, land: list[BaseGeometry]) -> bool:
    """Whether the circle reaches a void wide enough to hold a disc of `GAP_FEET`.

    All is in feet. `land` must hold what is mapped within `feet + GAP_FEET` of the subject.
    """
    radius = GAP_FEET / 2
    centers = subject.buffer(feet + radius - _SLACK_FEET)
    # A buffer of nothing dissolves parcels into blocks, in half the time that a union takes.
    blocks = shapely.GeometryCollection(land).buffer(0).simplify(1)
    return not blocks.buffer(radius, quad_segs=3).covers(centers)


def runs_past_line(
    tx: Transaction, outlines: Sequence[Source], site: BaseGeometry, feet: float
) -> bool:
    """The layer may be of the whole state, so the town is the one that the site is in."""
    near, middle = features_near(tx, outlines, site, feet), site.representative_point()
    names = {each.row.name for each in near if each.geometry.covers(middle)}
    town = shapely.union_all([each.flat for each in near if each.row.name in names])
    return not town.buffer(_SLACK_FEET).covers(plane_of(tx.town).to_feet(site).buffer(feet))
