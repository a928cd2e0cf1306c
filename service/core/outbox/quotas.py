"""Limits on how much may be sent in a window of time: so many in all, and so many for each key.

They count rows that are kept anyway. `town.accounts.throttle` counts tries, which leave no row.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from service.core.installation import Transaction

Instant = sa.SQLColumnExpression[datetime | None]


@dataclass(frozen=True)
class Quota:
    window: timedelta
    in_all: int
    for_each: int
    #: Keys that give the same answer count as one.
    normalize: Callable[[str], str] = str

    def is_used_up(self, tx: Transaction, key: str, keys: sa.Select[str], at: Instant) -> bool:
        """`keys` selects the key of each row that counts, and `at` is the column of its time."""
        recent = tx.session.scalars(keys.where(at > tx.now - self.window))
        used = [self.normalize(each) for each in recent]
        return len(used) >= self.in_all or used.count(self.normalize(key)) >= self.for_each
