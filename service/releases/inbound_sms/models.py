from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from service.core.db import Model
from service.core.journal.models import Record
from service.releases.models import Release


class InboundText(Model):
    """Every text and e-mail that came in, whatever was made of it."""

    __tablename__ = "inbound_texts"
    __table_args__ = (sa.Index(None, "sender", "at"), sa.Index(None, "outcome", "at"))

    id: Mapped[int] = mapped_column(primary_key=True)
    sid: Mapped[str] = mapped_column(unique=True)
    #: When the provider received it.
    at: Mapped[datetime]
    #: When it reached us, if that was late.
    picked_up_at: Mapped[datetime | None] = mapped_column(index=True)
    sender: Mapped[str]
    body: Mapped[str]
    #: Where Twilio keeps the location cards that came with it.
    cards: Mapped[list[str] | None]
    outcome: Mapped[str]
    #: The code of the language in which it was answered.
    language: Mapped[str | None]
    record_id: Mapped[int | None] = mapped_column(sa.ForeignKey("records.id"), index=True)
    #: Given again if Twilio repeats the webhook, since it then never got the first answer.
    #: One message to a line.
    reply: Mapped[str]
    #: The reply goes through the outbox, so no webhook gives it.
    by_outbox: Mapped[bool] = mapped_column(default=False, server_default=sa.false())
    #: A late text's answer, until it is joined with those to its sender's other late texts.
    owed: Mapped[dict[str, Any] | None] = mapped_column(sa.JSON(none_as_null=True))
    #: Since when it has waited on the board for someone to deal with it.
    listed_at: Mapped[datetime | None] = mapped_column(index=True)
    dealt_with_by: Mapped[str | None]
    #: Nothing shows that it came from `sender`, or from a person, so it is in no conversation.
    is_doubted: Mapped[bool] = mapped_column(default=False, server_default=sa.false())
    #: Of an e-mail: its `inbound_mail.models.Particulars`, and the message as it came.
    mail: Mapped[dict[str, Any] | None] = mapped_column(sa.JSON(none_as_null=True))
    original: Mapped[bytes | None] = mapped_column(deferred=True)

    record: Mapped[Record | None] = relationship()


class SeenText(Model):
    """Outlasts a disposal, for as long as Twilio's list could bring the text back."""

    __tablename__ = "seen_texts"

    sid: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime]


class CatchUp(Model):
    """How far Twilio's list has been checked. The one row is restored with the texts."""

    __tablename__ = "catch_up"

    id: Mapped[int] = mapped_column(primary_key=True)
    #: The installation, or the upgrade that brought this table.
    not_before: Mapped[datetime]
    complete_to: Mapped[datetime]
    failing_since: Mapped[datetime | None]
    failure: Mapped[str]


class Conversation(Model):
    """The report that a number or an e-mail address last wrote about."""

    __tablename__ = "conversations"

    sender: Mapped[str] = mapped_column(primary_key=True)
    release_id: Mapped[int] = mapped_column(sa.ForeignKey("releases.id"))
    last_at: Mapped[datetime]
    #: The question, or the part of the written confirmation, that was last asked for.
    waiting_for: Mapped[str | None]
    asked: Mapped[list[str]]
    #: When that question leaves, if it is in a late reply. Nothing sent sooner answers it.
    asked_at: Mapped[datetime | None]
    #: The written confirmation, as far as it has been given, and the facts that were read back.
    statement: Mapped[dict[str, Any]]

    release: Mapped[Release] = relationship()
