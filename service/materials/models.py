from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model
from workflows.triage.reading import HazardClass


class StoredMaterial(Model):
    """One material of the town's list, as imported."""

    __tablename__ = "materials"

    #: The name as triage reads it, without case, accents or punctuation.
    key: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    #: None if no file has stated it: hazardous, unless the name is an everyday word.
    hazard_class: Mapped[HazardClass | None]
    aliases: Mapped[list[str]]
    un_number: Mapped[int | None]
    guide: Mapped[int | None]
    reportable_pounds: Mapped[float | None]
    pounds_per_gallon: Mapped[float | None]
    #: Rises with each import that changes the list, so the highest is the list's version.
    edition: Mapped[int] = mapped_column(index=True)
