"""Opening records and finding them."""

import sqlalchemy as sa

from service.core.installation import Row, Transaction
from service.core.journal.models import Counter, Record
from workflows.common.text import one_line

TOWN_REFERENCE = "TOWN"


def open_record(tx: Transaction, kind: str, prefix: str) -> Record:
    """References count up per prefix and local year, and are never reused."""
    year = tx.today.year
    number = tx.session.connection().scalar(_NEXT_NUMBER, {"prefix": prefix, "year": year})
    return _add(tx, kind, f"{prefix}-{year}-{number:04d}")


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


_NEXT_NUMBER = sa.text(
    f"INSERT INTO {Counter.__tablename__} (prefix, year, last) VALUES (:prefix, :year, 1) "
    f"ON CONFLICT (prefix, year) DO UPDATE SET last = {Counter.__tablename__}.last + 1 "
    "RETURNING last"
)
