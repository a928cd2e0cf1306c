"""Finding parcels and mapped features, and measuring between them, edge to edge, in feet.

Geometries are in longitude and latitude.
shapely and pyproj are imported on first use, so a town without maps never holds them in memory.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Installation, Transaction
from service.places.shapes.models import LayerKind, Parcel, Source, live_of
from service.places.shapes.parcel_names import parts_of, spelled, tidy_id
from service.places.shapes.spatial_index import is_live

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

#: A layer's extent ends at its last wetland, which is short of where its survey ended.
COVERED_FEET = 5_280
_MOST_WORDS = 12


@dataclass(frozen=True)
class Owner:
    name: str
    #: For mail, on one line. Blank if the assessors give none.
    address: str


@dataclass(frozen=True)
class Lot:
    loc_id: str
    map_par_id: str
    site_address: str
    town: str
    owners: tuple[Owner, ...]
    geometry: BaseGeometry

    def goes_by(self, name: str) -> bool:
        return (
            tidy_id(name) == self.loc_id
            or (bool(self.map_par_id) and parts_of(name) == parts_of(self.map_par_id))
            or (bool(self.site_address) and spelled(name) == spelled(self.site_address))
        )


@dataclass(frozen=True)
class Neighborhood:
    subjects: list[Lot]
    unknown: list[str]
    #: Every other parcel within the distance, with its feet, nearest first.
    lots: list[tuple[Lot, float]]
    circle: BaseGeometry | None
    past_loaded: bool
    #: None if it cannot be known.
    past_town_line: bool | None


@dataclass(frozen=True)
class Hit:
    layer: str
    #: Blank if the layer gives the feature none.
    name: str
    feet: float
    geometry: BaseGeometry


@dataclass(frozen=True)
class Check:
    """No hits means that nothing is mapped there only if it is both checked and covered."""

    is_checked: bool
    is_covered: bool
    hits: list[Hit]


def has_parcels(tx: Transaction) -> bool:
    return bool(_sources(tx, LayerKind.PARCELS))


def unplaced_parcels(tx: Transaction) -> list[str]:
    """Those that their file gave no place on the map. Any of them could be an abutter."""
    return [name for source in _sources(tx, LayerKind.PARCELS) for name in source.unplaced]


def get_ready(installation: Installation) -> None:
    """Call it before a writing transaction that measures, or reports wait while libraries load.

    Each thread builds a projection of its own, so it is not only the first call that counts.
    """
    with installation.reading() as tx:
        corners = [(each.south, each.west) for each in _sources(tx, LayerKind.PARCELS)]
    if corners:
        from service.places.shapes.projection import plane_of

        # The measuring itself refuses a bad profile, where the refusal can be shown.
        with suppress(Refusal):
            plane_of(installation.town).to_feet(point(*corners[0]))


def has_resources(tx: Transaction) -> bool:
    return bool(_sources(tx, LayerKind.RESOURCE))


def layers(tx: Transaction) -> Sequence[Source]:
    """Parcels are not among them."""
    return _sources(tx, LayerKind.RESOURCE, LayerKind.DRAIN, LayerKind.TOWN)


def point(latitude: float, longitude: float) -> BaseGeometry:
    import shapely

    return shapely.Point(longitude, latitude)


def buffer_of(tx: Transaction, geometry: BaseGeometry, feet: float) -> BaseGeometry:
    from service.places.shapes.projection import plane_of

    plane = plane_of(tx.town)
    return plane.to_degrees(plane.to_feet(geometry).buffer(feet))


def lots(tx: Transaction, loc_ids: Iterable[str]) -> dict[str, Lot]:
    """By each id as it was given, whatever its case. Unknown ids are left out."""
    wanted = {given: tidy_id(given) for given in loc_ids}
    query = _lots().where(Parcel.loc_id.in_(set(wanted.values()))).order_by(Parcel.source_id)
    found = {parcel.loc_id: parcel for parcel in tx.session.scalars(query)}
    return {given: _lot(tx, found[key]) for given, key in wanted.items() if key in found}


def find_lots(tx: Transaction, words: str, most: int = 20) -> list[Lot]:
    """By LOC_ID, map-parcel number or site address, the closest matches first."""
    if exact := lots(tx, [words]) or lots(tx, _numbered(tx, words)[:most]):
        return list(exact.values())
    phrase = spelled(words)
    if not (typed := phrase.split()[:_MOST_WORDS]):
        return []
    # A street may be half typed, but house 1 is not house 12.
    parts = [f" {word}" if word.isalpha() and len(word) > 2 else f" {word} " for word in typed]
    is_whole, is_start = Parcel.words.contains(f"|{phrase}|"), Parcel.words.contains(f"|{phrase}")
    closeness = sa.case((is_whole, 0), (is_start, 1), else_=2)
    query = _lots().with_only_columns(Parcel.loc_id).limit(most)
    query = query.order_by(closeness, Parcel.site_address, Parcel.loc_id)
    found = (
        tx.session.scalars(query.where(Parcel.words.contains(phrase))).all()
        or tx.session.scalars(query.where(*map(Parcel.words.contains, parts))).all()
    )
    return list(lots(tx, found).values())


def _numbered(tx: Transaction, words: str) -> list[str]:
    """The ids of those whose map-parcel number this is, however either is written."""
    parts = parts_of(words)
    if not 2 <= len(parts) <= _MOST_WORDS:
        return []
    query = _lots().with_only_columns(Parcel.loc_id, Parcel.map_par_id).order_by(Parcel.loc_id)
    alike = tx.session.execute(query.where(Parcel.map_par_id.ilike(f"%{'%'.join(parts)}%")))
    return [loc_id for loc_id, number in alike if parts_of(number) == parts]


def lot_at(tx: Transaction, latitude: float, longitude: float) -> Lot | None:
    """The smallest, where parcels overlap."""
    here = lots_near(tx, point(latitude, longitude), 0)
    return min(here, key=lambda lot: lot.geometry.area, default=None)


def lots_near(tx: Transaction, geometry: BaseGeometry, feet: float) -> list[Lot]:
    """Nearest first."""
    if not has_parcels(tx):
        return []
    from service.places.shapes.nearby import parcels_near

    near = parcels_near(tx, geometry, feet)
    return [_lot(tx, each.row, each.geometry) for each in near if each.row.is_lot]


def neighbors(tx: Transaction, loc_ids: Iterable[str], feet: float) -> Neighborhood:
    given = list(dict.fromkeys(loc_ids))
    known = lots(tx, given)
    unknown = [loc_id for loc_id in given if loc_id not in known]
    subjects = {lot.loc_id: lot for lot in known.values()}
    if not subjects:
        return Neighborhood([], unknown, [], None, past_loaded=False, past_town_line=None)
    import shapely

    from service.places.shapes import nearby
    from service.places.shapes.projection import plane_of

    site = shapely.union_all([lot.geometry for lot in subjects.values()])
    flat = plane_of(tx.town).to_feet(site)
    around = nearby.parcels_near(tx, site, feet + nearby.GAP_FEET)
    inside = [each for each in around if each.feet <= feet]
    past_loaded = nearby.runs_past_land(flat, feet, [each.flat for each in around])
    past_town_line: bool | None
    if outlines := _sources(tx, LayerKind.TOWN):
        past_town_line = nearby.runs_past_line(tx, outlines, site, feet)
    elif len({(each.row.town or tx.town.name).casefold() for each in inside}) > 1:
        past_town_line = True
    else:
        past_town_line = None if past_loaded else False
    others = [
        (_lot(tx, each.row, each.geometry), each.feet)
        for each in inside
        if each.row.is_lot and each.row.loc_id not in subjects
    ]
    circle = buffer_of(tx, site, feet)
    return Neighborhood([*subjects.values()], unknown, others, circle, past_loaded, past_town_line)


def resources_near(tx: Transaction, geometry: BaseGeometry, feet: float) -> Check:
    if not (sources := _sources(tx, LayerKind.RESOURCE)):
        return Check(is_checked=False, is_covered=False, hits=[])
    from service.places.shapes.projection import box_around

    hits = _hits(tx, sources, geometry, feet)
    west, south, east, north = box_around(geometry, COVERED_FEET)
    is_covered = any(
        each.west <= east and each.east >= west and each.south <= north and each.north >= south
        for each in sources
    )
    return Check(is_checked=True, is_covered=is_covered or bool(hits), hits=hits)


def drains_near(tx: Transaction, geometry: BaseGeometry, feet: float) -> list[Hit]:
    sources = _sources(tx, LayerKind.DRAIN)
    return _hits(tx, sources, geometry, feet) if sources else []


def _hits(tx: Transaction, sources: Sequence[Source], at: BaseGeometry, feet: float) -> list[Hit]:
    from service.places.shapes.nearby import features_near

    names = {source.id: source.name for source in sources}
    return [
        Hit(names[each.row.source_id], each.row.name, each.feet, each.geometry)
        for each in features_near(tx, sources, at, feet)
    ]


def _sources(tx: Transaction, *kinds: LayerKind) -> Sequence[Source]:
    query = live_of(*kinds)
    return tx.session.scalars(query.order_by(Source.name)).all()


def _lots() -> sa.Select[Parcel]:
    return sa.select(Parcel).where(Parcel.is_lot, is_live(Parcel))


def _lot(tx: Transaction, parcel: Parcel, geometry: BaseGeometry | None = None) -> Lot:
    import shapely

    return Lot(
        parcel.loc_id,
        parcel.map_par_id,
        parcel.site_address,
        parcel.town or tx.town.name,
        tuple(Owner(**owner) for owner in parcel.owners),
        geometry or shapely.from_wkb(parcel.wkb),
    )
