"""Storing a town's list of materials."""

from dataclasses import dataclass

import sqlalchemy as sa

from service.core.installation import Transaction
from service.materials import reading
from service.materials.file_reader import ListedMaterial, MaterialFile
from service.materials.merging import Unused, unused
from service.materials.models import StoredMaterial
from service.toolkit.spreadsheets.import_plans import Imported, journal_import, tally
from workflows.triage.lexicon import key


@dataclass(frozen=True)
class ImportedMaterials(Imported):
    #: The file's names and aliases that reports are not searched for.
    unused: dict[Unused, list[str]]


def import_materials(
    tx: Transaction, listing: MaterialFile, actor: str, *, replace: bool = False
) -> ImportedMaterials:
    """A blank cell keeps what an earlier file said, so that several lists can be joined."""
    before = {each.key: each for each in reading.listed(tx)}
    wanted = {
        each.key: each if replace or each.key not in before else each.over(before[each.key])
        for each in listing.materials
    }
    counts = tally(before, wanted, replace=replace)
    if (after := wanted if replace else before | wanted) != before:
        # Every row takes the new edition, so that a removal raises it too.
        edition = reading.edition(tx) + 1
        tx.session.execute(sa.delete(StoredMaterial))
        rows = [vars(each) | {"edition": edition} for each in after.values()]
        tx.session.execute(StoredMaterial.__table__.insert(), rows)
        tx.forget()
        journal_import(tx, "materials", actor, **counts)
    return ImportedMaterials(**counts, unused=_unused(list(wanted.values())))


def _unused(materials: list[ListedMaterial]) -> dict[Unused, list[str]]:
    found: dict[Unused, list[str]] = {}
    for each in materials:
        for name in (each.name, *each.aliases):
            if cause := unused(key(name), each):
                found.setdefault(cause, []).append(name)
    return found
