import json
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model
from workflows.common.changed_facts import Fact, Facts

#: It waits for a person. A query must repeat this to use its index.
FLAGGED = sa.text("words <> '' AND settled_at IS NULL")


class StoredFacts(sa.TypeDecorator[Facts]):
    """JSON that keeps each fact's type, so that no change of wording reads as a change of fact."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: Facts | None, dialect: sa.Dialect) -> str | None:
        return None if value is None else facts_as_text(value)

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Facts | None:
        return None if value is None else facts_from_text(value)


def facts_as_text(facts: Facts) -> str:
    return json.dumps(dict(facts), default=_tagged)


def facts_from_text(text: str) -> Facts:
    return {name: _untagged(fact) for name, fact in json.loads(text).items()}


def _tagged(fact: Decimal | date) -> dict[str, str]:
    if isinstance(fact, Decimal):
        return {"money": str(fact)}
    return {"at" if isinstance(fact, datetime) else "day": fact.isoformat()}


def _untagged(stored: Any) -> Fact:
    match stored:
        case {"money": text}:
            return Decimal(text)
        case {"at": text}:
            return datetime.fromisoformat(text)
        case {"day": text}:
            return date.fromisoformat(text)
        case list():
            stored = tuple(map(_untagged, stored))
    fact: Fact = stored
    return fact


class IssuedPaper(Model):
    __tablename__ = "issued_papers"
    __table_args__ = (
        sa.UniqueConstraint("record_id", "key"),
        sa.Index("ix_issued_papers_flagged", "id", sqlite_where=FLAGGED, postgresql_where=FLAGGED),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    record_id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"))
    key: Mapped[str]
    #: It never changes.
    rested_on: Mapped[Facts] = mapped_column(StoredFacts)
    #: Today's value of each fact that differs. Empty while the paper is sound, or is replaced.
    changed: Mapped[Facts] = mapped_column(StoredFacts)
    #: What differs, what to issue again and whom to tell. Empty when `changed` is.
    words: Mapped[str]
    #: Someone has dealt with these differences. Any further one clears this.
    settled_at: Mapped[datetime | None]
    settled_by: Mapped[str]
    settled_how: Mapped[str]

    @property
    def needs_action(self) -> bool:
        return bool(self.words) and not self.settled_at
