from collections.abc import Mapping
from datetime import date, datetime
from typing import Any, ClassVar, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, declared_attr, mapped_column, relationship

from service.core.db import Model
from service.core.journal.models import Record
from workflows.common.event_log import Event

EventTypes = Mapping[str, type[Event]]


class EventFile(Model):
    """What a case and a wetlands filing have in common."""

    __abstract__ = True

    #: "case" or "filing". It also begins the names of its tables in the glossary.
    noun: ClassVar[str]
    event_types: ClassVar[EventTypes]
    #: To enter one of a group ends the drafts of them all.
    opposites: ClassVar[tuple[tuple[type[Event], ...], ...]] = ()

    id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"), primary_key=True)
    location: Mapped[str]
    description: Mapped[str]
    #: The rules in force when it was opened.
    stored_rules: Mapped[dict[str, Any]] = mapped_column("rules")
    #: Kept by `sync_deadlines`, so that lists need not work every record out.
    needs_action: Mapped[bool] = mapped_column(default=False, index=True)

    @declared_attr
    def record(cls) -> Mapped[Record]:
        return relationship(foreign_keys=lambda: cls.__table__.c.id, lazy="joined", innerjoin=True)

    @property
    def reference(self) -> str:
        return self.record.reference


File = TypeVar("File", bound=EventFile)


class StoredEvent(Model):
    """One event as it was entered. It never changes; a wrong one is voided."""

    __tablename__ = "events"
    __table_args__ = (sa.Index(None, "type", "happened_on"),)

    record_id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    type: Mapped[str]
    happened_on: Mapped[date]
    #: Every field of the event, as JSON.
    fields: Mapped[dict[str, Any]]
    #: Name and title. Empty where nobody signs, and for a signed paper entered as history.
    signer: Mapped[str]
    #: The sum on a signed paper, as a decimal string.
    stated: Mapped[str | None]
    attachment_ids: Mapped[list[int]]
    entered_at: Mapped[datetime]
    entered_by: Mapped[str]


class Voiding(Model):
    __tablename__ = "voidings"
    __table_args__ = (
        sa.ForeignKeyConstraint(["record_id", "number"], ["events.record_id", "events.number"]),
    )

    record_id: Mapped[int] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime]
    by: Mapped[str]
    reason: Mapped[str]
