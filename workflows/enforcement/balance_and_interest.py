"""What is owed on a day, with the arithmetic that leads to it.

Interest is simple, on actual days (MGL c. 59, § 57). A payment goes to interest, then to costs,
then to fines, unless it is marked for fines; the oldest debt of each kind is paid first.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal

from workflows.common.event_log import Log
from workflows.enforcement import events
from workflows.enforcement.cost_recovery import Bill
from workflows.enforcement.fines import DailyFine
from workflows.money import NOTHING, cents, total

Part = Literal["fines", "costs", "interest"]


@dataclass(frozen=True)
class Accrual:
    principal: Decimal
    first_day: date
    last_day: date
    percent: Decimal
    days_in_year: int

    @property
    def days(self) -> int:
        return (self.last_day - self.first_day).days + 1

    @property
    def amount(self) -> Decimal:
        return cents(self.principal * self.percent * self.days / (100 * self.days_in_year))


@dataclass(frozen=True)
class BalanceLine:
    on: date
    kind: Part | Literal["payment", "refund"]
    #: Negative for a payment.
    amount: Decimal
    #: The ticket, fine, work, payment or refund that it comes from.
    number: int
    accrual: Accrual | None = None
    #: Where a payment went. The rest of it was held as credit.
    applied: dict[Part, Decimal] = field(default_factory=dict)


@dataclass(frozen=True)
class Balance:
    fines: Decimal
    costs: Decimal
    interest: Decimal
    #: Paid beyond what was owed. Negative if more was refunded than that.
    credit: Decimal

    @property
    def owed(self) -> Decimal:
        return self.fines + self.costs + self.interest


@dataclass(frozen=True)
class CaseAccount:
    as_of: date
    lines: list[BalanceLine]
    balance: Balance
    #: The day on which each ticket, fine or bill, by its number, was paid in full.
    paid_on: dict[int, date]
    #: The costs and interest that are left of each bill.
    unpaid: dict[int, Decimal]


@dataclass(eq=False)
class _Debt:
    number: int
    part: Part
    bill: Bill | None = None
    left: Decimal = NOTHING
    interest: Decimal = NOTHING
    counted_to: date | None = None


def account_as_of(
    as_of: date, log: Log, tickets: Sequence[DailyFine], bills: Sequence[Bill]
) -> CaseAccount:
    """A fine or a cost that was later reduced counts at its reduced amount from the start."""
    charges = []
    for ticket in tickets:
        line = BalanceLine(ticket.entry.on, "fines", ticket.fine, ticket.entry.number)
        charges.append((_Debt(line.number, "fines"), line))
    for bill in bills:
        charges += _costs_of(bill)
    books = _Books()
    days = {line.on for _, line in charges} | {each.on for each in log.all(*events.PAYMENTS)}
    for day in sorted(days):
        for debt, line in charges:
            if line.on == day:
                books.charge(debt, line)
        today = Log(each for each in log.entries if each.on == day)
        books.spend_credit(day)
        # Those for fines first, so that the order of entry cannot matter.
        payments = today.all(events.PaymentReceived)
        for each in sorted(payments, key=lambda each: each.event.toward != "fines"):
            books.receive(day, each.number, each.event)
        for refund in today.all(events.RefundPaid):
            books.credit -= refund.event.amount
            books.lines.append(BalanceLine(day, "refund", refund.event.amount, refund.number))
    return books.close(as_of)


def _costs_of(bill: Bill) -> Iterator[tuple[_Debt, BalanceLine]]:
    """Each piece of work is owed from its own day. A reduction comes off the last first."""
    if not bill.number:
        return
    debt, left = _Debt(bill.number, "costs", bill, counted_to=bill.last_free_day), bill.amount
    for work in bill.works:
        share = min(left, work.event.cost)
        left -= share
        yield debt, BalanceLine(work.on, "costs", share, work.number)


@dataclass
class _Books:
    debts: list[_Debt] = field(default_factory=list)
    lines: list[BalanceLine] = field(default_factory=list)
    paid_on: dict[int, date] = field(default_factory=dict)
    credit: Decimal = NOTHING

    def charge(self, debt: _Debt, line: BalanceLine) -> None:
        if debt not in self.debts:
            self.debts.append(debt)
        if line.amount:
            self.paid_on.pop(debt.number, None)
        debt.left += line.amount
        self.lines.append(line)

    def spend_credit(self, day: date) -> None:
        if self.credit > 0:
            self.credit -= total(self._apply(day, self.credit, "costs").values())

    def receive(self, day: date, number: int, payment: events.PaymentReceived) -> None:
        applied = self._apply(day, payment.amount, payment.toward)
        self.credit += payment.amount - total(applied.values())
        self.lines.append(BalanceLine(day, "payment", -payment.amount, number, applied=applied))

    def close(self, as_of: date) -> CaseAccount:
        for debt in self.debts:
            self._accrue(debt, as_of)
        balance = Balance(
            fines=total(debt.left for debt in self.debts if debt.part == "fines"),
            costs=total(debt.left for debt in self.debts if debt.part == "costs"),
            interest=total(debt.interest for debt in self.debts),
            credit=self.credit,
        )
        unpaid = {debt.number: debt.left + debt.interest for debt in self.debts if debt.bill}
        return CaseAccount(as_of, self.lines, balance, self.paid_on, unpaid)

    def _apply(self, day: date, money: Decimal, toward: str) -> dict[Part, Decimal]:
        order: list[Part] = ["interest", "costs"]
        order.insert(0 if toward == "fines" else 2, "fines")
        applied: dict[Part, Decimal] = {}
        for part, debt in ((part, debt) for part in order for debt in self.debts):
            if not money:
                break
            if part == "interest":
                self._accrue(debt, day)
                share = min(money, debt.interest)
                debt.interest -= share
            else:
                share = min(money, debt.left) if debt.part == part else NOTHING
                debt.left -= share
            if share:
                money -= share
                applied[part] = applied.get(part, NOTHING) + share
                if not (debt.left or debt.interest):
                    self.paid_on[debt.number] = day
        return applied

    def _accrue(self, debt: _Debt, day: date) -> None:
        if not (debt.bill and debt.left and debt.counted_to and day > debt.counted_to):
            return
        rule, first_day = debt.bill.rule, debt.counted_to + timedelta(days=1)
        accrual = Accrual(debt.left, first_day, day, rule.interest_percent, rule.days_in_year)
        debt.interest, debt.counted_to = debt.interest + accrual.amount, day
        self.lines.append(BalanceLine(day, "interest", accrual.amount, debt.number, accrual))
