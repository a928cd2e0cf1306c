"""Loading a layer: resource areas, drains or the town's outline."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import shapely
import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Installation
from service.places import layer_kinds
from service.places.drains.importing import Told, TypeValue, read_drains
from service.places.map_files.contents import chosen, layers_in, names
from service.places.map_files.features import NAME_FIELDS, Fault, refusal_of, text_of
from service.places.map_files.placing import Placed
from service.places.map_files.reading import (
    Survey,
    check_fields,
    read_layers,
    survey_of,
    take_fields,
    under_a_cap,
)
from service.places.map_files.reports import FileReport, report_of
from service.places.shapes.models import LayerFeature, LayerKind, Source
from service.places.shapes.storing import ImportedShapes, MapPlan, live_sources, row_of, store
from service.toolkit.spreadsheets.import_plans import quoted, tally
from service.toolkit.staging.batches import Row
from workflows.town.profile import Town

KINDS = (LayerKind.RESOURCE, LayerKind.DRAIN, LayerKind.TOWN)


@dataclass(frozen=True)
class _LayerFile:
    rows: list[Row]
    kind: LayerKind
    report: FileReport
    types: list[TypeValue] = field(default_factory=list)
    told: Told = field(default_factory=dict)


def import_layer(
    installation: Installation, content: bytes, actor: str, **choices: Any
) -> ImportedShapes:
    return store(installation, plan_layer(installation, content, **choices), actor)


def plan_layer(
    installation: Installation,
    content: bytes,
    *,
    name: str,
    kind: str | None = "resource",
    crs: str | None = None,
    member: str | None = None,
    fields: Mapping[str, str] | None = None,
    types: Mapping[str, str] | None = None,
    replace: bool = False,
) -> MapPlan:
    """It takes the place of the layer of that name, or with `replace` of all of its kind.

    With no `kind`, it keeps that layer's, or else is refused unless its kind is certain.
    `fields` names the file's field for each use, and `types` says what a drain's type words mean.
    """
    if not (name := text_of(name)):
        raise Refusal("maps.no_name", field="name")
    if kind is not None and kind not in KINDS:
        raise Refusal("maps.bad_kind", kinds=KINDS, field="kind")
    _, same = _live(installation, name)
    known = LayerKind(kind) if kind else same[0].kind if same else None
    told = (crs, member, dict(fields or {}), dict(types or {}), same[0].told if same else {})
    read = under_a_cap(_read, installation.town, content, name, known, *told)
    seen, same = _live(installation, name)
    replaced = [each for each in seen if each in same or (replace and each.kind is read.kind)]
    with installation.reading() as tx:
        of_those = LayerFeature.source_id.in_([each.id for each in replaced])
        before = _numbered(tx.session.scalars(sa.select(LayerFeature.digest).where(of_those)))
    counts = tally(before, _numbered(row["digest"] for row in read.rows), replace=True)
    if same and not counts["unchanged"]:
        read.report.warnings.append(say("maps.namesake", name=quoted(same[0].name)))
    done = ImportedShapes(**counts, name=name, kind=read.kind, report=read.report)
    return MapPlan(done, read.rows, seen, replaced, types=read.types, told=read.told)


def survey_layer(content: bytes, member: str | None = None) -> Survey:
    return under_a_cap(_survey, content, member)


def _survey(content: bytes, member: str | None) -> Survey:
    layers = layers_in(content)
    return survey_of(layers, chosen(layers, member))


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
    fields: dict[str, str],
    types: dict[str, str],
    earlier: Told,
) -> _LayerFile:
    layers = chosen(layers_in(content), member)
    read = read_layers(town, layers, crs, may_be_far=True)
    if not (kind := kind or layer_kinds.certain(town, name, read.features)):
        raise Refusal("maps.which_kind", field="kind")
    warnings = [say("maps.far_away", town=town)] if read.is_far else []
    if kind is LayerKind.DRAIN:
        drains = read_drains(read.features, name, types=types, fields=fields, earlier=earlier)
        taken = [(each.use, each.field) for each in drains.fields]
        report = report_of(read, warnings + drains.warnings, taken)
        return _LayerFile(drains.rows, kind, report, drains.values, drains.told)
    if types or fields.keys() - {"name"}:
        raise Refusal("maps.only_for_drains", field="fields")
    if layers[1:]:
        warnings.append(say("map_layers.joined", names=names(layers)))
    if kind is LayerKind.TOWN:
        _keep_areas(read)
    else:
        warnings += layer_kinds.check_resource(town, read.features)
    records = [feature.fields for feature in read.features]
    called_by = {next((key for key in NAME_FIELDS if key in each), "") for each in records} - {""}
    if "name" in fields:
        check_fields(records, fields.values())
        take_fields(records, dict.fromkeys(NAME_FIELDS, "") | {"NAME": fields["name"]})
        called_by = {fields["name"].strip().upper()}
    rows = [row_of(feature.geometry, name=feature.name) for feature in read.features]
    taken = [("name", each) for each in sorted(called_by)]
    return _LayerFile(rows, kind, report_of(read, warnings, taken))


def _keep_areas(read: Placed) -> None:
    """The state ships its towns as areas and as lines."""
    others = [
        Fault(each, say("maps.outline_not_area", shape=each.geometry.geom_type))
        for each in read.features
        if shapely.get_dimensions(each.geometry) != 2
    ]
    if len(others) == len(read.features):
        raise refusal_of(others, "kind")
    read.features = [each for each in read.features if each.geometry.area]
    read.left_out += others


def _numbered(digests: Iterable[str]) -> dict[tuple[str, int], None]:
    """A layer's features have no ids, and two may be alike."""
    return {(each, n): None for each, times in Counter(digests).items() for n in range(times)}
