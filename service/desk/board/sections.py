"""The rows that a section of the board shows, and how many there are in all."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm.interfaces import ORMOption

from service.core.installation import Transaction

T = TypeVar("T")


@dataclass(frozen=True)
class BoardSection(Generic[T]):
    rows: list[T]
    total: int

    @property
    def cut(self) -> bool:
        return self.total > len(self.rows)


def section_of(
    tx: Transaction, query: sa.Select[T], part: slice, *loading: ORMOption
) -> BoardSection[T]:
    rows = list(tx.session.scalars(query.options(*loading).slice(part.start, part.stop)))
    if not part.start and len(rows) < part.stop:
        return BoardSection(rows, len(rows))
    count = query.with_only_columns(sa.func.count(), maintain_column_froms=True).order_by(None)
    return BoardSection(rows, tx.session.scalar(count) or 0)
