import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from service.db import Model
from workflows.town import FacilityType


class Facility(Model):
    __tablename__ = "facilities"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    type: Mapped[FacilityType | None]
    address: Mapped[str]

    people: Mapped[list["FacilityPerson"]] = relationship(back_populates="facility")


class FacilityPerson(Model):
    __tablename__ = "facility_people"

    id: Mapped[int] = mapped_column(primary_key=True)
    facility_id: Mapped[int] = mapped_column(sa.ForeignKey("facilities.id"), index=True)
    name: Mapped[str]
    phone: Mapped[str] = mapped_column(index=True)
    email: Mapped[str]

    facility: Mapped[Facility] = relationship(back_populates="people")
