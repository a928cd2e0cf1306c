from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from service.core.db import Model
from service.core.journal.models import Record


class CallOutcome(StrEnum):
    #: Nothing has come of it. It is under way, waits to be logged, or was hung up.
    OPEN = "open"
    #: A contact rang back, and reported nothing.
    RESPONDER = "responder"
    REPORTED = "reported"
    #: It was joined to a report that the caller had made.
    ADDED = "added"
    #: A person took it and did not log it in time, so it paged.
    UNLOGGED = "unlogged"
    LOGGED = "logged"
    NO_SPILL = "no_spill"


class InboundCall(Model):
    """Every call that came in, from its first ring."""

    __tablename__ = "inbound_calls"
    __table_args__ = (sa.Index(None, "caller", "started_at"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    sid: Mapped[str] = mapped_column(unique=True)
    #: Empty if it was withheld.
    caller: Mapped[str]
    started_at: Mapped[datetime]
    #: When Twilio last said anything of it.
    heard_at: Mapped[datetime]
    ended_at: Mapped[datetime | None]
    #: Empty unless the caller chose one.
    language: Mapped[str]
    #: The caller asked not to be recorded, so only keys are listened for.
    is_unrecorded: Mapped[bool]
    #: The numbers at which something picked up, be it a person or a voicemail.
    picked_up: Mapped[list[str]]
    taken_at: Mapped[datetime | None]
    taken_by: Mapped[str]
    #: The questions that were put, in order.
    asked: Mapped[list[str]]
    #: Each thing that the caller said: its `question`, `words`, and whether it `is_clear`.
    speech: Mapped[list[dict[str, Any]]]
    #: By Twilio's sid: "waiting", "kept" or "lost".
    recordings: Mapped[dict[str, Any]]
    #: How many scripts Twilio has been given, and the last, which a repeated request gets again.
    turn: Mapped[int]
    script: Mapped[str]
    outcome: Mapped[CallOutcome]
    #: What its outcome calls for after the end has been done.
    is_settled: Mapped[bool]
    record_id: Mapped[int | None] = mapped_column(sa.ForeignKey("records.id"), index=True)
    #: Since when it has waited on the board.
    listed_at: Mapped[datetime | None] = mapped_column(index=True)
    dealt_with_by: Mapped[str]

    record: Mapped[Record | None] = relationship()

    @property
    def awaits_log(self) -> bool:
        return bool(self.taken_at) and self.outcome is CallOutcome.OPEN

    @property
    def words(self) -> str:
        return " ".join(each["words"] for each in self.speech if each["words"])
