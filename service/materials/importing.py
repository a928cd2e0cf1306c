"""Storing a town's list of materials."""

from collections.abc import Iterator

from service.core.glossary import say
from service.core.installation import Transaction
from service.materials import reading
from service.materials.file_reader import ListedMaterial, MaterialFile, read_materials
from service.materials.merging import owners_of_names, unused
from service.materials.models import MATERIALS, MaterialName, StoredMaterial
from service.toolkit.spreadsheets.import_plans import Plan, compared
from service.toolkit.spreadsheets.reading import Options, Table
from service.toolkit.spreadsheets.whole_lists import edition_plan
from service.toolkit.staging import editions
from workflows.triage.lexicon import key


def plan_materials(tx: Transaction, table: Table, options: Options) -> Plan:
    """A blank cell keeps what an earlier file said, so that several lists can be joined."""
    return plan_listing(tx, read_materials(table), replace=options.replace)


def plan_removal(tx: Transaction) -> Plan:
    return plan_listing(tx, MaterialFile([], []), replace=True)


def plan_listing(tx: Transaction, listing: MaterialFile, *, replace: bool) -> Plan:
    seen = editions.live_number(tx, MATERIALS)
    before = {each.key: each for each in reading.listed(tx)}
    wanted = {
        each.key: each if replace or each.key not in before else each.over(before[each.key])
        for each in listing.materials
    }
    after = list((wanted if replace else before | wanted).values())
    return edition_plan(
        MATERIALS,
        seen,
        {StoredMaterial.__table__: map(vars, after), MaterialName.__table__: _names(after)},
        compared(dict(sorted(before.items())), wanted, _shown, replace=replace),
        warnings=_warnings(listing, list(wanted.values())),
    )


def cells_of(material: ListedMaterial) -> dict[str, str]:
    """As a file would have to say it, by field."""
    cells = {
        "name": material.name,
        "class": material.hazard_class,
        # With no semicolon, a comma in a lone alias would divide it.
        "aliases": "; ".join(material.aliases) + ";" * ("," in "".join(material.aliases)),
        "UN number": material.un_number and f"{material.un_number:04}",
        "guide": material.guide,
        "reportable quantity": material.reportable_pounds,
        "state reportable quantity": material.state_pounds,
        "density": material.pounds_per_gallon,
    }
    return {name: _written(value) for name, value in cells.items()}


def _written(value: str | float | None) -> str:
    # A fourth decimal keeps 1.125 from being asked about as a thousand.
    return f"{value:.4f}".removesuffix(".0000") if isinstance(value, float) else str(value or "")


def _shown(material: ListedMaterial) -> tuple[str, dict[str, str]]:
    return material.name, {
        name: text for name, text in cells_of(material).items() if name != "name"
    }


def _names(materials: list[ListedMaterial]) -> Iterator[dict[str, str]]:
    for name, owner in sorted(owners_of_names(materials).items()):
        yield {"name": name, "material_key": owner}


def _warnings(listing: MaterialFile, materials: list[ListedMaterial]) -> list[str]:
    """Of doubtful guides, and of names that reports are not searched for."""
    found: dict[str, list[str]] = {"several_guides": listing.several_guides}
    for each in materials:
        for name in (each.name, *each.aliases):
            if cause := unused(key(name), each):
                found.setdefault(cause, []).append(name)
    return [
        say("materials.warning", trouble=say(f"materials.{trouble}"), names=names)
        for trouble, names in found.items()
        if names
    ]
