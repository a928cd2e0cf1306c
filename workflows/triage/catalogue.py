"""The materials that triage knows by name: one data file for each class."""

import csv
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

from workflows.triage.reading import HazardClass


@dataclass(frozen=True)
class Material:
    name: str
    hazard_class: HazardClass
    #: Materials that the law treats alike, such as "oil" and "vegetable oil".
    family: str
    aliases: tuple[str, ...]
    un_number: int | None = None
    #: Of the Emergency Response Guidebook, 2024.
    guide: int | None = None
    #: The federal reportable quantity: 49 CFR 172.101, Appendix A.
    reportable_pounds: float | None = None
    pounds_per_gallon: float | None = None
    #: The state's own reportable quantity, which only a town's list gives.
    state_pounds: float | None = None

    @property
    def oil(self) -> Literal["petroleum", "vegetable"] | None:
        """Any oil that is not known to be vegetable has petroleum's lower threshold."""
        if self.family == "vegetable oil":
            return "vegetable"
        return "petroleum" if self.family == "oil" else None

    @property
    def is_sheen(self) -> bool:
        return self.name == "sheen"

    @property
    def is_sewage(self) -> bool:
        return self.name == "sewage"


def read_data(name: str) -> str:
    return (files("workflows.triage") / "data" / name).read_text(encoding="utf-8")


@cache
def catalogue() -> tuple[Material, ...]:
    return tuple(
        _material(row, hazard_class)
        for hazard_class in (HazardClass.HAZARDOUS, HazardClass.UNKNOWN, HazardClass.NONHAZARDOUS)
        for row in csv.DictReader(read_data(f"{hazard_class}.csv").splitlines())
    )


def _material(row: dict[str, str], hazard_class: HazardClass) -> Material:
    return Material(
        row["name"],
        hazard_class,
        row["family"],
        tuple(filter(None, row["aliases"].split(";"))),
        un_number=int(row.get("un_number") or 0) or None,
        guide=int(row.get("guide") or 0) or None,
        reportable_pounds=float(row.get("reportable_pounds") or 0) or None,
        pounds_per_gallon=float(row.get("pounds_per_gallon") or 0) or None,
    )
