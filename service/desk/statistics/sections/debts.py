"""Fines on tickets, and the Town's costs of abatement.

The rows add up: owed before, plus charged, less reduced and collected, is outstanding.
"""

from collections.abc import Callable, Mapping
from datetime import date, timedelta
from decimal import Decimal

from service.core.installation import Transaction
from service.desk.statistics.cases import counted_cases, last_day
from service.desk.statistics.figures import Figure, FigureTable, ReportSection, count, money, table
from workflows.enforcement import events
from workflows.enforcement.balance_and_interest import account_as_of
from workflows.enforcement.status import CaseStatus
from workflows.money import NOTHING, total
from workflows.releases.statistics import Period


class _Books:
    """A case's money at the end of a day, with each fine and cost at what it has come to since."""

    def __init__(self, standing: CaseStatus, day: date) -> None:
        tickets = [each for each in standing.tickets if each.entry.on <= day]
        self.bills = [each for each in standing.bills if each.work and each.work.on <= day]
        self.log = standing.log.until(day)
        self.account = account_as_of(day, self.log, tickets, self.bills)
        self.owed = self.account.balance
        self.fines_issued = total(ticket.face for ticket in tickets)
        self.fines_upheld = total(ticket.fine for ticket in tickets)
        self.costs_incurred = total(bill.claimed for bill in self.bills)
        self.costs_upheld = total(bill.amount for bill in self.bills)
        self.interest = total(line.amount for line in self.account.lines if line.kind == "interest")

    def under_lien(self) -> Decimal:
        """A certificate covers only the costs that were past their last day by its date."""
        if not (lien := self.log.standing(events.LienCertified, events.LienReleased)):
            return NOTHING
        billed = [bill for bill in self.bills if bill.work and bill.work.on <= lien.on]
        # History may lack the steps from which a last day is worked out.
        covered = [bill for bill in billed if bill.pay_by and bill.pay_by < lien.on] or billed
        return total(self.account.unpaid[bill.number] for bill in covered if bill.number)


class _Ledger:
    """Every case's books on the eve of a period and at its end."""

    def __init__(self, tx: Transaction, period: Period) -> None:
        eve, end = period.first - timedelta(days=1), last_day(tx, period)
        self._books = {
            case.line(its.log.entries[0].on): (_Books(its, eve), _Books(its, end))
            for case in counted_cases(tx)
            if period.first <= end and ((its := case.standing).tickets or its.bills)
        }

    def before(self, amount: Callable[[_Books], Decimal]) -> Figure:
        return money({line: amount(eve) for line, (eve, _) in self._books.items()})

    def after(self, amount: Callable[[_Books], Decimal]) -> Figure:
        return money({line: amount(end) for line, (_, end) in self._books.items()})

    def moved(self, amount: Callable[[_Books], Decimal]) -> Figure:
        return money({line: amount(end) - amount(eve) for line, (eve, end) in self._books.items()})


def build_fines(tx: Transaction, period: Period) -> ReportSection:
    ledger = tx.once(_Ledger, period)
    fines = {
        "owed_before": ledger.before(lambda books: books.owed.fines),
        "fines_issued": ledger.moved(lambda books: books.fines_issued),
        "fines_reduced": ledger.moved(lambda books: books.fines_issued - books.fines_upheld),
        "fines_collected": ledger.moved(lambda books: books.fines_upheld - books.owed.fines),
        "outstanding": ledger.after(lambda books: books.owed.fines),
    }
    return ReportSection({}, [_table(tx, "tickets", fines)], fines)


def build_costs(tx: Transaction, period: Period) -> ReportSection:
    ledger = tx.once(_Ledger, period)
    costs = {
        "owed_before": ledger.before(lambda books: books.owed.costs),
        "costs_incurred": ledger.moved(lambda books: books.costs_incurred),
        "costs_reduced": ledger.moved(lambda books: books.costs_incurred - books.costs_upheld),
        "costs_recovered": ledger.moved(lambda books: books.costs_upheld - books.owed.costs),
        "outstanding": ledger.after(lambda books: books.owed.costs),
    }
    liens = {
        "interest_collected": ledger.moved(lambda books: books.interest - books.owed.interest),
        "interest_owed": ledger.after(lambda books: books.owed.interest),
        "under_lien": ledger.after(_Books.under_lien),
    }
    tables = [_table(tx, "costs", costs), _table(tx, "liens", liens)]
    return ReportSection({}, tables, costs | liens)


def _table(tx: Transaction, key: str, sums: Mapping[str, Figure]) -> FigureTable:
    cells = {row: {"cases": count(its.records), "amount": its} for row, its in sums.items()}
    return table(tx, key, cells)
