"""A case's money on a given day, for the report and for the spreadsheet of accounts."""

from datetime import date
from decimal import Decimal

from workflows.enforcement import events
from workflows.enforcement.balance_and_interest import account_as_of
from workflows.enforcement.status import CaseStatus
from workflows.money import NOTHING, total


class Books:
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

    def to_date(self) -> dict[str, Decimal]:
        """Running totals. What a period adds to one is that period's figure."""
        return {
            "fines_issued": self.fines_issued,
            "fines_reduced": self.fines_issued - self.fines_upheld,
            "fines_collected": self.fines_upheld - self.owed.fines,
            "costs_incurred": self.costs_incurred,
            "costs_reduced": self.costs_incurred - self.costs_upheld,
            "costs_recovered": self.costs_upheld - self.owed.costs,
            "interest_charged": self.interest,
            "interest_collected": self.interest - self.owed.interest,
        }
