"""Tickets, fines and criminal referrals."""

from datetime import date
from decimal import Decimal
from typing import Annotated, ClassVar, Literal

from workflows.common.event_log import (
    Delivery,
    Event,
    Impossible,
    Refers,
    Text,
    spelled,
)
from workflows.enforcement.events.shared import lowest_last
from workflows.enforcement.provisions import Provision, check_provisions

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
            raise Impossible("days", f"{spelled(max(self.days))} is after the date of the charge.")

    def rank(self) -> tuple[object, ...]:
        """Named days are taken first, and a ticket's before a referral's."""
        cited = sorted(each.key for each in self.cited)
        return self.days is None, not self.is_signed, sorted(self.days or ()), cited


class TicketIssued(Charge, frozen=True, kw_only=True):
    #: The court and its address.
    appear_at: str = ""
    is_signed: ClassVar = True


class CriminalReferral(Charge, frozen=True, kw_only=True):
    #: Where each is a separate offense. Without any, the section that the violation breaks.
    provisions: tuple[Provision, ...] = ()
    findings: Text = ""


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
        return self.outcome == "not_responsible", *lowest_last(self.amount)


# § 336-9F


class FineImposed(Charge, frozen=True, kw_only=True):
    days: tuple[date, ...]
    provisions: tuple[Provision, ...]
    #: For each offense: one provision on one day.
    amount: Decimal
    findings: Text = ""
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
        return self.outcome == "set_aside", *lowest_last(self.amount)
