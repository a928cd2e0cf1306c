"""Noting what a merge is about to move, so that it can be undone."""

from collections.abc import Iterable, Mapping
from typing import Any

import sqlalchemy as sa

from service.core.db import Model
from service.core.installation import Transaction

#: By "table.column", the primary key of each row that pointed at what was merged away.
Pointers = Mapping[str, list[list[Any]]]


def columns_pointing_at(model: type[Model]) -> list[sa.Column[int]]:
    """Whichever feature they belong to, so that a new table needs no code here."""
    keys = (key for table in Model.metadata.tables.values() for key in table.foreign_keys)
    return [key.parent for key in keys if key.references(model.__table__)]


def pointers_to(tx: Transaction, columns: Iterable[sa.Column[int]], row_id: int) -> Pointers:
    tx.session.flush()
    queries = {str(c): sa.select(*c.table.primary_key).where(c == row_id) for c in columns}
    return {name: list(map(list, tx.session.execute(query))) for name, query in queries.items()}


def point(
    tx: Transaction, columns: Iterable[sa.Column[int]], rows: Pointers, was: int, to: int
) -> None:
    """A row that has been pointed elsewhere since is left alone."""
    tx.session.flush()
    for column in columns:
        if keys := list(map(tuple, rows.get(str(column), ()))):
            theirs = sa.tuple_(*column.table.primary_key).in_(keys)
            tx.session.execute(
                sa.update(column.table).where(theirs, column == was).values({column: to})
            )
    tx.forget()
    # The updates went past the session.
    tx.session.expire_all()
