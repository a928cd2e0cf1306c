"""The obligations of a period's releases."""

from collections import defaultdict
from typing import Any

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.obligations.models import Obligation
from service.desk.statistics.spills import CountedSpill, Spills
from workflows.releases.statistics import Owed

#: The columns that make an `Owed`.
OWED: tuple[Any, ...] = (
    Obligation.due_at,
    Obligation.met_at,
    Obligation.waived_at,
    Obligation.required,
)


def deadlines_of(
    tx: Transaction, spills: Spills, kind: str
) -> dict[CountedSpill, dict[str, list[Owed]]]:
    """By spill and occurrence: one for each of the spill's reports that owes it."""
    query = sa.select(Obligation.record_id, Obligation.occurrence, *OWED).where(
        spills.among(Obligation.record_id),
        Obligation.kind == kind,
        Obligation.cancelled_at.is_(None),
    )
    spill_of = {report.id: spill for spill in spills.counted for report in spill.reports}
    found: dict[CountedSpill, dict[str, list[Owed]]] = defaultdict(dict)
    for record_id, occurrence, *owed in tx.session.execute(query):
        if spill := spill_of.get(record_id):
            found[spill].setdefault(occurrence, []).append(Owed._make(owed))
    return found
