"""All that can happen in a case."""

from datetime import date, time, timedelta
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, ClassVar, Literal

from workflows.common.event_log import (
    MOST_DAYS,
    Ahead,
    Delivery,
    Event,
    EventRow,
    Impossible,
    Note,
    Refers,
    Text,
)
from workflows.enforcement.provisions import Provision, check_provisions
from workflows.money import NOTHING, dollars, total

Letter = Literal["A", "B", "C", "D", "E", "F", "G", "H", "I", "J", "K", "L", "M", "N", "O", "P"]


class Whom(StrEnum):
    BOTH = "both"
    VIOLATOR = "violator"
    OWNER = "owner"


# What was found


class ViolationObserved(Event, frozen=True, kw_only=True):
    through: date | None = None

    @property
    def days(self) -> list[date]:
        length = ((self.through or self.on) - self.on).days + 1
        return [self.on + timedelta(days=each) for each in range(length)]

    def check(self) -> None:
        if self.through and self.through < self.on:
            raise Impossible("through", "The last day cannot come before the first.")
        if self.through and (self.through - self.on).days >= MOST_DAYS:
            raise Impossible("through", f"One entry can cover {MOST_DAYS} days. Check the year.")


class Ground(StrEnum):
    """§ 290-10F: entry needs the consent of whoever controls the property, or state law."""

    CONSENT = "consent"
    WARRANT = "warrant"
    STATE_LAW = "state_law"
    NO_ENTRY = "no_entry"
    #: § 336-9B: the Commission and its agents may enter to carry out their duties.
    BYLAW = "bylaw"


class Sample(EventRow, frozen=True, kw_only=True):
    taken_from: str
    tested_for: str
    result: str = ""


class Inspected(Event, frozen=True, kw_only=True):
    inspector: str
    ground: Ground
    #: Who consented, the warrant's number, or the law relied on.
    ground_detail: str = ""
    findings: Text
    samples: tuple[Sample, ...] = ()

    def check(self) -> None:
        if self.ground not in (Ground.NO_ENTRY, Ground.BYLAW) and not self.ground_detail:
            raise Impossible(
                "ground_detail", "Say who consented, or which warrant or law allowed the entry."
            )


class ExemptionFound(Event, frozen=True, kw_only=True):
    """§ 290-7. It exempts only if its own conditions hold, and so does the proviso."""

    letter: Letter
    conditions_met: bool
    significant_contributor: bool
    #: The reference of the notice, approval, permit or emergency that it rests on.
    rests_on: str = ""

    @property
    def exempts(self) -> bool:
        return self.conditions_met and not self.significant_contributor


class ApprovalFound(Event, frozen=True, kw_only=True):
    """§ 290-6C: the obstruction had prior written approval."""

    rests_on: str
    letter: ClassVar[None] = None


class ViolationEnded(Event, frozen=True, kw_only=True):
    """The discharge was stopped, or the connection or obstruction removed."""

    follows: ClassVar = ("violation_observed",)


class SewerOverflow(Event, frozen=True, kw_only=True):
    #: When the Town learned of it.
    at: time
    gallons: float | None = None


class OverflowReported(Event, frozen=True, kw_only=True):
    overflow: Annotated[int | None, Refers("sewer_overflow")] = None
    how: Literal["orally", "in_writing"]
    at: time


# § 290-8


class AccessSuspended(Event, frozen=True, kw_only=True):
    risk: Text
    is_signed: ClassVar = True


class SuspensionViolated(Event, frozen=True, kw_only=True):
    follows: ClassVar = ("access_suspended",)


class TownActed(Event, frozen=True, kw_only=True):
    steps: Text
    follows: ClassVar = ("suspension_violated", "order_issued")
    must_follow: ClassVar = False


class SuspensionLifted(Event, frozen=True, kw_only=True):
    follows: ClassVar = ("access_suspended",)


# § 290-10C(1) and (2)


class OrderKind(StrEnum):
    ELIMINATION = "elimination"
    MONITORING = "monitoring"
    CEASE_AND_DESIST = "cease_and_desist"
    REMEDIATION = "remediation"
    #: § 336-9C
    RESTORATION = "restoration"

    @property
    def is_abatement(self) -> bool:
        """The Town may do the work itself once the deadline has passed."""
        return self in (OrderKind.ELIMINATION, OrderKind.REMEDIATION)


class ViolationNoticeIssued(Event, frozen=True, kw_only=True):
    findings: Text
    is_signed: ClassVar = True


class OrderIssued(Event, frozen=True, kw_only=True):
    kind: OrderKind
    findings: Text = ""
    requirements: Text
    deadline: Ahead | None = None
    is_signed: ClassVar = True

    def check(self) -> None:
        if self.kind.is_abatement and not self.deadline:
            raise Impossible("deadline", "An order to abate or remediate must state its deadline.")
        if self.kind is OrderKind.RESTORATION and not self.deadline:
            raise Impossible("deadline", "An order to restore must state its deadline.")
        if self.deadline and self.deadline < self.on:
            raise Impossible("deadline", "The deadline cannot come before the order's date.")


class AboutOrder(Event, frozen=True, kw_only=True):
    order: Annotated[int | None, Refers("order_issued")] = None


class OrderServed(AboutOrder, frozen=True, kw_only=True):
    to: Whom = Whom.BOTH
    by: Delivery


class OrderExtended(AboutOrder, frozen=True, kw_only=True):
    deadline: Ahead

    def check(self) -> None:
        if self.deadline < self.on:
            raise Impossible("deadline", "The new deadline cannot come before the extension.")


class OrderComplied(AboutOrder, frozen=True, kw_only=True):
    pass


class OrderWithdrawn(AboutOrder, frozen=True, kw_only=True):
    note: Text


Referee = Literal["counsel", "court"]


class Referred(Event, frozen=True, kw_only=True):
    """§ 290-10B and § 336-9D: for an injunction, or other action under civil law."""

    to: Referee


# § 290-10D and E


class Charge(Event, frozen=True, kw_only=True):
    #: None stands for every day observed by its date that nothing else has charged.
    days: tuple[date, ...] | None = None

    @property
    def cited(self) -> tuple[Provision, ...]:
        """A ticket has no field for provisions."""
        return getattr(self, "provisions", ())

    def check(self) -> None:
        check_provisions(self.cited)
        if self.days is None:
            return
        if not self.days:
            raise Impossible("days", "Choose at least one day.")
        if len(set(self.days)) < len(self.days):
            raise Impossible("days", "A day is listed twice. No day is fined twice.")
        if max(self.days) > self.on:
            raise Impossible("days", f"{max(self.days)} is after the date of the charge.")

    def rank(self) -> tuple[object, ...]:
        """Named days are taken first, and a ticket's before a referral's."""
        cited = sorted(each.key for each in self.cited)
        return self.days is None, not self.is_signed, sorted(self.days or ()), cited


class TicketIssued(Charge, frozen=True, kw_only=True):
    is_signed: ClassVar = True


class CriminalReferral(Charge, frozen=True, kw_only=True):
    #: Where each is a separate offense. Without any, the section that the violation breaks.
    provisions: tuple[Provision, ...] = ()


class TicketDeclined(Event, frozen=True, kw_only=True):
    """The Town chooses not to ticket the days observed so far."""

    note: Text


class AboutTicket(Event, frozen=True, kw_only=True):
    ticket: Annotated[int | None, Refers("ticket_issued")] = None


class TicketDelivered(AboutTicket, frozen=True, kw_only=True):
    by: Delivery = Delivery.BY_HAND


class TicketFiled(AboutTicket, frozen=True, kw_only=True):
    """The court's clerk was given a copy."""


class HearingRequested(AboutTicket, frozen=True, kw_only=True):
    pass


class HearingDecided(AboutTicket, frozen=True, kw_only=True):
    outcome: Literal["responsible", "not_responsible"]
    #: The whole fine, if the court lowered it.
    amount: Decimal | None = None

    def check(self) -> None:
        if self.outcome == "not_responsible" and self.amount:
            raise Impossible("amount", "Someone who is found not responsible owes no fine.")

    def rank(self) -> tuple[object, ...]:
        return self.outcome == "not_responsible", *_lowest_last(self.amount)


def _lowest_last(amount: Decimal | None) -> tuple[object, ...]:
    """Of two decisions on one day, the one that asks less holds."""
    return amount is not None, -(amount or NOTHING)


# § 336-9F


class FineImposed(Charge, frozen=True, kw_only=True):
    days: tuple[date, ...]
    provisions: tuple[Provision, ...]
    #: For each offense: one provision on one day.
    amount: Decimal
    is_signed: ClassVar = True

    def check(self) -> None:
        super().check()
        if not self.provisions:
            raise Impossible("provisions", "Name at least one provision that was violated.")
        if not self.amount:
            raise Impossible("amount", "A fine must be more than nothing.")

    def rank(self) -> tuple[object, ...]:
        return *super().rank(), self.amount


class AboutFine(Event, frozen=True, kw_only=True):
    fine: Annotated[int | None, Refers("fine_imposed")] = None


class FineServed(AboutFine, frozen=True, kw_only=True):
    by: Delivery


class FineDecided(AboutFine, frozen=True, kw_only=True):
    """By a court."""

    outcome: Literal["upheld", "reduced", "set_aside"]
    #: The whole fine, as reduced.
    amount: Decimal | None = None

    def check(self) -> None:
        if self.outcome == "reduced" and not self.amount:
            raise Impossible("amount", "Enter what is left of the fine. If nothing, set it aside.")
        if self.outcome != "reduced" and self.amount is not None:
            raise Impossible("amount", "Enter an amount only if the fine was reduced.")

    def rank(self) -> tuple[object, ...]:
        return self.outcome == "set_aside", *_lowest_last(self.amount)


# § 290-10C(3)


class CostItem(EventRow, frozen=True, kw_only=True):
    description: str
    amount: Decimal
    administrative: bool = False


class TownWorkCompleted(Event, frozen=True, kw_only=True):
    items: tuple[CostItem, ...] = ()
    #: The total. It can be left out where there are items.
    amount: Decimal | None = None

    @property
    def cost(self) -> Decimal:
        return total(item.amount for item in self.items) if self.amount is None else self.amount

    def check(self) -> None:
        itemised = total(item.amount for item in self.items)
        if not self.cost:
            raise Impossible("amount", "Enter what the work cost, as a total or as items.")
        if self.items and self.cost != itemised:
            raise Impossible("amount", f"The items add up to {dollars(itemised)}, not to this.")


class AboutCosts(Event, frozen=True, kw_only=True):
    work: Annotated[int | None, Refers("town_work_completed")] = None


class CostNoticeSent(AboutCosts, frozen=True, kw_only=True):
    to: Whom = Whom.BOTH
    by: Delivery = Delivery.CERTIFIED_MAIL


class CostNoticeReceived(AboutCosts, frozen=True, kw_only=True):
    to: Whom = Whom.BOTH
    #: Such as the number on the return receipt.
    proof: str = ""


class ProtestFiled(AboutCosts, frozen=True, kw_only=True):
    follows: ClassVar = ("cost_notice_received", "cost_notice_sent")


class CostsDecided(AboutCosts, frozen=True, kw_only=True):
    #: The costs as decided. None affirms them.
    amount: Decimal | None = None

    def rank(self) -> tuple[object, ...]:
        return _lowest_last(self.amount)


class ProtestDecided(CostsDecided, frozen=True, kw_only=True):
    follows: ClassVar = ("protest_filed",)


class CourtAppealFiled(AboutCosts, frozen=True, kw_only=True):
    pass


class CourtDecided(CostsDecided, frozen=True, kw_only=True):
    follows: ClassVar = ("court_appeal_filed",)


class DueDateSet(AboutCosts, frozen=True, kw_only=True):
    """The day on which the costs first fell due, from which interest is counted."""

    first_due: Ahead
    note: Text

    def rank(self) -> tuple[object, ...]:
        return (self.first_due,)


class PaymentReceived(Event, frozen=True, kw_only=True):
    amount: Decimal
    toward: Literal["costs", "fines"] = "costs"
    payer: str = ""

    def check(self) -> None:
        if not self.amount:
            raise Impossible("amount", "A payment must be more than nothing.")


class RefundPaid(Event, frozen=True, kw_only=True):
    amount: Decimal
    follows: ClassVar = ("payment_received",)

    def check(self) -> None:
        if not self.amount:
            raise Impossible("amount", "A refund must be more than nothing.")


class LienCertified(Event, frozen=True, kw_only=True):
    #: As the Assessors know it.
    parcel: str = ""
    follows: ClassVar = ("cost_notice_received",)


class LienReleased(Event, frozen=True, kw_only=True):
    follows: ClassVar = ("lien_certified",)


class CaseClosed(Event, frozen=True, kw_only=True):
    note: Text


class CaseReopened(Event, frozen=True, kw_only=True):
    follows: ClassVar = ("case_closed",)


FINDINGS = (ViolationObserved, Inspected, ExemptionFound, ApprovalFound, ViolationEnded)
OVERFLOWS = (SewerOverflow, OverflowReported)
SUSPENSION = (AccessSuspended, SuspensionViolated, TownActed, SuspensionLifted)
ORDERS = (
    *(ViolationNoticeIssued, OrderIssued, OrderServed, OrderExtended, OrderComplied),
    *(OrderWithdrawn, Referred),
)
TICKETS = (
    *(TicketIssued, TicketDelivered, TicketFiled, HearingRequested, HearingDecided),
    TicketDeclined,
)
FINES = (FineImposed, FineServed, FineDecided)
REFERRALS = (CriminalReferral,)
COSTS = (
    *(TownWorkCompleted, CostNoticeSent, CostNoticeReceived, ProtestFiled, ProtestDecided),
    *(CourtAppealFiled, CourtDecided, DueDateSet, LienCertified, LienReleased),
)
PAYMENTS = (PaymentReceived, RefundPaid)
FILE = (Note, CaseClosed, CaseReopened)

_GROUPS = FINDINGS, OVERFLOWS, SUSPENSION, ORDERS, TICKETS, FINES, REFERRALS, COSTS, PAYMENTS, FILE
EVENTS: dict[str, type[Event]] = {each.name(): each for group in _GROUPS for each in group}
