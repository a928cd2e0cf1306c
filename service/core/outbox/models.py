from datetime import datetime
from enum import IntEnum, StrEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from service.core.db import Model
from service.core.journal.models import Record
from service.core.languages import ENGLISH
from service.core.providers.sending import RELAYED, Channel, Fault


class Status(StrEnum):
    QUEUED = "queued"
    SENDING = "sending"
    #: The provider took it. That is all that is known.
    SENT = "sent"
    DELIVERED = "delivered"
    FAILED = "failed"
    CANCELLED = "cancelled"
    #: It was waiting in a backup that was restored, so it may have gone already. A person decides.
    HELD = "held"


UNSENT = (Status.QUEUED, Status.SENDING)
GONE_OUT = (Status.SENT, Status.DELIVERED)


class Audience(StrEnum):
    OFFICE = "office"
    STAFF = "staff"
    REPORTER = "reporter"
    #: An address typed into the public form, whose owner has not been heard from.
    TYPED = "typed"


class Rank(IntEnum):
    """The order in which waiting messages leave. The numbers are stored."""

    #: The first that the lead body hears of a spill.
    FIRST_PAGE = 10
    #: To anyone who must acknowledge.
    PAGE = 20
    #: To those who need not, news that a spill is worse, and warnings to the administrator.
    ALERT = 30
    REPLY = 40
    UPDATE = 50
    NOTICE = 60
    #: It waits for office hours, unless it is an e-mail.
    PAPERWORK = 70


#: The cause of an answer to a text or an e-mail.
REPLY = "reply"
#: Ends the round of an e-mail that is sent again, through the town's relay.
BY_RELAY = "/relay"
#: A message as SQLAlchemy Core reads it.
Row = sa.Row[*tuple[Any, ...]]
_WAITING = sa.text("due_at IS NOT NULL")


class Message(Model):
    __tablename__ = "messages"
    __table_args__ = (
        sa.UniqueConstraint("record_id", "cause", "round", "channel", "address"),
        sa.Index(
            "ix_messages_waiting",
            "channel",
            "due_at",
            sqlite_where=_WAITING,
            postgresql_where=_WAITING,
        ),
        sa.Index(None, "address", "created_at"),
        sa.Index(None, "status", "created_at"),
        sa.Index(None, "audience", "created_at"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    record_id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"))
    cause: Mapped[str]
    round: Mapped[str]
    channel: Mapped[Channel]
    address: Mapped[str]
    recipient: Mapped[str]
    audience: Mapped[Audience]
    #: Every body that this one message serves.
    bodies: Mapped[list[str]]
    #: The kind of obligation that sending it meets, for each of those bodies.
    meets: Mapped[str | None]
    #: Put before the subject and the text of an urgent message that goes late.
    preface: Mapped[str] = mapped_column(server_default="")
    subject: Mapped[str]
    text: Mapped[str]
    #: The code of the language that it is worded in.
    language: Mapped[str] = mapped_column(default=ENGLISH)
    #: The Message-ID of the e-mail that it answers.
    in_reply_to: Mapped[str | None]
    attachment_ids: Mapped[list[int]]
    urgent: Mapped[bool]
    rank: Mapped[int] = mapped_column(server_default=str(Rank.NOTICE))
    #: When what it tells of happened. If that is long ago by the time it goes, it says so first.
    news_at: Mapped[datetime | None]
    #: After this its words would be untrue, and it is not sent.
    expires_at: Mapped[datetime | None]
    status: Mapped[Status]
    created_at: Mapped[datetime]
    #: When a worker may next take it: the time to send, or the end of another worker's lease.
    #: Null once there is nothing left to do.
    due_at: Mapped[datetime | None]
    attempts: Mapped[int] = mapped_column(default=0)
    #: It was cancelled after a worker took it: a failed attempt is its last, and a call is hung up.
    withdrawn: Mapped[bool] = mapped_column(default=False)
    sent_at: Mapped[datetime | None]
    delivered_at: Mapped[datetime | None]
    provider_id: Mapped[str | None]
    fault: Mapped[Fault | None]
    fault_detail: Mapped[str | None]

    record: Mapped[Record] = relationship()

    @property
    def is_live(self) -> bool:
        return self.status in (*UNSENT, *GONE_OUT, Status.HELD)

    @property
    def is_relayed(self) -> bool:
        return (self.provider_id or "").startswith(RELAYED)

    @property
    def told_at(self) -> datetime | None:
        """A call has told nobody until a key is pressed: voicemail answers too."""
        if self.status not in GONE_OUT:
            return None
        return self.delivered_at if self.channel is Channel.VOICE else self.sent_at


IS_RELAYED = sa.func.coalesce(Message.provider_id, "").startswith(RELAYED)


class Attempt(Model):
    """One try at sending a message, or one thing that the provider later said of it."""

    __tablename__ = "message_attempts"

    id: Mapped[int] = mapped_column(primary_key=True)
    message_id: Mapped[int] = mapped_column(sa.ForeignKey("messages.id"), index=True)
    at: Mapped[datetime]
    outcome: Mapped[str] = mapped_column(index=True)
    detail: Mapped[str]


class BlockedAddress(Model):
    """An address that has texted STOP, or to which the last message failed for good."""

    __tablename__ = "dead_ends"

    channel: Mapped[Channel] = mapped_column(primary_key=True)
    address: Mapped[str] = mapped_column(primary_key=True)
    fault: Mapped[Fault]
    detail: Mapped[str]
    since: Mapped[datetime]


class Line(Model):
    """Twilio's queue of texts or of calls, as far as we can reckon it."""

    __tablename__ = "lines"

    channel: Mapped[Channel] = mapped_column(primary_key=True)
    clear_at: Mapped[datetime | None]
