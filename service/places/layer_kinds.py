"""A layer's kind. A wrong one sends false alerts, so it is never guessed."""

import math
import re
from collections.abc import Sequence
from statistics import median

import shapely

from service.core.errors import Refusal
from service.core.glossary import say
from service.places.map_files.features import Feature
from service.places.shapes.models import LayerKind
from workflows.town.profile import Town

#: A name that says this, and nothing else, leaves no doubt.
_PLAIN_NAMES = {
    LayerKind.RESOURCE: r"(wetland )?resource areas?|wetlands?|vernal pools?|salt marsh(es)?",
    LayerKind.DRAIN: r"(storm ?)?drains?|catch ?basins?|outfalls?|storm ?water|storm sewers?",
    LayerKind.TOWN: r"(town )?boundary|town (outline|line)",
}
_FILLER = frozenset({"dep", "massdep", "massgis", "layer", "poly", "arc", "pt", "of"})
#: In square miles. Few towns are smaller, and few wetlands are larger.
_TOWN_SIZE = 2
_MILES_IN_A_DEGREE = 69


def certain(town: Town, name: str, features: Sequence[Feature]) -> LayerKind | None:
    """Only where the name is plain and the shapes agree with it."""
    words = re.findall(r"[a-z]+", name.casefold().replace(town.name.casefold(), " "))
    said = " ".join(word for word in words if word not in _FILLER)
    areas = [each for each in features if each.geometry.area]
    agrees = {
        LayerKind.RESOURCE: all(_square_miles(each) < _TOWN_SIZE for each in areas),
        LayerKind.DRAIN: not areas,
        LayerKind.TOWN: all(each.name.casefold() == town.name.casefold() for each in features)
        and len(areas) == len(features),
    }
    plain = (kind for kind, pattern in _PLAIN_NAMES.items() if re.fullmatch(pattern, said))
    return next((kind for kind in plain if agrees[kind]), None)


def check_resource(town: Town, features: Sequence[Feature]) -> list[str]:
    """Refuses towns' outlines, whoever says that they are resource areas. Else gives warnings."""
    sizes = [_square_miles(each) for each in features]
    if max(sizes) < _TOWN_SIZE:
        return []
    ours = {town.name.upper(), f"TOWN OF {town.name.upper()}"}
    naming = {key for each in features for key, said in each.fields.items() if said.upper() in ours}
    for key in naming:
        largest: dict[str, float] = {}
        for feature, size in zip(features, sizes, strict=True):
            named = feature.fields.get(key, "")
            largest[named] = max(size, largest.get(named, 0))
        if len(largest) > 1 and median(largest.values()) >= _TOWN_SIZE:
            raise Refusal("maps.towns_as_resource", field="kind")
    return [say("maps.vast", miles=round(max(sizes)))]


def _square_miles(feature: Feature) -> float:
    shrunk = math.cos(math.radians(feature.geometry.bounds[1]))
    return float(shapely.area(feature.geometry)) * shrunk * _MILES_IN_A_DEGREE**2
