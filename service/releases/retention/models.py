from datetime import date, datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from service.core.db import Model
from service.core.journal.models import Record
from service.releases.models import Release
from service.town.facilities.models import Facility


class Audit(Model):
    """A check of one facility's records, or of one release that has no registered facility."""

    __tablename__ = "audits"

    id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"), primary_key=True)
    facility_id: Mapped[int | None] = mapped_column(sa.ForeignKey("facilities.id"), index=True)
    #: Null for an inspection that no request came before.
    requested_at: Mapped[datetime | None]
    #: The rule in force when it was opened.
    business_days: Mapped[int]
    citation: Mapped[str]
    #: When the last of its records was answered for.
    attested_at: Mapped[datetime | None]
    waived_at: Mapped[datetime | None]
    #: When last tried, some record had nobody who could be asked about it.
    unreachable: Mapped[bool] = mapped_column(default=False)

    record: Mapped[Record] = relationship(lazy="joined", innerjoin=True)
    facility: Mapped[Facility | None] = relationship(lazy="joined")
    items: Mapped[list["AuditItem"]] = relationship(order_by="AuditItem.release_id")

    @property
    def reference(self) -> str:
        return self.record.reference


class AuditItem(Model):
    """One record that an audit covers, and the operator's latest word on it."""

    __tablename__ = "audit_items"

    audit_id: Mapped[int] = mapped_column(sa.ForeignKey("audits.id"), primary_key=True)
    release_id: Mapped[int] = mapped_column(
        sa.ForeignKey("releases.id"), primary_key=True, index=True
    )
    on_site: Mapped[bool | None]
    signed_by: Mapped[str] = mapped_column(default="")
    attested_at: Mapped[datetime | None]
    #: The operator says that it is not on site, and nobody has said otherwise or looked since.
    wants_visit: Mapped[bool] = mapped_column(default=False, index=True)

    release: Mapped[Release] = relationship(lazy="joined", innerjoin=True)


class Finding(Model):
    """What an inspector found of one record."""

    __tablename__ = "findings"
    __table_args__ = (sa.Index(None, "seen", "resolved_at"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    audit_id: Mapped[int] = mapped_column(sa.ForeignKey("audits.id"), index=True)
    release_id: Mapped[int] = mapped_column(sa.ForeignKey("releases.id"), index=True)
    seen: Mapped[bool]
    inspected_on: Mapped[date]
    inspector: Mapped[str]
    note: Mapped[str]
    #: For a missing record: when it was seen after all, or staff cleared the flag.
    resolved_at: Mapped[datetime | None]
    #: Empty if a later inspection saw it.
    cleared_because: Mapped[str] = mapped_column(default="")
    #: The enforcement case that took it up.
    referred_to: Mapped[int | None] = mapped_column(sa.ForeignKey("records.id"))
    #: It was entered in error, or a fresh copy has raised its flag again. It counts for nothing.
    withdrawn_at: Mapped[datetime | None]

    audit: Mapped[Audit] = relationship(lazy="joined", innerjoin=True)
    release: Mapped[Release] = relationship(lazy="joined", innerjoin=True)

    @property
    def is_open(self) -> bool:
        return not (self.seen or self.resolved_at or self.withdrawn_at)


STANDS = Finding.withdrawn_at.is_(None)


class AuditRound(Model):
    """A year in which every facility has been asked."""

    __tablename__ = "audit_rounds"

    year: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)


class SitePeriod(Model):
    """When next to look at whether a release's time on site has run out."""

    __tablename__ = "site_periods"

    release_id: Mapped[int] = mapped_column(sa.ForeignKey("releases.id"), primary_key=True)
    #: It is looked at on the first morning after this day. Null once it is disposed of.
    look_after: Mapped[date | None] = mapped_column(index=True)
    #: The last day of the period whose end has been dealt with.
    ended_on: Mapped[date | None]


class Hold(Model):
    """A legal hold, on one record or on a whole facility."""

    __tablename__ = "holds"

    id: Mapped[int] = mapped_column(primary_key=True)
    record_id: Mapped[int | None] = mapped_column(sa.ForeignKey("records.id"), index=True)
    facility_id: Mapped[int | None] = mapped_column(sa.ForeignKey("facilities.id"))
    reason: Mapped[str]
    placed_by: Mapped[str]
    placed_at: Mapped[datetime]
    lifted_at: Mapped[datetime | None] = mapped_column(index=True)
    lifted_by: Mapped[str] = mapped_column(default="")
    lifted_because: Mapped[str] = mapped_column(default="")

    record: Mapped[Record | None] = relationship(lazy="joined")
    facility: Mapped[Facility | None] = relationship(lazy="joined")


class Disposal(Model):
    """The authority for erasing one record. The triggers let nothing go without it."""

    __tablename__ = "disposals"

    record_id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"), primary_key=True)
    disposed_at: Mapped[datetime] = mapped_column(index=True)
    disposed_by: Mapped[str]
    approver: Mapped[str]
    approval: Mapped[str]
    approved_on: Mapped[date]
    #: Filed with the town's own record, which is never disposed of.
    scan_id: Mapped[int | None] = mapped_column(sa.ForeignKey("attachments.id"))
    #: The last journal entry whose payload goes.
    erased_through: Mapped[int]

    record: Mapped[Record] = relationship(lazy="joined", innerjoin=True)
