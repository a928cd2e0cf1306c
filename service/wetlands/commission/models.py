from datetime import date, datetime, time
from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model


class Meeting(Model):
    """One that is cancelled or moved stays, so that the public agenda can say so."""

    __tablename__ = "meetings"

    id: Mapped[int] = mapped_column(primary_key=True)
    day: Mapped[date] = mapped_column(unique=True)
    at: Mapped[time]
    place: Mapped[str]
    is_cancelled: Mapped[bool] = mapped_column(default=False)
    moved_to: Mapped[date | None]


class PostingKind(StrEnum):
    OPENING = "opening"
    WITHDRAWAL = "withdrawal"


class Posting(Model):
    """What moves the fees' account and belongs to no filing. A wrong one is voided."""

    __tablename__ = "fee_postings"

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[PostingKind]
    posted_on: Mapped[date]
    #: A decimal string, never negative.
    amount: Mapped[str]
    #: What a withdrawal is for, or where the opening balance comes from.
    purpose: Mapped[str]
    #: The body that approved a withdrawal, as it was then named, and the day of its vote.
    approved_by: Mapped[str]
    approved_on: Mapped[date | None]
    scan_id: Mapped[int | None] = mapped_column(sa.ForeignKey("attachments.id"))
    entered_at: Mapped[datetime]
    entered_by: Mapped[str]


class PostingVoiding(Model):
    __tablename__ = "fee_voidings"

    posting_id: Mapped[int] = mapped_column(sa.ForeignKey("fee_postings.id"), primary_key=True)
    at: Mapped[datetime]
    by: Mapped[str]
    reason: Mapped[str]
