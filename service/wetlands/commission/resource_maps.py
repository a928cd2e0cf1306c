"""A survey as its page shows it: on a map, among the drains and parcels around it."""

from dataclasses import dataclass

from service.core.installation import Transaction
from service.drawings.maps import Area, Mark
from service.drawings.shapes import Drawing
from service.places.mapping import town_map
from service.places.shapes import measuring
from service.places.shapes.measuring import Hit, Layer
from service.places.shapes.models import LayerKind
from service.wetlands.commission.resource_checks import Survey
from workflows.common.places import FEET_PER_METER, meters_between

#: The map shows this much more than was searched, so that a near miss can be seen.
_MARGIN = 2.2
#: From a map's middle to its corner, against its middle to its top.
_CORNER = 2.2


@dataclass(frozen=True)
class MappedSurvey:
    survey: Survey
    drawing: Drawing | None
    drains: list[Hit]
    #: Those that were searched.
    layers: list[Layer]


def mapped(tx: Transaction, survey: Survey) -> MappedSurvey:
    layers = [layer for layer in measuring.layers(tx) if layer.kind == LayerKind.RESOURCE]
    if survey.geometry is None:
        return MappedSurvey(survey, None, [], layers)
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
        return MappedSurvey(survey, None, drains, layers)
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
    return MappedSurvey(survey, drawing, drains, layers)
