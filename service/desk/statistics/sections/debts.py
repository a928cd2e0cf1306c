"""Fines on tickets, and the Town's costs of abatement.

The rows add up: owed before, plus charged, less reduced and collected, is outstanding.
"""

from collections.abc import Callable, Mapping
from datetime import timedelta
from decimal import Decimal

from service.core.installation import Transaction
from service.desk.statistics.books import Books
from service.desk.statistics.cases import counted_cases, last_day
from service.desk.statistics.figures import Figure, FigureTable, ReportSection, count, money, table
from workflows.releases.statistics import Period


class _Ledger:
    """Every case's books on the eve of a period and at its end."""

    def __init__(self, tx: Transaction, period: Period) -> None:
        eve, end = period.first - timedelta(days=1), last_day(tx, period)
        self._books = {
            case.line(its.log.entries[0].on): (Books(its, eve), Books(its, end))
            for case in counted_cases(tx)
            if period.first <= end and ((its := case.standing).tickets or its.bills)
        }

    def before(self, amount: Callable[[Books], Decimal]) -> Figure:
        return money({line: amount(eve) for line, (eve, _) in self._books.items()})

    def after(self, amount: Callable[[Books], Decimal]) -> Figure:
        return money({line: amount(end) for line, (_, end) in self._books.items()})

    def moved(self, key: str) -> Figure:
        both = self._books.items()
        return money({line: end.to_date()[key] - eve.to_date()[key] for line, (eve, end) in both})


def build_fines(tx: Transaction, period: Period) -> ReportSection:
    ledger = tx.once(_Ledger, period)
    fines = {
        "owed_before": ledger.before(lambda books: books.owed.fines),
        "fines_issued": ledger.moved("fines_issued"),
        "fines_reduced": ledger.moved("fines_reduced"),
        "fines_collected": ledger.moved("fines_collected"),
        "outstanding": ledger.after(lambda books: books.owed.fines),
    }
    return ReportSection({}, [_table(tx, "tickets", fines)], fines)


def build_costs(tx: Transaction, period: Period) -> ReportSection:
    ledger = tx.once(_Ledger, period)
    costs = {
        "owed_before": ledger.before(lambda books: books.owed.costs),
        "costs_incurred": ledger.moved("costs_incurred"),
        "costs_reduced": ledger.moved("costs_reduced"),
        "costs_recovered": ledger.moved("costs_recovered"),
        "outstanding": ledger.after(lambda books: books.owed.costs),
    }
    liens = {
        "interest_collected": ledger.moved("interest_collected"),
        "interest_owed": ledger.after(lambda books: books.owed.interest),
        "under_lien": ledger.after(Books.under_lien),
    }
    tables = [_table(tx, "costs", costs), _table(tx, "liens", liens)]
    return ReportSection({}, tables, costs | liens)


def _table(tx: Transaction, key: str, sums: Mapping[str, Figure]) -> FigureTable:
    cells = {row: {"cases": count(its.records), "amount": its} for row, its in sums.items()}
    return table(tx, key, cells)
