"""Triage with the town's list of materials.

The list is never loaded whole. Each text looks up its own words, so the first report after an
import or a start costs no more than any other.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from functools import cache, partial
from typing import Any

import sqlalchemy as sa

from service.core.installation import Transaction
from service.materials import merging
from service.materials.file_reader import ListedMaterial
from service.materials.models import MATERIALS, MaterialName, StoredMaterial
from service.toolkit.staging import editions
from workflows.conversation.updates import Reader
from workflows.triage import Reading, triage
from workflows.triage.catalogue import Material
from workflows.triage.lexicon import key
from workflows.triage.phrases import Phrase
from workflows.triage.town_materials import Supplement, names_in

_NAMES_AT_ONCE = 5_000
_LISTED = sa.select(*(getattr(StoredMaterial, each.name) for each in fields(ListedMaterial))).where(
    StoredMaterial.edition == editions.live(MATERIALS)
)
_NAMED = sa.select(MaterialName.name, MaterialName.material_key).where(
    MaterialName.edition == editions.live(MATERIALS)
)


def read(tx: Transaction, text: str, *, is_report: bool = False) -> Reading:
    return triage(text, tx.once(_supplement), is_report=is_report)


def reader(tx: Transaction) -> Reader:
    """It reads each text once, however often it is asked. It lasts as long as the transaction."""
    return tx.once(_reader)


def _reader(tx: Transaction) -> Reader:
    return Reader(cache(partial(triage, catalogue=tx.once(_supplement))), _ByName(tx))


def materials_named(tx: Transaction, names: Iterable[str]) -> list[Material]:
    """Names that the catalogue does not have are left out."""
    return [found for name in names if (found := tx.once(_material_named, name))]


def listed(tx: Transaction) -> list[ListedMaterial]:
    return [ListedMaterial(*row) for row in tx.session.execute(_LISTED)]


def _supplement(tx: Transaction) -> Supplement | None:
    return _LookedUp(tx) if editions.live_number(tx, MATERIALS) else None


class _LookedUp(Supplement):
    def __init__(self, tx: Transaction) -> None:
        self._tx = tx

    def laid_over(self, phrases: list[Phrase]) -> list[Phrase]:
        named = sorted(_rows(self._tx, _NAMED, MaterialName.__table__.c.name, names_in(phrases)))
        found = _with_keys(self._tx, {row.material_key for row in named})
        pairs = ((name, found[its_key]) for name, its_key in named if its_key in found)
        return Supplement(merging.by_key(pairs)).laid_over(phrases)


class _ByName(Mapping[str, Material]):
    def __init__(self, tx: Transaction) -> None:
        self._tx = tx

    def __getitem__(self, name: str) -> Material:
        if not (found := self._tx.once(_material_named, name)):
            raise KeyError(name)
        return found

    def __iter__(self) -> Iterator[str]:
        names = merging.built_in_by_name().keys() | {each.name for each in listed(self._tx)}
        return (name for name in names if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _material_named(tx: Transaction, name: str) -> Material | None:
    found = _with_keys(tx, {key(name)}) if tx.once(_supplement) else {}
    return merging.named(name, found.get(key(name)))


def _with_keys(tx: Transaction, keys: set[str]) -> dict[str, ListedMaterial]:
    rows = _rows(tx, _LISTED, StoredMaterial.__table__.c.key, keys)
    return {row.key: ListedMaterial(*row) for row in rows}


def _rows(
    tx: Transaction, query: sa.Select[*tuple[Any, ...]], column: sa.Column[str], values: set[str]
) -> Iterator[sa.Row[*tuple[Any, ...]]]:
    wanted = list(values)
    for start in range(0, len(wanted), _NAMES_AT_ONCE):
        some = column.in_(wanted[start : start + _NAMES_AT_ONCE])
        yield from tx.session.connection().execute(query.where(some))
