"""Adding and removing many rows, a short transaction at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import sqlalchemy as sa

from service.core.installation import Installation, Transaction
from service.core.turns import paced

T = TypeVar("T")
Row = dict[str, Any]

BATCH_ROWS = 1_500
_BATCH_BYTES = 2_000_000


def insert(
    installation: Installation,
    statement: sa.Insert,
    rows: Iterable[Row],
    check: Callable[[Transaction], object],
) -> None:
    """`check` is called before each batch, and raises if the rows are no longer wanted."""
    sized = ((row, sum(len(v) for v in row.values() if isinstance(v, bytes | str))) for row in rows)
    for batch in paced(_batches(sized)):
        with installation.writing() as tx:
            check(tx)
            tx.session.connection().execute(statement, batch)


def insert_at_once(tx: Transaction, table: sa.Table, rows: list[Row]) -> None:
    """For some thousands of rows of text and numbers that cannot be written out of sight."""
    if not rows:
        return
    if tx.installation.database.is_sqlite:
        tx.session.connection().execute(table.insert(), rows)
        return
    # Row by row, PostgreSQL takes several times as long.
    columns = [sa.column(name, table.c[name].type) for name in rows[0]]
    given = sa.func.json_to_recordset(sa.literal(rows, sa.JSON)).table_valued(*columns)
    source = sa.select(given.render_derived(with_types=True))
    tx.session.connection().execute(table.insert().from_select(list(rows[0]), source))


def delete(installation: Installation, table: sa.Table, which: sa.ColumnElement[bool]) -> None:
    blobs = (sa.func.length(each) for each in table.c if isinstance(each.type, sa.LargeBinary))
    with installation.reading() as tx:
        query = sa.select(table.c.id, *blobs).where(which).order_by(table.c.id)
        sized = [(row[0], sum(row[1:])) for row in tx.session.execute(query)]
    for ids in paced(_batches(sized)):
        with installation.writing() as tx:
            tx.session.execute(table.delete().where(table.c.id.between(ids[0], ids[-1]), which))


def _batches(sized: Iterable[tuple[T, int]]) -> Iterator[list[T]]:
    batch: list[T] = []
    total = 0
    for item, size in sized:
        if batch and (len(batch) == BATCH_ROWS or total + size > _BATCH_BYTES):
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size
    if batch:
        yield batch
