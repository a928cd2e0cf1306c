from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from service.db import Model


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
    #: Contacts are retired, never deleted.
    retired_at: Mapped[datetime | None]
