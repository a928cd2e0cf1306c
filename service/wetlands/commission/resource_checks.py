"""What the loaded layers show near a place. It is advice: only the Commission determines."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.drawings.maps import Area, Mark
from service.drawings.shapes import Drawing
from service.places.addresses.points import read_point
from service.places.locating import Place, look_up
from service.places.mapping import town_map
from service.places.shapes import measuring
from service.places.shapes.measuring import Hit, Lot
from service.places.shapes.models import LayerKind, Source
from service.wetlands.permits.lookup import wetlands_rules
from service.wetlands.permits.models import PermitFile
from workflows.common.places import FEET_PER_METER, meters_between

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

_DECIMAL = r"([-+]?\d+\.\d+)°?"
_COORDINATES = re.compile(rf"\(?{_DECIMAL}\s*[,; ]\s*{_DECIMAL}\)?")


class Unchecked(StrEnum):
    """Why nothing can be said. The glossary's [wetland_maps] words each."""

    NO_LAYER = "no_layer"
    UNLOCATED = "unlocated"
    ROUGH = "rough"
    NOT_COVERED = "not_covered"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Survey:
    feet: int
    #: What was measured from: a point, or the outline of `lots`.
    geometry: BaseGeometry | None
    label: str
    lots: Sequence[Lot]
    #: Nearest first.
    hits: list[Hit] = field(default_factory=list)
    unchecked: Unchecked | None = None
    #: `mapped` adds these. The layers are those that were searched.
    drawing: Drawing | None = None
    drains: Sequence[Hit] = ()
    layers: Sequence[Source] = ()


def survey_place(tx: Transaction, place: Place | None) -> Survey:
    if not place or place.latitude is None or place.longitude is None:
        return _survey(tx, None, "")
    point = measuring.point(place.latitude, place.longitude)
    found = _survey(tx, point, "" if place.is_at_pin else place.address)
    is_rough = place.is_at_vague_pin and not (found.hits or found.unchecked)
    return replace(found, unchecked=Unchecked.ROUGH) if is_rough else found


def survey_lots(tx: Transaction, lots: Sequence[Lot]) -> Survey:
    import shapely

    outline = shapely.union_all([lot.geometry for lot in lots])
    return _survey(tx, outline, ", ".join(map(name_of, lots)), lots)


def survey_filing(tx: Transaction, file: PermitFile) -> Survey:
    """By its parcels, or else by its address. Some of the parcels cannot speak for them all."""
    known = measuring.lots(tx, file.parcels) if file.parcels else {}
    if not known:
        return survey_place(tx, look_up(tx, file.location))
    found = survey_lots(tx, list(known.values()))
    return found if found.hits or len(known) == len(file.parcels) else _survey(tx, None, "")


def survey_words(tx: Transaction, words: str) -> tuple[Survey | None, list[Lot]]:
    """With the parcels that may be meant instead. No survey is made of one among several."""
    if typed := _COORDINATES.fullmatch(words.replace("\N{MINUS SIGN}", "-")):
        try:
            at = read_point(tx.town, {"latitude": typed[1], "longitude": typed[2]})
        except Refusal as refusal:
            raise Refusal.worded(str(refusal), field="place") from refusal
        around = measuring.lot_at(tx, *at)
        return _survey(tx, measuring.point(*at), f"{at[0]}, {at[1]}"), [around] if around else []
    lots = measuring.find_lots(tx, words)
    exact = [lot for lot in lots if lot.goes_by(words)]
    if len(exact) == 1 or len(lots) == 1:
        return survey_lots(tx, exact or lots), []
    found = survey_place(tx, look_up(tx, words))
    return (None if lots and found.geometry is None else found), lots


def name_of(lot: Lot) -> str:
    number = lot.map_par_id or lot.loc_id
    return f"{number} ({lot.site_address})" if lot.site_address else number


def _survey(
    tx: Transaction, geometry: BaseGeometry | None, label: str, lots: Sequence[Lot] = ()
) -> Survey:
    feet = wetlands_rules(tx).buffer_feet
    if geometry is None:
        why = Unchecked.UNLOCATED if measuring.has_resources(tx) else Unchecked.NO_LAYER
        return Survey(feet, None, label, lots, unchecked=why)
    check = measuring.resources_near(tx, geometry, feet)
    why = Unchecked.NOT_COVERED if check.is_checked else Unchecked.NO_LAYER
    return Survey(feet, geometry, label, lots, check.hits, None if check.is_covered else why)


#: The map shows this much more than was searched, so that a near miss can be seen.
_MARGIN = 2.2
#: From a map's middle to its corner, against its middle to its top.
_CORNER = 2.2


def mapped(tx: Transaction, survey: Survey) -> Survey:
    if survey.geometry is None:
        return survey
    west, south, east, north = survey.geometry.bounds
    middle = (south + north) / 2, (west + east) / 2
    radius = meters_between(middle, (north, east)) * FEET_PER_METER + survey.feet * _MARGIN
    center, reach = measuring.point(*middle), radius * _CORNER
    resources = measuring.resources_near(tx, center, reach).hits
    areas = [
        *(Area(hit.geometry, "resource", hit.name or hit.layer) for hit in resources),
        *(Area(hit.geometry, "drain") for hit in measuring.drains_near(tx, center, reach)),
        *(Area(lot.geometry, "parcel") for lot in measuring.lots_near(tx, center, reach)),
    ]
    drains = measuring.drains_near(tx, survey.geometry, survey.feet)
    # A bare circle on a map would be read as "nothing here".
    if not areas and survey.unchecked:
        return replace(survey, drains=drains)
    areas += [Area(lot.geometry, "subject", lot.map_par_id) for lot in survey.lots]
    areas.append(Area(measuring.buffer_of(tx, survey.geometry, survey.feet), "radius"))
    drawing = town_map(
        tx,
        [],
        tx.phrase("wetland_maps", "map", subject=survey.label, feet=survey.feet),
        areas=areas,
        around=Mark(*middle, "focus"),
        radius_feet=radius,
        legend={"radius": tx.phrase("wetland_maps", "radius", feet=survey.feet)},
        marks_center=not survey.lots,
    )
    layers = [layer for layer in measuring.layers(tx) if layer.kind == LayerKind.RESOURCE]
    return replace(survey, drawing=drawing, drains=drains, layers=layers)
