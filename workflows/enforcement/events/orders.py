"""Suspensions, notices and orders."""

from enum import StrEnum
from typing import Annotated, ClassVar, Literal

from workflows.common.event_log import (
    Ahead,
    Delivery,
    Event,
    Impossible,
    Refers,
    Text,
)
from workflows.enforcement.events.shared import Whom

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
    findings: Text = ""
