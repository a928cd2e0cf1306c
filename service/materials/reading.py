"""Triage with the town's list of materials."""

from collections.abc import Iterable

from service.site import Transaction
from workflows.triage import Reading, triage
from workflows.triage.catalogue import Material, catalogue


def read(tx: Transaction, text: str) -> Reading:
    return triage(text)


def materials_named(tx: Transaction, names: Iterable[str]) -> list[Material]:
    """Names that the catalogue does not have are left out."""
    known = {material.name: material for material in catalogue()}
    return [known[name] for name in names if name in known]
