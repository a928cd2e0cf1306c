from datetime import date, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from service.core.db import Model
from service.core.journal.models import Record
from workflows.common.obligations import State, state_of

_UNSETTLED = sa.text("met_at IS NULL AND waived_at IS NULL AND cancelled_at IS NULL")


class Obligation(Model):
    __tablename__ = "obligations"
    __table_args__ = (
        sa.Index(
            "ix_obligations_unsettled",
            "due_at",
            sqlite_where=_UNSETTLED,
            postgresql_where=_UNSETTLED,
        ),
    )

    record_id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"), primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    occurrence: Mapped[str] = mapped_column(primary_key=True)
    #: The order in which the record's obligations arose.
    position: Mapped[int]
    owed_by: Mapped[str]
    required: Mapped[bool]
    due_on: Mapped[date]
    due_at: Mapped[datetime]
    citation: Mapped[str]
    basis: Mapped[dict[str, Any]]
    met_at: Mapped[datetime | None]
    waived_at: Mapped[datetime | None]
    cancelled_at: Mapped[datetime | None]

    record: Mapped[Record] = relationship()

    @property
    def is_unsettled(self) -> bool:
        return not (self.met_at or self.waived_at or self.cancelled_at)

    def met_at_by(self, now: datetime) -> datetime | None:
        return self.met_at if self.met_at and self.met_at <= now else None

    def state(self, now: datetime) -> State:
        return state_of(self, now)


class Timer(Model):
    """Something to do at a time. It is a row, so downtime loses nothing."""

    __tablename__ = "timers"

    record_id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"), primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    fire_at: Mapped[datetime] = mapped_column(index=True)
    failures: Mapped[int]


class Closure(Model):
    """A day on which the town's offices were shut, such as a snow day."""

    __tablename__ = "closures"

    day: Mapped[date] = mapped_column(primary_key=True)
    reason: Mapped[str]
