from datetime import date
from enum import StrEnum
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from service.core.db import Model
from service.core.journal.models import Record
from service.enforcement.parties.models import Party
from workflows.enforcement.rules import EnforcementRules, Violation


class Origin(StrEnum):
    RELEASE = "release"
    MISSED_CONFIRMATION = "missed_confirmation"
    MISSING_RECORD = "missing_record"
    COMPLAINT = "complaint"
    INSPECTION = "inspection"
    OTHER = "other"


class CaseFile(Model):
    __tablename__ = "cases"

    id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"), primary_key=True)
    violation: Mapped[Violation]
    location: Mapped[str]
    description: Mapped[str]
    origin: Mapped[Origin]
    #: The release, audit, complaint or earlier case from which it was opened.
    source_id: Mapped[int | None] = mapped_column(sa.ForeignKey("records.id"), index=True)
    #: Null until someone is found to be responsible.
    violator_id: Mapped[int | None] = mapped_column(sa.ForeignKey("parties.id"), index=True)
    owner_id: Mapped[int | None] = mapped_column(sa.ForeignKey("parties.id"), index=True)
    #: The rules in force when it was opened.
    stored_rules: Mapped[dict[str, Any]] = mapped_column("rules")

    #: Kept by `sync_deadlines`, so that lists need not work every case out.
    closed_on: Mapped[date | None]
    needs_action: Mapped[bool] = mapped_column(default=False, index=True)

    record: Mapped[Record] = relationship(foreign_keys=[id], lazy="joined", innerjoin=True)
    source: Mapped[Record | None] = relationship(foreign_keys=[source_id])
    violator: Mapped[Party | None] = relationship(foreign_keys=[violator_id], lazy="joined")
    owner: Mapped[Party | None] = relationship(foreign_keys=[owner_id], lazy="joined")

    @property
    def reference(self) -> str:
        return self.record.reference

    @property
    def rules(self) -> EnforcementRules:
        return msgspec.convert(self.stored_rules, EnforcementRules)

    @property
    def citation(self) -> str:
        return self.rules.violations.get(self.violation, self.rules.bylaw)
