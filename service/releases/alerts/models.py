from datetime import datetime
from enum import StrEnum
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship, validates

from service.core.db import Model
from service.core.journal.models import Record
from service.releases.alerts.briefing import Briefing

#: As text, since SQLite uses a partial index only for a query that repeats its very condition.
AWAITED = sa.text("is_awaited")


class Ending(StrEnum):
    STOOD_DOWN = "stood_down"
    NO_RELEASE = "no_release"
    LOWERED = "lowered"


class Alert(Model):
    """The paging of one record: a release, a summary of several, or a drill."""

    __tablename__ = "alerts"

    id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"), primary_key=True)
    stored_briefing: Mapped[dict[str, Any]] = mapped_column("briefing")
    #: The kind of obligation that its messages meet. A drill's meet none.
    meets: Mapped[str | None]
    opened_at: Mapped[datetime] = mapped_column(index=True)
    ended_at: Mapped[datetime | None]
    ending: Mapped[Ending | None]
    ended_by: Mapped[str | None]

    record: Mapped[Record] = relationship(lazy="joined", innerjoin=True)
    pages: Mapped[list["Page"]] = relationship(
        order_by="Page.position", cascade="all, delete-orphan"
    )

    @property
    def reference(self) -> str:
        return self.record.reference

    @property
    def briefing(self) -> Briefing:
        return msgspec.convert(self.stored_briefing, Briefing)

    @property
    def first_round(self) -> str:
        return self.opened_at.isoformat()

    @validates("ended_at")
    def _await_nobody(self, _key: str, at: datetime | None) -> datetime | None:
        for page in self.pages if at else ():
            page.is_awaited = False
        return at

    def page_of(self, body: str) -> "Page | None":
        return next((page for page in self.pages if page.body == body), None)


class Page(Model):
    """Where one body stands in an alert."""

    __tablename__ = "pages"
    __table_args__ = (
        sa.Index("ix_pages_awaited", "alert_id", sqlite_where=AWAITED, postgresql_where=AWAITED),
    )

    alert_id: Mapped[int] = mapped_column(sa.ForeignKey("alerts.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    body: Mapped[str]
    must_acknowledge: Mapped[bool]
    step: Mapped[int]
    repeats: Mapped[int]
    #: Null once it is acknowledged or given up, and for a body that need not answer.
    escalate_at: Mapped[datetime | None]
    acknowledged_at: Mapped[datetime | None]
    acknowledged_by: Mapped[str | None]
    acknowledged_via: Mapped[str | None]
    #: It must acknowledge and has not, and the alert has not ended. One column, so that its index
    #: holds no history.
    is_awaited: Mapped[bool] = mapped_column(default=False)

    @validates("must_acknowledge", "acknowledged_at")
    def _await_answer(self, key: str, value: Any) -> Any:
        facts = {"must_acknowledge": self.must_acknowledge, "acknowledged_at": self.acknowledged_at}
        facts[key] = value
        self.is_awaited = bool(facts["must_acknowledge"]) and not facts["acknowledged_at"]
        return value
