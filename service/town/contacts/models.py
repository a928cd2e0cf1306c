from datetime import date, datetime, time
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model
from workflows.town.rotations import Rotation, Swap


class Contact(Model):
    __tablename__ = "contacts"

    id: Mapped[int] = mapped_column(primary_key=True)
    body: Mapped[str]
    name: Mapped[str]
    #: E.164, or empty.
    phone: Mapped[str]
    email: Mapped[str]
    channels: Mapped[list[str]]
    #: Step 1 is told first.
    step: Mapped[int]
    #: Weekly hours, as `duty_hours.show_hours` writes them. Empty means always.
    hours: Mapped[str] = mapped_column(default="", server_default="")
    #: Contacts are retired, never deleted.
    retired_at: Mapped[datetime | None]


class Absence(Model):
    """Whole local days on which a contact is away."""

    __tablename__ = "absences"

    id: Mapped[int] = mapped_column(primary_key=True)
    contact_id: Mapped[int] = mapped_column(sa.ForeignKey("contacts.id"))
    first_on: Mapped[date]
    last_on: Mapped[date]
    stand_in_id: Mapped[int | None] = mapped_column(sa.ForeignKey("contacts.id"))


class StoredRotation(Model):
    """One row with its swaps, so that an alert reads it along with the contacts."""

    __tablename__ = "rotations"

    id: Mapped[int] = mapped_column(primary_key=True)
    body: Mapped[str]
    step: Mapped[int]
    #: Contacts, in order. One that is retired keeps its place, so that no other turn moves.
    member_ids: Mapped[list[int]]
    days: Mapped[int]
    #: The hand-over that ends the first member's first turn.
    first_on: Mapped[date]
    at: Mapped[time]
    swaps: Mapped[list[dict[str, Any]]] = mapped_column(default=list)
    #: What each person was last told of a turn that is not over.
    announced: Mapped[list[dict[str, Any]]] = mapped_column(default=list, deferred=True)
    ended_at: Mapped[datetime | None]

    def rule(self, zone: ZoneInfo) -> Rotation:
        swaps, order = msgspec.convert(self.swaps, tuple[Swap, ...]), tuple(self.member_ids)
        return Rotation(self.body, self.step, order, self.days, self.first_on, self.at, zone, swaps)
