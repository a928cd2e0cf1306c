from datetime import date, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model


class Filed(Model):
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
