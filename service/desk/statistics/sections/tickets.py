"""Fines on tickets. The rows add up: owed before, plus issued, less reduced and collected."""

from decimal import Decimal

from service.core.installation import Transaction
from service.desk.statistics.cases import Books, money_rows, moved, spans
from service.desk.statistics.figures import FigureTable, ReportSection, money
from workflows.money import total
from workflows.releases.statistics import Period

POSITION = 130


def build(tx: Transaction, period: Period) -> ReportSection:
    found = spans(tx, period)
    figures = {
        "owed_before": money({each.line: each.before.account.balance.fines for each in found}),
        "fines_issued": moved(found, _issued),
        "fines_reduced": moved(found, lambda books: _issued(books) - _upheld(books)),
        "fines_collected": moved(found, lambda books: _upheld(books) - books.account.balance.fines),
        "outstanding": money({each.line: each.after.account.balance.fines for each in found}),
    }
    return ReportSection("tickets", {}, [FigureTable("tickets", money_rows(tx, figures))], figures)


def _issued(books: Books) -> Decimal:
    return total(ticket.face for ticket in books.tickets)


def _upheld(books: Books) -> Decimal:
    return total(ticket.fine for ticket in books.tickets)
