"""Opening records and finding them.

No reference is given out twice, even if the database that gave it out is lost. The clock sees to
that: a serial is never higher than the time of year allows, so a restore need only start above
that mark. A record that would pass the mark takes a long serial, which is read off the clock.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

import sqlalchemy as sa

from service.core.installation import Row, Transaction
from service.core.journal.models import Counter, Entry, Record
from workflows.common.text import one_line

TOWN_REFERENCE = "TOWN"
#: The entry on the town's record.
RESTORED = "restored"

#: The mark starts here each year, and still has five digits at the end of it.
_FIRST_MARK, _MARK_RISES_EVERY = 10_000, timedelta(minutes=6)
#: Long serials are above every mark, and have at most eight digits.
_FIRST_LONG, _LONG_PER_SECOND = 100_000, 3
#: Counters of their own: the one that no prefix may be below, and a prefix's long serials.
_EVERY_PREFIX, _LONG = "*", "+"
#: For so long a text can name a page by its serial alone.
_NAMEABLE_FOR = timedelta(days=31)


def open_record(tx: Transaction, kind: str, prefix: str) -> Record:
    """References count up per prefix and local year, and are never reused."""
    year = tx.today.year
    counters = tx.session.scalars(sa.select(Counter).filter_by(year=year)).all()
    last = {each.prefix: each.last for each in counters}
    series, serial = prefix, max(last.get(prefix, 0), last.get(_EVERY_PREFIX, 0)) + 1
    if serial > _mark(tx):
        series = prefix + _LONG
        by_clock = _FIRST_LONG + int(_into_year(tx).total_seconds() * _LONG_PER_SECOND)
        serial = max(last.get(series, 0), last.get(_EVERY_PREFIX + _LONG, 0), by_clock) + 1
    tx.session.merge(Counter(prefix=series, year=year, last=serial))
    return _add(tx, kind, f"{prefix}-{year}-{serial:04d}")


def skip_lost_references(tx: Transaction, known: Iterable[Counter]) -> None:
    """After a restore. `known` has the counters of the replaced database, if it can be read."""
    floors = [(_EVERY_PREFIX, tx.today.year, _mark(tx))]
    if (year := (tx.today + _NAMEABLE_FOR).year) > tx.today.year:
        # "ACK 12" names no year.
        floors.append((_EVERY_PREFIX, year, _FIRST_MARK))
    for each in known:
        floors.append((_EVERY_PREFIX + _LONG * each.prefix.endswith(_LONG), each.year, each.last))
    for prefix, year, last in floors:
        counter = tx.session.get(Counter, (prefix, year)) or Counter(
            prefix=prefix, year=year, last=0
        )
        counter.last = max(counter.last, last)
        tx.session.add(counter)


def was_restored_since(tx: Transaction, since: datetime) -> bool:
    restores = sa.select(Entry.at).join(Record).where(Record.reference == TOWN_REFERENCE)
    return bool(tx.session.scalar(restores.where(Entry.kind == RESTORED, Entry.at > since)))


def _mark(tx: Transaction) -> int:
    return _FIRST_MARK + _into_year(tx) // _MARK_RISES_EVERY


def _into_year(tx: Transaction) -> timedelta:
    return tx.now - datetime(tx.today.year, 1, 1, tzinfo=tx.town.zone)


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
