from datetime import date
from enum import StrEnum

import msgspec
import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from service.core.journal.models import Record
from service.enforcement.event_log.models import EventFile
from service.enforcement.parties.matching import as_one_line
from service.enforcement.parties.models import Party
from workflows.enforcement.events import EVENTS
from workflows.enforcement.rules import EnforcementRules, Violation


class Origin(StrEnum):
    RELEASE = "release"
    MISSED_CONFIRMATION = "missed_confirmation"
    MISSING_RECORD = "missing_record"
    COMPLAINT = "complaint"
    INSPECTION = "inspection"
    OTHER = "other"


class CaseFile(EventFile):
    __tablename__ = "cases"
    noun = "case"
    event_types = EVENTS

    violation: Mapped[Violation]
    origin: Mapped[Origin]
    #: The release, audit, complaint or earlier case from which it was opened.
    source_id: Mapped[int | None] = mapped_column(sa.ForeignKey("records.id"), index=True)
    #: Null until someone is found to be responsible.
    violator_id: Mapped[int | None] = mapped_column(sa.ForeignKey("parties.id"), index=True)
    owner_id: Mapped[int | None] = mapped_column(sa.ForeignKey("parties.id"), index=True)
    #: Kept by `sync_deadlines`, so that lists need not work every case out.
    closed_on: Mapped[date | None]

    source: Mapped[Record | None] = relationship(foreign_keys=[source_id], lazy="joined")
    violator: Mapped[Party | None] = relationship(foreign_keys=[violator_id], lazy="joined")
    owner: Mapped[Party | None] = relationship(foreign_keys=[owner_id], lazy="joined")

    @property
    def rules(self) -> EnforcementRules:
        return msgspec.convert(self.stored_rules, EnforcementRules)

    @property
    def filing_id(self) -> int | None:
        """The wetlands filing that it was opened from."""
        return self.source_id if self.source and self.source.kind == "permit" else None

    @property
    def citation(self) -> str:
        return self.rules.violations.get(self.violation, self.rules.bylaw)

    @property
    def as_journalled(self) -> dict[str, str]:
        return {
            "location": self.location,
            "description": self.description,
            "violator": as_one_line(self.violator),
            "owner": as_one_line(self.owner),
        }
