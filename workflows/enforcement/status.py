"""How a case stands on a day: its orders, fines, costs, balance, clocks and flags."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property

from workflows.common.calendar import BusinessCalendar, waived_from
from workflows.common.event_log import Event, Flag, Log, LoggedEvent
from workflows.common.obligations import Duty
from workflows.enforcement import cost_recovery, events, fines, orders, stormwater_permit, tickets
from workflows.enforcement.balance_and_interest import CaseAccount, account_as_of
from workflows.enforcement.case import Case
from workflows.enforcement.rules import Violation

_START_CLOCKS: tuple[type[Event], ...] = (
    *(events.ViolationObserved, events.OrderIssued, events.TicketIssued),
    *(events.TownWorkCompleted, events.CostNoticeReceived),
)


class CaseStatus:
    """`others` are the same violator's other cases. Nothing dated after `as_of` counts."""

    def __init__(
        self, case: Case, others: Sequence[Case], calendar: BusinessCalendar, as_of: date
    ) -> None:
        self.case, self.calendar, self.as_of = case.until(as_of), calendar, as_of
        self.log, self._others = self.case.log, others
        #: Every charge against the violator, in any case.
        self.history = fines.charges_against([self.case, *(each.until(as_of) for each in others)])
        self.charges = [each for each in self.history if each.case is self.case]
        self.tickets = [each for each in self.charges if each.is_ticket]
        #: Tickets and fines: the charges that are owed to the Town.
        self.penalties = [each for each in self.charges if not each.is_referral]
        self.orders = list(orders.orders_of(self.case))
        self.bills = cost_recovery.bills_of(self.case, calendar)
        self.suspension = self.log.standing(events.AccessSuspended, events.SuspensionLifted)
        self.lien = self.log.standing(events.LienCertified, events.LienReleased)
        self.struck_out = self.log.first(events.CaseStruckOut)
        closed = self.log.standing(events.CaseClosed, events.CaseReopened)
        self.closing = self.struck_out or closed
        self.found_on = self.log.first_on(events.ViolationObserved)
        self.ended_on = stormwater_permit.ended_on(self.case)

    def with_log(self, log: Log, as_of: date) -> "CaseStatus":
        """How the case would stand on that day, with those events in place of its own."""
        return CaseStatus(replace(self.case, log=log), self._others, self.calendar, as_of)

    @cached_property
    def account(self) -> CaseAccount:
        return account_as_of(self.as_of, self.log, self.penalties, self.bills)

    @property
    def uncharged_days(self) -> list[date]:
        """Where provisions count, another case's charge may be for another, and so takes no day."""
        alike = [each for each in self.history if each.case.violation == self.case.violation]
        charges = self.charges if self.case.rules.fines else alike
        taken = {day for each in charges for day in each.days}
        return [day for day in fines.observed_days(self.log) if day not in taken]

    @property
    def excuse(self) -> LoggedEvent[events.ApprovalFound | events.ExemptionFound] | None:
        """The finding by which there was no violation. § 290-7 excuses only a discharge."""
        if self.case.violation is Violation.OBSTRUCTION:
            return self.log.last(events.ApprovalFound)
        finding = self.log.last(events.ExemptionFound)
        is_discharge = self.case.violation is Violation.DISCHARGE
        return finding if finding and is_discharge and finding.event.exempts else None

    @property
    def why_not_counted(self) -> str:
        """Empty if the Town's figures count it."""
        return "struck_out" if self.struck_out else "excused" if self.excuse else ""

    @property
    def assessable(self) -> list[cost_recovery.Bill]:
        """Unpaid after their last day, and so a special assessment and a lien."""
        return [
            bill
            for bill in self.bills
            if bill.number and self.account.unpaid[bill.number]
            if bill.pay_by and bill.pay_by < self.as_of
        ]

    @property
    def uncertified(self) -> list[cost_recovery.Bill]:
        """Those of the assessable that no standing lien was certified for."""
        return [bill for bill in self.assessable if bill not in self._liened]

    @cached_property
    def _liened(self) -> list[cost_recovery.Bill]:
        if not (lien := self.lien):
            return []
        bills = [bill for bill in self.bills if bill.work and bill.work.on <= lien.on]
        return [bill for bill in bills if bill.pay_by and bill.pay_by < lien.on] or bills

    def paid_on(self, bill: cost_recovery.Bill) -> date | None:
        if bill.work and bill.decision and not bill.amount:
            return bill.decision.on
        return self.account.paid_on.get(bill.number or 0)

    @cached_property
    def duties(self) -> list[Duty]:
        """An overflow's reports are owed to EPA and the state, so the Town cannot waive them."""
        closed_on = self.closing.on if self.closing else None
        reports = stormwater_permit.overflow_duties(self.case, self.calendar)
        return [*reports, *waived_from(closed_on, self._duties(), self.calendar)]

    def _duties(self) -> Iterator[Duty]:
        case, calendar = self.case, self.calendar
        excused_on = self.excuse.on if self.excuse else None
        yield from tickets.delivery_duties(case, self.history, excused_on, calendar)
        for ticket in self.tickets:
            paid_on = self.account.paid_on.get(ticket.entry.number)
            yield tickets.response_duty(ticket, paid_on, calendar)
            yield tickets.filing_duty(ticket, paid_on, calendar)
        yield from stormwater_permit.removal_duties(case, calendar)
        for order in self.orders:
            yield from orders.order_duties(case, order, calendar)
        for count, bill in enumerate(self.bills, 1):
            yield from cost_recovery.cost_duties(
                bill, str(count) if count > 1 else "", self.paid_on(bill)
            )

    @cached_property
    def flags(self) -> list[Flag]:
        if not (closing := self.closing):
            return list(self._flags())
        return [replace(each, needs_action=False) for each in self._flags()] + [
            Flag("dated_after_closing", entry.number)
            for entry in self.log.all(*_START_CLOCKS)
            if entry.on > closing.on
        ]

    def missing_steps(self) -> list[Flag]:
        """A step whose work was voided goes with the work that was entered in its place."""
        billed = {
            entry.number
            for bill in self.bills
            for entry in bill.log.entries
            if bill.works and bill.works[0].on <= entry.on
        }
        work = events.TownWorkCompleted.name()
        flags = self.log.missing_steps()
        return [each for each in flags if each.number not in billed or each.details["step"] != work]

    def _flags(self) -> Iterator[Flag]:
        yield from self.missing_steps()
        for entry in self.log.entries:
            if entry.event.is_signed and not entry.signer:
                yield Flag("entered_as_history", entry.number, needs_action=False)
        for order in self.orders:
            if order.is_open and not order.served_on:
                yield Flag("order_not_served", order.entry.number, {"order": order.entry.number})
        for charge in self.charges:
            yield from fines.charge_flags(charge)
            yield from fines.lookalike_flags(charge, self.history)
            if self.excuse and not charge.is_dismissed:
                yield Flag("charged_though_excused", charge.entry.number)
        for bill in self.bills:
            yield from cost_recovery.bill_flags(bill, self.paid_on(bill))
        balance = self.account.balance
        if balance.credit:
            code = "overpaid" if balance.credit > 0 else "over_refunded"
            yield Flag(code, details={"amount": abs(balance.credit)})
        yield from self._lien_flags()
        if self.suspension:
            yield Flag("access_is_suspended", self.suspension.number)

    def _lien_flags(self) -> Iterator[Flag]:
        if self.uncertified:
            yield Flag("lien_to_certify")
        if not (lien := self.lien):
            return
        owing = [bill for bill in self._liened if self.account.unpaid[bill.number or 0]]
        if not owing:
            yield Flag("lien_to_release", lien.number)
        elif any(bill.is_contested or (bill.pay_by or date.min) >= lien.on for bill in owing):
            yield Flag("lien_before_costs_due", lien.number)
