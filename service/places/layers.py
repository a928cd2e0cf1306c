"""Loading a layer: resource areas, drains or the town's outline."""

import re
from collections import Counter
from collections.abc import Iterable

import shapely
import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Installation
from service.places.map_files.features import refuse_any, text_of
from service.places.map_files.reading import Map, read_map
from service.places.shapes.models import LayerFeature, LayerKind
from service.places.shapes.storing import ImportedShapes, live_sources, row_of, store
from service.toolkit.spreadsheets.import_plans import tally

KINDS = (LayerKind.RESOURCE, LayerKind.DRAIN, LayerKind.TOWN)

_RESOURCE = re.compile(
    r"wetland|resource|vernal|pool|pond|marsh|swamp|stream|brook|river|flood|beach|dune|hydro"
    r"|spring|watershed|coastal"
)
_DRAIN = re.compile(r"drain|catch ?basin|outfall|culvert|manhole|storm ?(water|sewer)|inlet")
_TOWN = re.compile(r"\btown ?(line|bound|outline|survey)|^towns?( poly\w*)?$|municipal bound")
_OUTLINE = re.compile(r"boundar|outline|border")


def import_layer(
    installation: Installation,
    content: bytes,
    actor: str,
    *,
    name: str,
    kind: str | None = "resource",
    crs: str | None = None,
    member: str | None = None,
    replace: bool = False,
) -> ImportedShapes:
    """Takes the place of the layer of that name, or with `replace` of all of its kind.

    With no `kind`, it keeps that layer's, or else is judged by its name and shapes.
    """
    if not (name := text_of(name)):
        raise Refusal("maps.no_name", field="name")
    if kind is not None and kind not in KINDS:
        raise Refusal("maps.bad_kind", kinds=KINDS, field="kind")
    read = read_map(installation.town, content, crs=crs, member=member)
    rows = [row_of(geometry, name=feature.name) for feature, geometry in read.shapes]
    with installation.reading() as tx:
        seen = live_sources(tx)
        same = [s for s in seen if s.kind in KINDS and s.name.casefold() == name.casefold()]
        chosen = LayerKind(kind) if kind else same[0].kind if same else None
        chosen = chosen or _likely_kind(name, read, installation.town.name)
        replaced = [each for each in seen if each in same or (replace and each.kind is chosen)]
        of_those = LayerFeature.source_id.in_([each.id for each in replaced])
        before = _numbered(tx.session.scalars(sa.select(LayerFeature.digest).where(of_those)))
    if chosen is LayerKind.TOWN:
        faults = [
            feature.blamed(say("maps.outline_not_area", shape=geometry.geom_type))
            for feature, geometry in read.shapes
            if shapely.get_dimensions(geometry) != 2
        ]
        refuse_any(faults)
    counts = tally(before, _numbered(row["digest"] for row in rows), replace=True)
    warnings = read.collection.warnings
    done = ImportedShapes(**counts, name=name, kind=chosen, system=read.system, warnings=warnings)
    store(installation, done, rows, actor, seen=seen, replaced=replaced)
    return done


def _numbered(digests: Iterable[str]) -> dict[tuple[str, int], None]:
    """A layer's features have no ids, and two may be alike."""
    return {(each, n): None for each, times in Counter(digests).items() for n in range(times)}


def _likely_kind(name: str, read: Map, town: str) -> LayerKind:
    """When in doubt a resource, since that is the kind that raises a warning."""
    words = re.sub(r"[\W_]+", " ", name).casefold().strip()
    if _RESOURCE.search(words):
        return LayerKind.RESOURCE
    dimensions = {shapely.get_dimensions(geometry) for _, geometry in read.shapes}
    if dimensions == {2}:
        named = {feature.name.casefold() for feature, _ in read.shapes}
        is_of_town = town.casefold() in named or words.startswith(f"{town.casefold()} b")
        if _TOWN.search(words) or (_OUTLINE.search(words) and is_of_town):
            return LayerKind.TOWN
    described = all(_DRAIN.search(feature.name.casefold()) for feature, _ in read.shapes)
    return LayerKind.DRAIN if described or _DRAIN.search(words) else LayerKind.RESOURCE
