"""The cases that a report counts."""

from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo

import sqlalchemy as sa

from service.core.installation import Transaction
from service.desk.statistics.figures import Counted
from service.enforcement.cases.lookup import standings_of
from service.enforcement.cases.models import CaseFile
from workflows.enforcement.status import CaseStatus
from workflows.releases.statistics import Period


@dataclass(frozen=True, eq=False)
class CountedCase:
    file: CaseFile
    #: As of today.
    standing: CaseStatus
    zone: tzinfo

    def line(self, on: date) -> Counted:
        """For the list behind a figure."""
        at = datetime.combine(on, time(), self.zone)
        gist = self.file.location or self.file.description
        return Counted(reference=self.file.reference, at=at, endpoint="cases.show", gist=gist)


def counted_cases(tx: Transaction) -> list[CountedCase]:
    """All but the excused and struck out. One of any age can have an event or debt in a period."""
    return tx.once(_load)


def last_day(tx: Transaction, period: Period) -> date:
    return min(period.last, tx.today)


def is_within(day: date | None, period: Period) -> bool:
    return day is not None and period.first <= day <= period.last


def _load(tx: Transaction) -> list[CountedCase]:
    files = tx.session.scalars(sa.select(CaseFile).order_by(CaseFile.id)).all()
    return [
        CountedCase(file, standing, tx.town.zone)
        for file, standing in standings_of(tx, files)
        if not standing.why_not_counted
    ]
