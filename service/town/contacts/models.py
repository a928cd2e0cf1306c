from datetime import date, datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model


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
