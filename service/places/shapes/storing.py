"""Putting a file's shapes in place of others, all at once, without keeping reports waiting.

The shapes are written out of sight, a batch to a transaction. One small transaction then makes
them live and retires what they replace. An import that dies on the way has changed nothing that
can be seen, and the next one clears its rows away.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa
from shapely.geometry.base import BaseGeometry

from service.core.errors import Refusal
from service.core.installation import Installation, Transaction
from service.core.journal import entries
from service.core.journal.records import town_record
from service.places.shapes.models import (
    ImportStage,
    LayerFeature,
    LayerKind,
    Parcel,
    Source,
    StoredShape,
)
from service.places.shapes.spatial_index import cell_of
from service.toolkit.spreadsheets.import_plans import Imported, journal_import
from service.toolkit.staging import batches
from service.toolkit.staging.batches import Row

if TYPE_CHECKING:
    from service.places.drains.importing import TypeValue
    from service.places.map_files.reports import FileReport


@dataclass(frozen=True)
class ImportedShapes(Imported):
    name: str
    kind: LayerKind
    report: "FileReport"

    @property
    def warnings(self) -> list[str]:
        return self.report.warnings


@dataclass(frozen=True)
class MapPlan:
    """What importing a file would do."""

    done: ImportedShapes
    rows: list[Row]
    #: What was live when `replaced` was chosen from it.
    seen: Sequence[Source]
    replaced: Sequence[Source]
    town_id: str = ""
    #: As `Source.unplaced`.
    unplaced: list[str] = field(default_factory=list)
    #: What each of a drain layer's type words was taken for.
    types: "Sequence[TypeValue]" = ()
    #: As `Source.told`.
    told: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def fingerprint(self) -> str:
        """Differs if the file would by now do something else."""
        gone = [(each.id, each.imported_at) for each in self.replaced]
        digests = [row["digest"] for row in self.rows]
        said = (self.done.name, self.done.kind, self.done.counts, gone, digests)
        return hashlib.sha256(repr(said).encode()).hexdigest()


def row_of(geometry: BaseGeometry, **columns: Any) -> Row:
    west, south, east, north = box = geometry.bounds
    wkb = geometry.wkb
    digest = hashlib.blake2b(wkb + json.dumps(columns).encode(), digest_size=12).hexdigest()
    bounds = {"west": west, "south": south, "east": east, "north": north}
    return columns | bounds | {"wkb": wkb, "cell": cell_of(box), "digest": digest}


def live_sources(tx: Transaction) -> Sequence[Source]:
    return tx.session.scalars(sa.select(Source).where(Source.stage == ImportStage.LIVE)).all()


def store(
    installation: Installation,
    plan: MapPlan,
    actor: str,
    as_it_goes_live: Callable[[Transaction], object] = lambda _: None,
) -> ImportedShapes:
    done, model = plan.done, _model(plan.done.kind)
    if _is_repeat(installation, plan):
        with installation.writing() as tx:
            as_it_goes_live(tx)
        _sweep(installation)
        return done
    source_id = _begin(installation, plan)
    still_loading = partial(_still_loading, source_id=source_id, seen=plan.seen)
    insert = model.__table__.insert().values(source_id=source_id)
    batches.insert(installation, insert, plan.rows, still_loading)
    with installation.writing() as tx:
        source = still_loading(tx)
        source.stage, source.imported_at = ImportStage.LIVE, tx.now
        _retire(tx, Source.id.in_([each.id for each in plan.replaced]))
        things = "parcels" if model is Parcel else "layer"
        journal_import(tx, things, actor, name=done.name, kind=done.kind, **done.counts)
        as_it_goes_live(tx)
    _sweep(installation)
    return done


def remove(installation: Installation, source: Source, actor: str) -> None:
    """One that is gone already stays so."""
    with installation.writing() as tx:
        if any((s.id, s.imported_at) == (source.id, source.imported_at) for s in live_sources(tx)):
            _retire(tx, Source.id == source.id)
            details = {"name": source.name, "kind": source.kind, "count": source.count}
            entries.append(tx, town_record(tx).id, "map_removed", actor, **details)
    _sweep(installation)


def _model(kind: LayerKind) -> type[StoredShape]:
    return Parcel if kind is LayerKind.PARCELS else LayerFeature


def _is_repeat(installation: Installation, plan: MapPlan) -> bool:
    done, replaced = plan.done, plan.replaced
    kept = [(s.name, s.kind, s.unplaced, s.told) for s in replaced]
    if kept != [(done.name, done.kind, plan.unplaced, plan.told)]:
        return False
    model = _model(done.kind)
    with installation.reading() as tx:
        stored = tx.session.scalars(sa.select(model.digest).filter_by(source_id=replaced[0].id))
        return sorted(stored) == sorted(row["digest"] for row in plan.rows)


def _begin(installation: Installation, plan: MapPlan) -> int:
    done, rows = plan.done, plan.rows
    source = Source(
        kind=done.kind,
        name=done.name,
        town_id=plan.town_id,
        unplaced=plan.unplaced,
        told=plan.told,
        stage=ImportStage.LOADING,
        count=done.added + done.updated + done.unchanged,
        west=min(row["west"] for row in rows),
        south=min(row["south"] for row in rows),
        east=max(row["east"] for row in rows),
        north=max(row["north"] for row in rows),
    )
    with installation.writing() as tx:
        _retire(tx, Source.stage == ImportStage.LOADING)
        source.imported_at = tx.now
        tx.session.add(source)
    return source.id


def _still_loading(tx: Transaction, source_id: int, seen: Sequence[Source]) -> Source:
    source = tx.session.get(Source, source_id)
    is_as_seen = {each.id for each in live_sources(tx)} == {each.id for each in seen}
    if not (source and source.stage is ImportStage.LOADING and is_as_seen):
        raise Refusal("maps.at_the_same_time")
    return source


def _retire(tx: Transaction, which: sa.ColumnElement[bool]) -> None:
    tx.session.execute(sa.update(Source).where(which).values(stage=ImportStage.RETIRED))


def _sweep(installation: Installation) -> None:
    with installation.reading() as tx:
        retired = tx.session.scalars(sa.select(Source).filter_by(stage=ImportStage.RETIRED)).all()
    for source in retired:
        model = _model(source.kind)
        batches.delete(installation, model.__table__, model.source_id == source.id)
        with installation.writing() as tx:
            tx.session.execute(sa.delete(Source).where(Source.id == source.id))
