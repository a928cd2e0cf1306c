"""The materials that triage knows by name: one data file for each class."""

import csv
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from workflows.triage.reading import HazardClass


@dataclass(frozen=True)
class Material:
    name: str
    hazard_class: HazardClass
    #: Materials that the law treats alike, such as "oil" and "vegetable oil".
    family: str
    aliases: tuple[str, ...]


def read_data(name: str) -> str:
    return (files("workflows.triage") / "data" / name).read_text(encoding="utf-8")


@cache
def catalogue() -> tuple[Material, ...]:
    return tuple(
        Material(row["name"], hazard_class, row["family"], tuple(row["aliases"].split(";")))
        for hazard_class in (HazardClass.HAZARDOUS, HazardClass.UNKNOWN, HazardClass.NONHAZARDOUS)
        for row in csv.DictReader(read_data(f"{hazard_class}.csv").splitlines())
    )
