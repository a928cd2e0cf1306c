"""Putting a new edition of a list in place of the old, all at once.

Its rows are written out of sight, and one small transaction then makes them live. An import that
dies on the way has changed nothing that can be seen, and a later one clears its rows away.
"""

from collections.abc import Iterable, Mapping

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Installation, Transaction
from service.toolkit.staging import batches
from service.toolkit.staging.models import Editions


def live(name: str) -> sa.ScalarSelect[int]:
    return sa.select(Editions.live).filter_by(name=name).scalar_subquery()


def live_number(tx: Transaction, name: str) -> int:
    """0 until there is such a list."""
    return tx.session.connection().scalar(sa.select(Editions.live).filter_by(name=name)) or 0


def stage(
    installation: Installation,
    name: str,
    tables: Mapping[sa.Table, Iterable[batches.Row]],
    *,
    seen: int,
) -> int:
    """Returns the new edition's number. `seen` is the one that the rows were worked out from."""
    with installation.writing() as tx:
        editions = tx.session.get(Editions, name) or Editions(name=name, live=0, latest=0)
        if editions.live != seen:
            raise Refusal("tables.at_the_same_time", things=name)
        number = editions.latest = editions.latest + 1
        tx.session.add(editions)
    for table, rows in tables.items():
        statement = table.insert().values(edition=number)
        batches.insert(installation, statement, rows, lambda tx: _still_latest(tx, name, number))
    return number


def go_live(tx: Transaction, name: str, number: int) -> None:
    _still_latest(tx, name, number).live = number


def _still_latest(tx: Transaction, name: str, number: int) -> Editions:
    if (editions := tx.session.get_one(Editions, name)).latest != number:
        raise Refusal("tables.at_the_same_time", things=name)
    return editions


def sweep(installation: Installation, name: str, *tables: sa.Table) -> None:
    for table in tables:
        batches.delete(installation, table, table.c.edition < live(name))
