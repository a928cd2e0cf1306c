import secrets
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship, validates

from service.core.db import Model
from workflows.releases.facility_matching import address_key, name_key
from workflows.town.profile import FacilityType

#: Without the letters and digits that are misread from a poster.
_CODE_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"


def new_poster_code() -> str:
    """Nearly 50 random bits: too many to guess, and few enough to type."""
    return "".join(secrets.choice(_CODE_ALPHABET) for _ in range(10))


class Facility(Model):
    __tablename__ = "facilities"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    type: Mapped[FacilityType | None]
    address: Mapped[str]

    #: It is only a pointer, whose name, address and poster lead to that facility.
    merged_into_id: Mapped[int | None] = mapped_column(sa.ForeignKey("facilities.id"))
    #: It has closed. No report is matched to it unasked, and its records are still kept.
    retired_at: Mapped[datetime | None]
    #: Its journal, opened on first need.
    record_id: Mapped[int | None] = mapped_column(sa.ForeignKey("records.id"))

    poster_code: Mapped[str | None] = mapped_column(index=True, default=new_poster_code)
    name_key: Mapped[str | None] = mapped_column(index=True)
    address_key: Mapped[str | None] = mapped_column(index=True)

    people: Mapped[list["FacilityPerson"]] = relationship(
        back_populates="facility", order_by="FacilityPerson.id"
    )

    @validates("name", "address")
    def _keep_keys(self, field: str, value: str) -> str:
        self.name_key = name_key(value if field == "name" else self.name or "")
        self.address_key = address_key(value if field == "address" else self.address or "")
        return value


class FacilityPerson(Model):
    __tablename__ = "facility_people"

    id: Mapped[int] = mapped_column(primary_key=True)
    facility_id: Mapped[int] = mapped_column(sa.ForeignKey("facilities.id"), index=True)
    name: Mapped[str]
    phone: Mapped[str] = mapped_column(index=True)
    email: Mapped[str] = mapped_column(index=True)
    #: The code of the language that they chose on a private page.
    language: Mapped[str | None]

    facility: Mapped[Facility] = relationship(back_populates="people")


class PreplanEntry(Model):
    """One wording of one part of a pre-plan. A change is a new row, and the old one is kept."""

    __tablename__ = "preplan_entries"

    id: Mapped[int] = mapped_column(primary_key=True)
    facility_id: Mapped[int] = mapped_column(sa.ForeignKey("facilities.id"), index=True)
    part: Mapped[str]
    #: Empty if the part was cleared.
    text: Mapped[str]
    at: Mapped[datetime]
    written_by: Mapped[str]
    by_operator: Mapped[bool]
    #: It counts only while both are the same facility's, so undoing a merge brings this one back.
    replaced_by_id: Mapped[int | None]


class NoFacility(Model):
    """Staff found that this report is about no facility in the register, so it is left alone."""

    __tablename__ = "no_facility_findings"

    record_id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"), primary_key=True)
