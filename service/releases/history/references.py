"""An imported spill's reference has the spill's year, and takes nothing from the live series."""

from datetime import date

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Record
from service.core.journal.records import town_record

#: For a year in which Spillwire has taken reports. Even their long serials end below this.
_APART = 99_000_000


class References:
    """For one import. No other may be writing meanwhile."""

    def __init__(self, tx: Transaction) -> None:
        self._live_since = town_record(tx).created_at.astimezone(tx.town.zone).year
        self._last: dict[int, int] = {}

    def next_for(self, tx: Transaction, day: date | None) -> str:
        """A spill with no date is of the year 0000."""
        year = day.year if day else 0
        start = f"R-{year:04d}-"
        if year not in self._last:
            query = sa.select(Record.reference).where(Record.reference.startswith(start))
            longest = query.order_by(sa.func.length(Record.reference).desc())
            latest = tx.session.scalar(longest.order_by(Record.reference.desc()).limit(1))
            last = int(latest.removeprefix(start)) if latest else 0
            self._last[year] = max(last, _APART if year >= self._live_since else 0)
        self._last[year] += 1
        return f"{start}{self._last[year]:04d}"
