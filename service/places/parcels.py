"""Loading parcels in MassGIS's Level 3 standard, or with the fields that the profile names."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, field
from functools import cache
from importlib import resources
from typing import get_args

import shapely
import sqlalchemy as sa
from shapely.geometry.base import BaseGeometry

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Installation, Transaction
from service.places.map_files.features import Fields, refuse_any, text_of
from service.places.map_files.reading import Map, read_map, under_a_cap
from service.places.shapes.measuring import Owner
from service.places.shapes.models import LayerKind, Parcel, Source
from service.places.shapes.parcel_names import spelled, tidy_id
from service.places.shapes.storing import ImportedShapes, live_sources, row_of, store
from service.toolkit.spreadsheets.import_plans import tally
from service.toolkit.staging.batches import Row
from workflows.town.profile import ParcelField, Town

_HOME = frozenset({"US", "USA", "UNITED STATES", "UNITED STATES OF AMERICA"})
_ALSO_ABROAD = frozenset(
    {"UNITED KINGDOM", "GREAT BRITAIN", "ENGLAND", "SCOTLAND", "WALES", "KOREA", "SOUTH KOREA"}
)
_CARE_OF = re.compile(r"(C/O|ATTN)\b|%", re.I)


def owners_in(record: Fields) -> list[Owner]:
    """OWN_CO is the owner's country in the standard, but many towns put a co-owner there."""
    names = [record.get("OWNER1", ""), record.get("OWNER2", "")]
    care_of = country = ""
    other = record.get("OWN_CO", "")
    plain = other.upper().replace(".", "")
    if _CARE_OF.match(other):
        care_of = other
    elif len(plain) <= 3 or plain in _HOME or plain in _countries():
        country = "" if plain in _HOME else other
    else:
        names.append(other)
    zip_code = record.get("OWN_ZIP", "")
    region = f"{record.get('OWN_STATE', '')} {zip_code if country else _zip(zip_code)}".strip()
    lines = (care_of, record.get("OWN_ADDR"), record.get("OWN_CITY"), region, country)
    address = ", ".join(filter(None, lines))
    return [Owner(name, address) for name in names if name]


def _zip(code: str) -> str:
    """New England's begin with a zero, which a column of numbers drops."""
    if code.isdecimal() and len(code) in (4, 8):
        code = f"0{code}"
    return f"{code[:5]}-{code[5:]}" if code.isdecimal() and len(code) == 9 else code


@cache
def _countries() -> frozenset[str]:
    table = resources.files("tzdata").joinpath("zoneinfo/iso3166.tab").read_text("utf-8")
    rows = (line.split("\t") for line in table.splitlines() if not line.startswith("#"))
    return frozenset(name.upper() for _, name in rows) | _ALSO_ABROAD


FIELDS = frozenset(get_args(ParcelField))
_NOT_LOTS = frozenset({"ROW", "PRIV_ROW", "RAIL_ROW", "WATER"})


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
    system: str
    warnings: list[str]


def import_parcels(
    installation: Installation,
    content: bytes,
    actor: str,
    *,
    town: str | None = None,
    crs: str | None = None,
    member: str | None = None,
    replace: bool = False,
) -> ImportedShapes:
    """Takes the place of the same town's parcels, or with `replace` of every town's."""
    read = under_a_cap(_read, installation.town, content, town, crs, member)
    now = {row["loc_id"]: row["digest"] for row in read.rows if row["is_lot"]}
    with installation.reading() as tx:
        seen = live_sources(tx)
        replaced, before = _replaced(tx, seen, now.keys(), read.name, read.town_id, replace)
    counts = tally(before, now, replace=True)
    done = ImportedShapes(
        **counts, name=read.name, kind=LayerKind.PARCELS, system=read.system, warnings=read.warnings
    )
    store(installation, done, read.rows, actor, seen=seen, replaced=replaced, town_id=read.town_id)
    return done


def _read(
    profile: Town, content: bytes, town: str | None, crs: str | None, member: str | None
) -> _ParcelFile:
    theirs = {ours: name.strip().upper() for ours, name in profile.parcel_fields.items()}
    wanted = FIELDS.union(theirs.values())
    read = read_map(profile, content, crs=crs, member=member, parcel_fields=wanted)
    for record in (*(each.fields for each in read.collection.features), *read.collection.assessed):
        record |= {ours: record[name] for ours, name in theirs.items() if name in record}
    lots, ways = _gather(read)
    warnings = [*read.collection.warnings, *_join(lots, read.collection.assessed)]
    town_id = _commonest(lot.first("TOWN_ID") for lot in lots.values())
    towns = _towns(lots.values())
    name = text_of(town).title() or _commonest(towns(lot) for lot in lots.values())
    rows = [_row(key, lot, name if town else towns(lot) or name) for key, lot in lots.items()]
    if ownerless := sum(not row["owners"] for row in rows):
        warnings.append(say("maps.ownerless", ownerless=ownerless, count=len(rows)))
    rows += [_row("", way, name if town else towns(way) or name) for way in ways]
    return _ParcelFile(rows, name, town_id, read.system, warnings)


def _gather(read: Map) -> tuple[dict[str, _Gathered], list[_Gathered]]:
    """A condominium is often one outline repeated for each owner."""
    lots: dict[str, _Gathered] = defaultdict(_Gathered)
    ways, faults = [], []
    owned = (record for record in read.collection.assessed if record.get("OWNER1"))
    assessed = {tidy_id(record.get("LOC_ID", "")) for record in owned}
    for feature, geometry in read.shapes:
        loc_id = tidy_id(feature.fields.get("LOC_ID", ""))
        # A railroad or a private way that is on the tax list has an owner to notify.
        is_owned = loc_id and (loc_id in assessed or feature.fields.get("OWNER1"))
        if shapely.get_dimensions(geometry) != 2:
            faults.append(feature.blamed(say("maps.parcel_not_area", shape=geometry.geom_type)))
        elif feature.fields.get("POLY_TYPE", "").upper() in _NOT_LOTS and not is_owned:
            ways.append(_Gathered([geometry], [feature.fields]))
        elif loc_id:
            lots[loc_id].outlines.append(geometry)
            lots[loc_id].records.append(feature.fields)
        else:
            faults.append(feature.blamed(say("maps.no_loc_id")))
    refuse_any(faults)
    if not lots:
        raise Refusal("maps.no_parcels")
    return dict(lots), ways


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
    names = {key: _commonest(named) for key, named in cities.items() if key}
    return lambda lot: names.get(lot.first("TOWN_ID")) or lot.first("CITY").title()


def _commonest(values: Iterable[str]) -> str:
    counts = Counter(filter(None, values))
    return max(sorted(counts), key=counts.__getitem__, default="")


def _row(loc_id: str, lot: _Gathered, town: str) -> Row:
    outlines = list(dict.fromkeys(lot.outlines))
    addresses = sorted({_site_address(record) for record in lot.records} - {""})
    number = lot.first("MAP_PAR_ID") or lot.first("PROP_ID")
    names = [number, *addresses, *(record.get("PROP_ID", "") for record in lot.records)]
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
        words=f"|{'|'.join(dict.fromkeys(spelled(name) for name in names if name))}|",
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
