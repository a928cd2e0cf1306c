"""Opening records and finding them."""

import sqlalchemy as sa

from service.core.installation import Row, Transaction
from service.core.journal.models import Counter, Record
from workflows.common.text import one_line

TOWN_REFERENCE = "TOWN"


def open_record(tx: Transaction, kind: str, prefix: str) -> Record:
    """References count up per prefix and local year, and are never reused."""
    key = {"prefix": prefix, "year": tx.today.year}
    counter = tx.session.get(Counter, key) or Counter(**key, last=0)
    counter.last += 1
    tx.session.add(counter)
    return _add(tx, kind, f"{prefix}-{counter.year}-{counter.last:04d}")


def town_record(tx: Transaction) -> Record:
    """Holds what belongs to no other record: changes of contacts, closures, warnings."""
    return find_record(tx, TOWN_REFERENCE) or _add(tx, "town", TOWN_REFERENCE)


def find_record(tx: Transaction, reference: str) -> Record | None:
    return tx.session.scalar(sa.select(Record).where(Record.reference == reference))


def find_by_reference(tx: Transaction, model: type[Row], typed: str) -> Row | None:
    """A release, a case or any other row that shares its record's id. Capitals do not matter."""
    query = sa.select(model).join(Record, Record.id == model.__table__.c.id)
    return tx.session.scalar(query.where(Record.reference == one_line(typed).upper()))


def _add(tx: Transaction, kind: str, reference: str) -> Record:
    calendar = tx.town.stored_calendar
    record = Record(kind=kind, reference=reference, created_at=tx.now, calendar=calendar)
    tx.session.add(record)
    tx.session.flush()
    return record
