from datetime import date, datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from service.core.db import Model
from service.core.journal.models import Record
from workflows.enforcement.exemptions import REQUESTS, ExemptionKind
from workflows.town.profile import Via


class Instrument(StrEnum):
    NPDES = "npdes"
    SURFACE_WATER = "surface_water"
    WAIVER = "waiver"
    ORDER = "order"


class ExemptionState(StrEnum):
    ON_FILE = "on_file"
    #: A dye test of which the Town has been told only in writing.
    UNSPOKEN = "unspoken"
    FAILED = "failed"
    WAITING = "waiting"
    GRANTED = "granted"
    DENIED = "denied"
    WITHDRAWN = "withdrawn"


class Exemption(Model):
    """A notice, a request for approval, a permit held or a declared emergency."""

    __tablename__ = "exemption_filings"

    id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"), primary_key=True)
    kind: Mapped[ExemptionKind]
    #: Both as the profile had them on the day. An obstruction has no letter.
    letter: Mapped[str]
    citation: Mapped[str]
    via: Mapped[Via | None]
    received_on: Mapped[date]

    #: Who gave notice, asks, holds the permit or declared the emergency.
    name: Mapped[str]
    phone: Mapped[str]
    #: Their answer to the form's box. Null where none was offered.
    wants_texts: Mapped[bool | None]
    email: Mapped[str]
    #: Whoever has that phone or e-mail asked not to be written to.
    muted: Mapped[bool] = mapped_column(default=False)
    location: Mapped[str]
    description: Mapped[str]
    #: Why a request is necessary.
    need: Mapped[str]
    #: Once a request is granted, the days granted. The journal keeps those asked for.
    first_on: Mapped[date] = mapped_column(index=True)
    last_on: Mapped[date | None]

    chlorine_ppm: Mapped[str] = mapped_column(default="")
    standing_since: Mapped[date | None]
    #: The first day on which the pool will have stood long enough.
    stood_on: Mapped[date | None]
    #: Judged once, so that a changed profile changes nothing that its sender was told.
    failures: Mapped[list[str]]
    #: When verbal notice of a dye test was given.
    spoken_on: Mapped[date | None]
    instrument: Mapped[Instrument | None]
    number: Mapped[str]

    granted: Mapped[bool | None]
    decided_on: Mapped[date | None]
    signer: Mapped[str] = mapped_column(default="")
    #: An approval's conditions, or the reason for a denial.
    terms: Mapped[str] = mapped_column(default="")
    withdrawn_at: Mapped[datetime | None]
    withdrawn_because: Mapped[str] = mapped_column(default="")

    record: Mapped[Record] = relationship(lazy="joined", innerjoin=True)

    @property
    def reference(self) -> str:
        return self.record.reference

    @property
    def is_request(self) -> bool:
        return self.kind in REQUESTS

    @property
    def state(self) -> ExemptionState:
        if self.withdrawn_at:
            return ExemptionState.WITHDRAWN
        if self.failures:
            return ExemptionState.FAILED
        if self.is_request and self.granted is None:
            return ExemptionState.WAITING
        if self.is_request:
            return ExemptionState.GRANTED if self.granted else ExemptionState.DENIED
        if self.kind is ExemptionKind.DYE and not self.spoken_on:
            return ExemptionState.UNSPOKEN
        return ExemptionState.ON_FILE

    @property
    def can_support(self) -> bool:
        """Whether a finding may rest on it. Staff still judge each condition."""
        return not (self.withdrawn_at or self.failures or (self.is_request and not self.granted))
