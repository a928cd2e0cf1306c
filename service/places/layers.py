"""Loading a layer: resource areas, drains or the town's outline."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import shapely
import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Installation
from service.places.map_files.features import refuse_any, text_of
from service.places.map_files.reading import Map, read_map, under_a_cap
from service.places.shapes.models import LayerFeature, LayerKind, Source
from service.places.shapes.storing import ImportedShapes, live_sources, row_of, store
from service.toolkit.spreadsheets.import_plans import tally
from service.toolkit.staging.batches import Row
from workflows.town.profile import Town

KINDS = (LayerKind.RESOURCE, LayerKind.DRAIN, LayerKind.TOWN)

_RESOURCE = re.compile(
    r"wetland|resource|vernal|pool|pond|marsh|swamp|stream|brook|river|flood|beach|dune|hydro"
    r"|spring|watershed|coastal"
)
_DRAIN = re.compile(r"drain|catch ?basin|outfall|culvert|manhole|storm ?(water|sewer)|inlet")
_TOWN = re.compile(r"\btown ?(line|bound|outline|survey)|^towns?( poly\w*)?$|municipal bound")
_OUTLINE = re.compile(r"boundar|outline|border")


@dataclass(frozen=True)
class _LayerFile:
    rows: list[Row]
    kind: LayerKind
    system: str
    warnings: list[str]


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
    _, same = _live(installation, name)
    chosen = LayerKind(kind) if kind else same[0].kind if same else None
    read = under_a_cap(_read, installation.town, content, name, chosen, crs, member)
    seen, same = _live(installation, name)
    replaced = [each for each in seen if each in same or (replace and each.kind is read.kind)]
    with installation.reading() as tx:
        of_those = LayerFeature.source_id.in_([each.id for each in replaced])
        before = _numbered(tx.session.scalars(sa.select(LayerFeature.digest).where(of_those)))
    counts = tally(before, _numbered(row["digest"] for row in read.rows), replace=True)
    done = ImportedShapes(
        **counts, name=name, kind=read.kind, system=read.system, warnings=read.warnings
    )
    store(installation, done, read.rows, actor, seen=seen, replaced=replaced)
    return done


def _live(installation: Installation, name: str) -> tuple[Sequence[Source], list[Source]]:
    """All that is live, and the layers of that name."""
    with installation.reading() as tx:
        seen = live_sources(tx)
    return seen, [s for s in seen if s.kind in KINDS and s.name.casefold() == name.casefold()]


def _read(
    town: Town,
    content: bytes,
    name: str,
    kind: LayerKind | None,
    crs: str | None,
    member: str | None,
) -> _LayerFile:
    read = read_map(town, content, crs=crs, member=member)
    kind = kind or _likely_kind(name, read, town.name)
    if kind is LayerKind.TOWN:
        faults = [
            feature.blamed(say("maps.outline_not_area", shape=geometry.geom_type))
            for feature, geometry in read.shapes
            if shapely.get_dimensions(geometry) != 2
        ]
        refuse_any(faults)
    rows = [row_of(geometry, name=feature.name) for feature, geometry in read.shapes]
    return _LayerFile(rows, kind, read.system, read.collection.warnings)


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
