"""§ 290-10C(3): the Town's costs, their payment and the lien."""

from decimal import Decimal
from typing import Annotated, ClassVar, Literal

from workflows.common.event_log import (
    Ahead,
    Delivery,
    Event,
    EventRow,
    Impossible,
    Refers,
    Text,
)
from workflows.enforcement.events.shared import Whom, lowest_last
from workflows.money import dollars, total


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
        return lowest_last(self.amount)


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
