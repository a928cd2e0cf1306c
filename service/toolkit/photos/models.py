from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model


class Photo(Model):
    """One file that was sent. With neither a copy nor a failure, it is waiting."""

    __tablename__ = "photos"

    id: Mapped[int] = mapped_column(primary_key=True)
    record_id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"), index=True)
    received_at: Mapped[datetime]
    actor: Mapped[str]
    #: A digest of the phone or network address that it came from. Staff have only a mark.
    sender: Mapped[str] = mapped_column(default="")
    #: Where Twilio keeps it, if it came by text.
    url: Mapped[str | None]
    sha256: Mapped[str | None]
    #: It may say where its sender lives. It is no attachment, so no route can serve it.
    original: Mapped[bytes | None] = mapped_column(deferred=True)
    #: How often making the copy has been begun.
    attempts: Mapped[int] = mapped_column(default=0)
    attachment_id: Mapped[int | None] = mapped_column(sa.ForeignKey("attachments.id"))
    width: Mapped[int] = mapped_column(default=0)
    height: Mapped[int] = mapped_column(default=0)
    #: Why it cannot be shown, as a sentence.
    failure: Mapped[str] = mapped_column(default="")


class HeldPhoto(Model):
    """Sent with a form that was refused. A browser does not fill a file field in again."""

    __tablename__ = "held_photos"

    id: Mapped[int] = mapped_column(primary_key=True)
    #: A digest of the form's nonce, which the sender chooses and could make any length.
    form: Mapped[str] = mapped_column(index=True)
    sender: Mapped[str] = mapped_column(default="")
    held_at: Mapped[datetime] = mapped_column(index=True)
    sha256: Mapped[str]
    size_bytes: Mapped[int]
    content: Mapped[bytes] = mapped_column(deferred=True)
