from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model


class Record(Model):
    """Anything with a reference and a journal. The rest of the spine points here."""

    __tablename__ = "records"

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    reference: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime]
    #: The summary whose messages speak for this record too.
    bundled_in: Mapped[int | None] = mapped_column(sa.ForeignKey("records.id"), index=True)
    journal_length: Mapped[int] = mapped_column(default=0)
    journal_head: Mapped[str] = mapped_column(default="")
    #: The time zone and holidays in force when it was opened, by which its deadlines are counted.
    calendar: Mapped[str | None]


class Counter(Model):
    __tablename__ = "counters"

    prefix: Mapped[str] = mapped_column(primary_key=True)
    year: Mapped[int] = mapped_column(primary_key=True)
    last: Mapped[int]


class Entry(Model):
    __tablename__ = "journal_entries"

    record_id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime]
    kind: Mapped[str]
    digest: Mapped[str]
    hash: Mapped[str]


class Payload(Model):
    """Who did it and the details. Apart from the entry, so that erasing it breaks no hash."""

    __tablename__ = "journal_payloads"
    __table_args__ = (
        sa.ForeignKeyConstraint(
            ["record_id", "position"], ["journal_entries.record_id", "journal_entries.position"]
        ),
    )

    record_id: Mapped[int] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    salt: Mapped[str]
    #: JSON, kept as the very text that was hashed.
    content: Mapped[str]


class Attachment(Model):
    __tablename__ = "attachments"

    id: Mapped[int] = mapped_column(primary_key=True)
    record_id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"), index=True)
    kind: Mapped[str]
    filename: Mapped[str]
    content_type: Mapped[str]
    sha256: Mapped[str]
    created_at: Mapped[datetime]
    content: Mapped[bytes] = mapped_column(deferred=True)


class Link(Model):
    """A link has one row for each secret key under which it was given out. All share its seed."""

    __tablename__ = "links"
    __table_args__ = (sa.Index(None, "record_id", "purpose"),)

    digest: Mapped[str] = mapped_column(primary_key=True)
    seed: Mapped[str]
    record_id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"))
    purpose: Mapped[str]
    #: The address to which it was sent; empty for one that was only shown in a browser.
    holder: Mapped[str]
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]


class RequestKey(Model):
    """A request that has been carried out, so that its repeat changes nothing."""

    __tablename__ = "request_keys"

    key: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
    record_id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"))
    created_at: Mapped[datetime]
