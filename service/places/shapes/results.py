"""What measuring hands out. Geometries are in longitude and latitude."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from service.places.shapes.models import LayerKind

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry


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


@dataclass(frozen=True)
class Layer:
    name: str
    kind: LayerKind
    count: int
    when: datetime
