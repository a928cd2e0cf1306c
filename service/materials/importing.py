"""Storing a town's list of materials."""

from dataclasses import dataclass

from service.core.installation import Installation
from service.materials import reading
from service.materials.file_reader import ListedMaterial, MaterialFile
from service.materials.merging import Unused, owners_of_names, unused
from service.materials.models import MATERIALS, MaterialName, StoredMaterial
from service.toolkit.spreadsheets.import_plans import Imported, journal_import, tally
from service.toolkit.staging import editions
from workflows.triage.lexicon import key


@dataclass(frozen=True)
class ImportedMaterials(Imported):
    #: The file's names and aliases that reports are not searched for.
    unused: dict[Unused, list[str]]


def import_materials(
    installation: Installation, listing: MaterialFile, actor: str, *, replace: bool = False
) -> ImportedMaterials:
    """A blank cell keeps what an earlier file said, so that several lists can be joined."""
    with installation.reading() as tx:
        seen = editions.live_number(tx, MATERIALS)
        before = {each.key: each for each in reading.listed(tx)}
    wanted = {
        each.key: each if replace or each.key not in before else each.over(before[each.key])
        for each in listing.materials
    }
    counts = tally(before, wanted, replace=replace)
    if (after := wanted if replace else before | wanted) != before:
        owners = sorted(owners_of_names(after.values()).items())
        names = ({"name": name, "material_key": owner} for name, owner in owners)
        editions.publish(
            installation,
            MATERIALS,
            {StoredMaterial.__table__: map(vars, after.values()), MaterialName.__table__: names},
            seen=seen,
            as_it_goes_live=lambda tx: journal_import(tx, MATERIALS, actor, **counts),
        )
    editions.sweep(installation, MATERIALS, StoredMaterial.__table__, MaterialName.__table__)
    return ImportedMaterials(**counts, unused=_unused(list(wanted.values())))


def _unused(materials: list[ListedMaterial]) -> dict[Unused, list[str]]:
    found: dict[Unused, list[str]] = {}
    for each in materials:
        for name in (each.name, *each.aliases):
            if cause := unused(key(name), each):
                found.setdefault(cause, []).append(name)
    return found
