from datetime import date, datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from service.core.db import Model
from service.town.accounts.models import User


class MandateBasis(StrEnum):
    OFFICE = "office"
    DELEGATION = "delegation"


class MandateState(StrEnum):
    IN_FORCE = "in_force"
    NOT_BEGUN = "not_begun"
    ACCOUNT_CLOSED = "account_closed"
    EXPIRED = "expired"
    ENDED = "ended"


class Mandate(Model):
    """A Commissioner's term, or a written delegation. It is ended, and never changed or deleted."""

    __tablename__ = "mandates"

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(sa.ForeignKey("users.id"), index=True)
    bylaw: Mapped[str]
    basis: Mapped[MandateBasis]
    #: As they are printed under a signature line.
    name: Mapped[str]
    title: Mapped[str]
    from_on: Mapped[date]
    #: The last day on which it holds. Null if it holds until it is ended.
    until_on: Mapped[date | None]

    #: These four are a delegation's. Whoever holds the office has every power.
    powers: Mapped[list[str]]
    signed_by: Mapped[str]
    signed_on: Mapped[date | None]
    scan_id: Mapped[int | None] = mapped_column(sa.ForeignKey("attachments.id"))

    recorded_at: Mapped[datetime]
    recorded_by: Mapped[str]
    ended_at: Mapped[datetime | None]
    ended_by: Mapped[str | None]
    end_reason: Mapped[str | None]

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)

    def covers(self, power: str) -> bool:
        return self.basis is MandateBasis.OFFICE or power in self.powers

    def state(self, today: date) -> MandateState:
        if self.ended_at:
            return MandateState.ENDED
        if self.until_on and self.until_on < today:
            return MandateState.EXPIRED
        if not self.user.active:
            return MandateState.ACCOUNT_CLOSED
        return MandateState.NOT_BEGUN if today < self.from_on else MandateState.IN_FORCE
