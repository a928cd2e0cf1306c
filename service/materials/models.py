from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model
from workflows.triage.reading import HazardClass

#: The list's name among the `editions`.
MATERIALS = "materials"


class StoredMaterial(Model):
    """One material of the town's list, as imported."""

    __tablename__ = "materials"

    id: Mapped[int] = mapped_column(primary_key=True)
    #: The name as triage reads it, without case, accents or punctuation.
    key: Mapped[str] = mapped_column(index=True)
    name: Mapped[str]
    #: None if no file has stated it: hazardous, unless the name is an everyday word.
    hazard_class: Mapped[HazardClass | None]
    aliases: Mapped[list[str]]
    un_number: Mapped[int | None]
    guide: Mapped[int | None]
    reportable_pounds: Mapped[float | None]
    pounds_per_gallon: Mapped[float | None]
    state_pounds: Mapped[float | None]
    edition: Mapped[int]


class MaterialName(Model):
    """A name or an alias, so that a report reads only the materials that it may speak of."""

    __tablename__ = "material_names"

    id: Mapped[int] = mapped_column(primary_key=True)
    #: As triage reads it.
    name: Mapped[str] = mapped_column(index=True)
    material_key: Mapped[str]
    edition: Mapped[int]
