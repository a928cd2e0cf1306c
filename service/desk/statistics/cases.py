"""The cases that a report counts, and their money over a period."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from decimal import Decimal

import sqlalchemy as sa

from service.core.installation import Transaction
from service.desk.statistics.figures import Counted, Figure, FigureRow, count, money
from service.enforcement.cases.lookup import standings_of
from service.enforcement.cases.models import CaseFile
from workflows.enforcement.balance import CaseAccount, account_as_of
from workflows.enforcement.costs import Bill
from workflows.enforcement.fines import DailyFine
from workflows.enforcement.status import CaseStatus
from workflows.releases.statistics import Period


@dataclass(frozen=True)
class Books:
    """A case's money at the end of a day, with each fine and cost at what it has come to since."""

    tickets: list[DailyFine]
    bills: list[Bill]
    account: CaseAccount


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

    def books(self, day: date) -> Books:
        tickets = [each for each in self.standing.tickets if each.entry.on <= day]
        bills = [each for each in self.standing.bills if each.work and each.work.on <= day]
        account = account_as_of(day, self.standing.log.until(day), tickets, bills)
        return Books(tickets, bills, account)


@dataclass(frozen=True)
class Span:
    """A case's books on the eve of a period and at its end. What moved is their difference."""

    matter: CountedCase
    line: Counted
    before: Books
    after: Books


def matters(tx: Transaction) -> list[CountedCase]:
    """Every case but those excused. One of any age can have an event, or a debt, in a period."""
    return tx.once(_load)


def last_day(tx: Transaction, period: Period) -> date:
    return min(period.last, tx.today)


def is_within(day: date | None, period: Period) -> bool:
    return day is not None and period.first <= day <= period.last


def spans(tx: Transaction, period: Period) -> list[Span]:
    return tx.once(_spans, period)


def moved(found: Iterable[Span], so_far: Callable[[Books], Decimal]) -> Figure:
    return money({each.line: so_far(each.after) - so_far(each.before) for each in found})


def money_rows(tx: Transaction, figures: Mapping[str, Figure]) -> list[FigureRow]:
    cells = {key: {"cases": count(its.records), "amount": its} for key, its in figures.items()}
    return rows(tx, cells)


def rows(tx: Transaction, cells: Mapping[str, Mapping[str, Figure]]) -> list[FigureRow]:
    """Each is labelled by its key."""
    return [FigureRow(key, tx.phrase("report_rows", key), its) for key, its in cells.items()]


def _load(tx: Transaction) -> list[CountedCase]:
    files = tx.session.scalars(sa.select(CaseFile).order_by(CaseFile.id)).all()
    return [
        CountedCase(file, standing, tx.town.zone)
        for file, standing in standings_of(tx, files)
        if not standing.excuse
    ]


def _spans(tx: Transaction, period: Period) -> list[Span]:
    if period.first > (end := last_day(tx, period)):
        return []
    eve = period.first - timedelta(days=1)
    return [
        Span(each, each.line(each.standing.log.entries[0].on), each.books(eve), each.books(end))
        for each in matters(tx)
        if each.standing.tickets or each.standing.bills
    ]
