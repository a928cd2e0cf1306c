from datetime import date, datetime
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from service.core.db import Model
from service.enforcement.event_log.models import EventFile
from service.enforcement.parties.models import Party
from workflows.wetlands import events
from workflows.wetlands.rules import FilingKind, Procedure
from workflows.wetlands.status import FilingStage


class PermitFile(EventFile):
    """An application for a permit, or a request for a determination or a certificate."""

    __tablename__ = "permits"
    noun = "filing"
    event_types = events.EVENTS
    opposites = (
        events.DECISIONS,
        events.CERTIFICATE,
        (events.PermitRenewed, events.RenewalDenied),
        (events.PermitModified, events.PermitRevoked),
    )

    kind: Mapped[FilingKind]
    #: The state's `LOC_ID` of each parcel on which the work is proposed.
    parcels: Mapped[list[str]]
    applicant_id: Mapped[int] = mapped_column(sa.ForeignKey("parties.id"), index=True)
    #: Null where the applicant owns the land.
    owner_id: Mapped[int | None] = mapped_column(sa.ForeignKey("parties.id"), index=True)
    #: As given with this filing. A stranger can type any name, so they never reach the party.
    applicant_email: Mapped[str]
    applicant_phone: Mapped[str]
    owner_email: Mapped[str]
    #: The applicant's answer to the form's box. Null where none was offered.
    wants_texts: Mapped[bool | None]
    received_on: Mapped[date]
    #: The line of the schedule, and its amount on that day as a decimal string.
    fee_name: Mapped[str]
    fee: Mapped[str | None]
    #: For a certificate: the permit's number as it was given, and the permit if it is kept here.
    concerns: Mapped[str]
    concerns_id: Mapped[int | None] = mapped_column(sa.ForeignKey("permits.id"), index=True)

    #: Kept by `sync_deadlines`, so that lists need not work every filing out.
    stage: Mapped[FilingStage] = mapped_column(default=FilingStage.FILED, index=True)
    next_sitting_on: Mapped[date | None] = mapped_column(index=True)

    applicant: Mapped[Party] = relationship(foreign_keys=[applicant_id], lazy="joined")
    owner: Mapped[Party | None] = relationship(foreign_keys=[owner_id], lazy="joined")

    @property
    def rules(self) -> Procedure:
        return msgspec.convert(self.stored_rules, Procedure)


class AbutterList(Model):
    """What was measured when a filing's list was last drawn up. No later import changes it."""

    __tablename__ = "abutter_lists"

    permit_id: Mapped[int] = mapped_column(sa.ForeignKey("permits.id"), primary_key=True)
    #: Null while the list has only the owners that staff added.
    drawn_at: Mapped[datetime | None]
    past_loaded: Mapped[bool] = mapped_column(default=False)
    past_town_line: Mapped[bool] = mapped_column(default=False)
    #: Each parcel on the map, as its `loc_id`, its `label` and whether it `is_subject`.
    lots: Mapped[list[dict[str, Any]]] = mapped_column(default=list)
    #: Well-known binary: a collection of the circle, and then each of `lots`.
    outlines: Mapped[bytes | None] = mapped_column(sa.LargeBinary, deferred=True)
    #: Kept as earlier releases stored them. The journal has every change to the list.
    changed_at: Mapped[datetime | None]
    changed_after_event: Mapped[int] = mapped_column(default=0)


class Abutter(Model):
    """One owner of one parcel."""

    __tablename__ = "abutters"

    id: Mapped[int] = mapped_column(primary_key=True)
    permit_id: Mapped[int] = mapped_column(sa.ForeignKey("permits.id"), index=True)
    loc_id: Mapped[str]
    map_par_id: Mapped[str]
    site_address: Mapped[str]
    #: From the nearest property line. Null for an owner whom staff added.
    feet: Mapped[float | None] = mapped_column(sa.Double)
    #: Either is blank where the Assessors' table has none.
    owner: Mapped[str]
    address: Mapped[str]
    #: As the Assessors' table had them. Null for an owner whom staff added.
    recorded_owner: Mapped[str | None]
    recorded_address: Mapped[str | None]
    is_struck: Mapped[bool] = mapped_column(default=False)
    #: Gone from the list when it was drawn up again. The row stays, so its id is never reused.
    is_dropped: Mapped[bool] = mapped_column(default=False)
    #: Why staff last added, corrected or struck it.
    reason: Mapped[str] = mapped_column(default="")

    @property
    def is_added(self) -> bool:
        return self.recorded_owner is None

    @property
    def is_corrected(self) -> bool:
        recorded = (self.recorded_owner, self.recorded_address)
        return not self.is_added and (self.owner, self.address) != recorded
