"""Loading parcels in MassGIS's Level 3 standard, or with the fields that are named for them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any, get_args

import shapely
import sqlalchemy as sa
from shapely.geometry.base import BaseGeometry

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Installation, Transaction
from service.places.map_files.contents import Layer, chosen, layers_in, names
from service.places.map_files.features import Fault, Feature, Fields, refusal_of, text_of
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
from service.places.parcel_owners import drop_strays, owners_in
from service.places.shapes.models import LayerKind, Parcel, Source
from service.places.shapes.parcel_names import spelled, tidy_id
from service.places.shapes.storing import ImportedShapes, MapPlan, live_sources, row_of, store
from service.toolkit.spreadsheets.import_plans import quoted, tally
from service.toolkit.staging.batches import Row
from workflows.town.profile import ParcelField, Town

FIELDS: tuple[str, ...] = get_args(ParcelField)
_NOT_LOTS = frozenset({"ROW", "PRIV_ROW", "RAIL_ROW", "WATER"})
#: About a foot.
_SPECK_DEGREES = 3e-6


@dataclass
class _Gathered:
    """All that the file says of one parcel."""

    outlines: list[BaseGeometry] = field(default_factory=list)
    records: list[Fields] = field(default_factory=list)

    def first(self, name: str) -> str:
        return next((record[name] for record in self.records if name in record), "")


@dataclass(frozen=True)
class _ParcelFile:
    rows: list[Row]
    name: str
    town_id: str
    unplaced: list[str]
    report: FileReport


def import_parcels(
    installation: Installation, content: bytes, actor: str, **choices: Any
) -> ImportedShapes:
    return store(installation, plan_parcels(installation, content, **choices), actor)


def plan_parcels(
    installation: Installation,
    content: bytes,
    *,
    town: str | None = None,
    crs: str | None = None,
    member: str | None = None,
    fields: Mapping[str, str] | None = None,
    replace: bool = False,
) -> MapPlan:
    """They take the place of the same town's parcels, or with `replace` of every town's.

    `fields` gives the file's name for any of `FIELDS`, and overrules the profile.
    """
    told = {ours.strip().upper(): theirs for ours, theirs in (fields or {}).items()}
    if unknown := told.keys() - set(FIELDS):
        raise Refusal("maps.no_such_use", field="fields", name=quoted(min(unknown)), uses=FIELDS)
    read = under_a_cap(_read, installation.town, content, town, crs, member, told)
    now = {row["loc_id"]: row["digest"] for row in read.rows if row["is_lot"]}
    with installation.reading() as tx:
        seen = live_sources(tx)
        replaced, before = _replaced(tx, seen, now.keys(), read.name, read.town_id, replace)
    counts = tally(before, now, replace=True)
    done = ImportedShapes(**counts, name=read.name, kind=LayerKind.PARCELS, report=read.report)
    return MapPlan(done, read.rows, seen, replaced, read.town_id, read.unplaced)


def survey_parcels(content: bytes, member: str | None = None) -> Survey:
    return under_a_cap(_survey, content, member)


def _survey(content: bytes, member: str | None) -> Survey:
    layers = layers_in(content)
    return survey_of(layers, _likely(layers, member) + _named(_tables(layers), "assess"))


def _read(
    profile: Town,
    content: bytes,
    town: str | None,
    crs: str | None,
    member: str | None,
    told: dict[str, str],
) -> _ParcelFile:
    layers = layers_in(content)
    outlines, *others = likely = _likely(layers, member)
    if others:
        raise Refusal("map_layers.which_parcels", field="member", names=names(likely))
    named = {ours: name.strip().upper() for ours, name in (profile.parcel_fields | told).items()}
    wanted = {*FIELDS, *named.values()}
    read = read_layers(profile, [outlines], crs, wanted=wanted)
    table = _assessors_table(layers, outlines)
    assessed = [record for record in table.rows(wanted).fields if record] if table else []
    features = [*read.features, *(each.feature for each in read.left_out)]
    records = [*(each.fields for each in features), *assessed]
    check_fields(records, told.values())
    present = {name for record in records for name in record}
    # The profile speaks of the town's own file, and this may be a neighbor's.
    theirs = {ours: name for ours, name in named.items() if name in present or ours in told}
    if "OWN_CO" in theirs.values():
        theirs.setdefault("OWN_CO", "")
    take_fields(records, theirs)
    warnings = drop_strays(records)
    if not any("OWNER1" in record for record in records):
        warnings.append(say("map_layers.no_assessors"))
    lots, ways, lost = _gather(read, assessed)
    warnings += _join(lots | lost, assessed)
    town_id = _commonest(lot.first("TOWN_ID") for lot in lots.values())
    towns = _towns(lots.values())
    name = text_of(town).title() or _commonest(towns(lot) for lot in lots.values())
    rows = [_row(key, lot, name if town else towns(lot) or name) for key, lot in lots.items()]
    if ownerless := sum(not row["owners"] for row in rows):
        warnings.append(say("maps.ownerless", ownerless=ownerless, count=len(rows)))
    rows += [_row("", way, name if town else towns(way) or name) for way in ways]
    if unplaced := [_described(key, lot) for key, lot in lost.items()]:
        warnings.append(say("maps.unplaced", count=len(unplaced)))
    taken = [(ours, theirs.get(ours, ours)) for ours in FIELDS if theirs.get(ours, ours) in present]
    return _ParcelFile(rows, name, town_id, unplaced, report_of(read, warnings, taken))


def _likely(layers: Sequence[Layer], member: str | None) -> list[Layer]:
    drawn = chosen(layers, member)
    return _named(drawn, "taxpar") or _named(drawn, "parcel") or drawn


def _tables(layers: Sequence[Layer]) -> list[Layer]:
    return [layer for layer in layers if not layer.has_shapes]


def _named(layers: Sequence[Layer], word: str) -> list[Layer]:
    return [layer for layer in layers if word in layer.name.lower()]


def _assessors_table(layers: Sequence[Layer], outlines: Layer) -> Layer | None:
    tables = [each for each in _named(layers, "assess") if each is not outlines]
    its_name = outlines.name.lower().replace("taxpar", "assess")
    tables = [each for each in tables if each.name.lower() == its_name] or tables
    tables = [each for each in tables if each.folder == outlines.folder] or tables
    if len(tables := _tables(tables) or tables) > 1:
        raise Refusal("map_layers.several_tables", names=names(tables))
    return tables[0] if tables else None


def _gather(
    read: Placed, assessed: list[Fields]
) -> tuple[dict[str, _Gathered], list[_Gathered], dict[str, _Gathered]]:
    """The parcels, the ways and waters, and the parcels that have no place on the map.

    A condominium is often one outline repeated for each owner.
    """
    if not any("LOC_ID" in feature.fields for feature in read.features):
        raise Refusal("maps.no_loc_ids", field="fields")
    _keep_whatever_has_a_place(read)
    owned = {tidy_id(record.get("LOC_ID", "")) for record in assessed if record.get("OWNER1")}

    def is_way(feature: Feature) -> bool:
        loc_id = tidy_id(feature.fields.get("LOC_ID", ""))
        # A railroad or a private way that is on the tax list has an owner to notify.
        is_owned = loc_id and (loc_id in owned or feature.fields.get("OWNER1"))
        return feature.fields.get("POLY_TYPE", "").upper() in _NOT_LOTS and not is_owned

    lots: dict[str, _Gathered] = defaultdict(_Gathered)
    lost: dict[str, _Gathered] = defaultdict(_Gathered)
    ways = [_Gathered([each.geometry], [each.fields]) for each in read.features if is_way(each)]
    for feature in (each for each in read.features if not is_way(each)):
        if not (loc_id := tidy_id(feature.fields.get("LOC_ID", ""))):
            inside = feature.geometry.representative_point()
            loc_id = f"AT_{inside.y:.6f}_{inside.x:.6f}"
            read.mended.append(Fault(feature, say("maps.no_loc_id", loc_id=loc_id)))
        lots[loc_id].outlines.append(feature.geometry)
        lots[loc_id].records.append(feature.fields)
    for feature in (each.feature for each in read.left_out):
        if feature.fields and not is_way(feature):
            loc_id = tidy_id(feature.fields.get("LOC_ID", ""))
            # Another record of a parcel that is on the map has its place there.
            (lots if loc_id in lots else lost)[loc_id or f"#{feature.number}"].records.append(
                feature.fields
            )
    if not lots:
        raise Refusal("maps.no_parcels")
    return dict(lots), ways, dict(lost)


def _keep_whatever_has_a_place(read: Placed) -> None:
    """A parcel without an outline is still somebody's, and an abutter of those around it."""
    specks = [each for each in read.features if shapely.get_dimensions(each.geometry) != 2]
    if 2 * len(specks) > len(read.features):
        faults = [Fault(f, say("maps.parcel_not_area", shape=f.geometry.geom_type)) for f in specks]
        raise refusal_of(faults, "member")
    shrunk = [each.feature for each in read.left_out if not each.feature.geometry.is_empty]
    read.left_out = [each for each in read.left_out if each.feature.geometry.is_empty]
    read.features += shrunk
    for feature in specks + shrunk:
        feature.geometry = feature.geometry.convex_hull.buffer(_SPECK_DEGREES, quad_segs=1)
        read.mended.append(Fault(feature, say("maps.speck")))


def _described(loc_id: str, lot: _Gathered) -> str:
    number = lot.first("MAP_PAR_ID") or lot.first("PROP_ID") or loc_id
    address = next(filter(None, map(_site_address, lot.records)), "")
    return f"{number} ({address})" if address else number


def _join(lots: dict[str, _Gathered], assessed: list[Fields]) -> list[str]:
    unmapped = 0
    for record in assessed:
        if lot := lots.get(tidy_id(record.get("LOC_ID", ""))):
            lot.records.append(record)
        else:
            unmapped += 1
    if assessed and unmapped == len(assessed):
        raise Refusal("maps.other_town")
    return [say("maps.unmapped", unmapped=unmapped)] if unmapped else []


def _towns(lots: Iterable[_Gathered]) -> Callable[[_Gathered], str]:
    """CITY can be a village, so where there is a TOWN_ID, that decides."""
    cities = defaultdict(list)
    for lot in lots:
        cities[lot.first("TOWN_ID")].append(lot.first("CITY").title())
    towns = {key: _commonest(named) for key, named in cities.items() if key}
    return lambda lot: towns.get(lot.first("TOWN_ID")) or lot.first("CITY").title()


def _commonest(values: Iterable[str]) -> str:
    counts = Counter(filter(None, values))
    return max(sorted(counts), key=counts.__getitem__, default="")


def _row(loc_id: str, lot: _Gathered, town: str) -> Row:
    outlines = list(dict.fromkeys(lot.outlines))
    addresses = sorted({_site_address(record) for record in lot.records} - {""})
    number = lot.first("MAP_PAR_ID") or lot.first("PROP_ID")
    known_as = [number, *addresses, *(record.get("PROP_ID", "") for record in lot.records)]
    held_by = (owner for record in lot.records for owner in owners_in(record))
    return row_of(
        outlines[0] if len(outlines) == 1 else shapely.union_all(outlines),
        loc_id=loc_id,
        is_lot=bool(loc_id),
        map_par_id=number,
        # The shortest is the building's, where the others are its units'.
        site_address=min(addresses, key=len, default=""),
        town=town,
        owners=[vars(owner) for owner in dict.fromkeys(held_by)],
        words=f"|{'|'.join(dict.fromkeys(spelled(name) for name in known_as if name))}|",
    )


def _site_address(record: Fields) -> str:
    in_parts = f"{record.get('ADDR_NUM', '')} {record.get('FULL_STR', '')}"
    return record.get("SITE_ADDR") or in_parts.strip()


def _replaced(
    tx: Transaction, live: Sequence[Source], ids: Set[str], name: str, town_id: str, replace: bool
) -> tuple[list[Source], dict[str, str]]:
    """The files that this one supersedes, and their parcels' digests."""
    replaced = []
    before: dict[str, str] = {}
    for source in (each for each in live if each.kind is LayerKind.PARCELS):
        query = sa.select(Parcel.loc_id, Parcel.digest).where(Parcel.source_id == source.id)
        digests = dict(tx.session.execute(query.where(Parcel.is_lot)).all())
        if town_id and source.town_id:
            is_same = town_id == source.town_id
        elif name and source.name:
            is_same = name == source.name
        else:
            is_same = 2 * len(digests.keys() & ids) > min(len(digests), len(ids))
        if replace or is_same or digests.keys() <= ids:
            replaced.append(source)
            before |= digests
    return replaced, before
