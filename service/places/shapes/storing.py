"""Putting a file's shapes in place of others, all at once, without keeping reports waiting.

The shapes are written out of sight, a batch to a transaction. One small transaction then makes
them live and retires what they replace. An import that dies on the way has changed nothing that
can be seen, and the next one clears its rows away.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import sqlalchemy as sa
from shapely.geometry.base import BaseGeometry

from service.core.errors import Refusal
from service.core.installation import Installation, Transaction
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


@dataclass(frozen=True)
class ImportedShapes(Imported):
    name: str
    kind: LayerKind
    #: The coordinate system that the file was read in.
    system: str
    warnings: list[str]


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
    done: ImportedShapes,
    rows: list[Row],
    actor: str,
    *,
    seen: Sequence[Source],
    replaced: Sequence[Source],
    town_id: str = "",
) -> None:
    """`seen` is what was live when `replaced` was chosen from it."""
    if _is_repeat(installation, done, rows, replaced):
        _sweep(installation)
        return
    model = _model(done.kind)
    source_id = _begin(installation, done, rows, town_id)
    still_loading = partial(_still_loading, source_id=source_id, seen=seen)
    insert = model.__table__.insert().values(source_id=source_id)
    batches.insert(installation, insert, rows, still_loading)
    with installation.writing() as tx:
        source = still_loading(tx)
        source.stage, source.imported_at = ImportStage.LIVE, tx.now
        _retire(tx, Source.id.in_([each.id for each in replaced]))
        things = "parcels" if model is Parcel else "layer"
        journal_import(tx, things, actor, name=done.name, kind=done.kind, **done.counts)
    _sweep(installation)


def _model(kind: LayerKind) -> type[StoredShape]:
    return Parcel if kind is LayerKind.PARCELS else LayerFeature


def _is_repeat(
    installation: Installation, done: ImportedShapes, rows: list[Row], replaced: Sequence[Source]
) -> bool:
    if [(each.name, each.kind) for each in replaced] != [(done.name, done.kind)]:
        return False
    model = _model(done.kind)
    with installation.reading() as tx:
        stored = tx.session.scalars(sa.select(model.digest).filter_by(source_id=replaced[0].id))
        return sorted(stored) == sorted(row["digest"] for row in rows)


def _begin(installation: Installation, done: ImportedShapes, rows: list[Row], town_id: str) -> int:
    source = Source(
        kind=done.kind,
        name=done.name,
        town_id=town_id,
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
