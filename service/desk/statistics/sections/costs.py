"""The Town's costs of abatement: incurred, recovered, outstanding and under lien."""

from decimal import Decimal

from service.core.installation import Transaction
from service.desk.statistics.cases import Books, Span, money_rows, moved, spans
from service.desk.statistics.figures import FigureTable, ReportSection, money
from workflows.enforcement import events
from workflows.money import NOTHING, total
from workflows.releases.statistics import Period

POSITION = 140


def build(tx: Transaction, period: Period) -> ReportSection:
    found = spans(tx, period)
    costs = {
        "owed_before": money({each.line: each.before.account.balance.costs for each in found}),
        "costs_incurred": moved(found, _incurred),
        "costs_reduced": moved(found, lambda books: _incurred(books) - _upheld(books)),
        "costs_recovered": moved(found, lambda books: _upheld(books) - books.account.balance.costs),
        "outstanding": money({each.line: each.after.account.balance.costs for each in found}),
    }
    liens = {
        "interest_collected": moved(found, _interest_paid),
        "interest_owed": money({each.line: each.after.account.balance.interest for each in found}),
        "under_lien": money({each.line: _under_lien(each) for each in found}),
    }
    tables = [
        FigureTable("costs", money_rows(tx, costs)),
        FigureTable("liens", money_rows(tx, liens)),
    ]
    return ReportSection("costs", {}, tables, costs | liens)


def _incurred(books: Books) -> Decimal:
    return total(bill.claimed for bill in books.bills)


def _upheld(books: Books) -> Decimal:
    return total(bill.amount for bill in books.bills)


def _interest_paid(books: Books) -> Decimal:
    accrued = total(line.amount for line in books.account.lines if line.kind == "interest")
    return accrued - books.account.balance.interest


def _under_lien(span: Span) -> Decimal:
    """A certificate covers only the costs that were past their last day by its date."""
    account = span.after.account
    log = span.matter.standing.log.until(account.as_of)
    if not (lien := log.standing(events.LienCertified, events.LienReleased)):
        return NOTHING
    billed = [bill for bill in span.after.bills if bill.work and bill.work.on <= lien.on]
    # History may lack the steps from which a last day is worked out.
    covered = [bill for bill in billed if bill.pay_by and bill.pay_by < lien.on] or billed
    return total(account.unpaid[bill.number] for bill in covered if bill.number)
