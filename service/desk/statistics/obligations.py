"""The obligations of a period's releases."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.obligations.models import Obligation
from service.desk.statistics.spills import CountedSpill, Spills


class CountedDeadline(NamedTuple):
    record_id: int
    occurrence: str
    required: bool
    due_at: datetime
    met_at: datetime | None
    waived_at: datetime | None


def clocks_of(
    tx: Transaction, spills: Spills, kind: str
) -> dict[CountedSpill, dict[str, list[CountedDeadline]]]:
    """By spill and occurrence: one for each of the spill's reports that owes it."""
    query = sa.select(*(getattr(Obligation, name) for name in CountedDeadline._fields)).where(
        spills.among(Obligation.record_id),
        Obligation.kind == kind,
        Obligation.cancelled_at.is_(None),
    )
    spill_of = {report.id: spill for spill in spills.counted for report in spill.reports}
    found: dict[CountedSpill, dict[str, list[CountedDeadline]]] = defaultdict(dict)
    for clock in map(CountedDeadline._make, tx.session.connection().execute(query).all()):
        if spill := spill_of.get(clock.record_id):
            found[spill].setdefault(clock.occurrence, []).append(clock)
    return found
