"""Triage with the town's list of materials."""

from collections.abc import Iterable
from dataclasses import fields
from functools import cache, partial
from weakref import WeakKeyDictionary

import sqlalchemy as sa

from service.core.installation import Installation, Transaction
from service.materials.file_reader import ListedMaterial
from service.materials.merging import TownCatalogue, merge
from service.materials.models import StoredMaterial
from workflows.conversation.updates import Reader
from workflows.triage import Reading, triage
from workflows.triage.catalogue import Material

#: Merging is slow and every report needs it. Another process may import, so the edition is checked.
_merged: WeakKeyDictionary[Installation, tuple[int, TownCatalogue]] = WeakKeyDictionary()


def read(tx: Transaction, text: str, *, is_report: bool = False) -> Reading:
    return triage(text, tx.once(_catalogue).supplement, is_report=is_report)


def reader(tx: Transaction) -> Reader:
    """It reads each text once, however often it is asked."""
    return tx.once(_reader)


def _reader(tx: Transaction) -> Reader:
    known = tx.once(_catalogue)
    return Reader(cache(partial(triage, catalogue=known.supplement)), known.by_name)


def materials_named(tx: Transaction, names: Iterable[str]) -> list[Material]:
    """Names that the catalogue does not have are left out."""
    known = tx.once(_catalogue).by_name
    return [known[name] for name in names if name in known]


def edition(tx: Transaction) -> int:
    return tx.session.scalar(sa.select(sa.func.max(StoredMaterial.edition))) or 0


def listed(tx: Transaction) -> list[ListedMaterial]:
    """In an order that is the same on both databases."""
    columns = (getattr(StoredMaterial, field.name) for field in fields(ListedMaterial))
    rows = tx.session.execute(sa.select(*columns))
    return sorted((ListedMaterial(*row) for row in rows), key=lambda each: each.key)


def _catalogue(tx: Transaction) -> TownCatalogue:
    current = edition(tx)
    kept = _merged.get(tx.installation)
    if kept is None or kept[0] != current:
        kept = _merged[tx.installation] = current, merge(listed(tx))
    return kept[1]
