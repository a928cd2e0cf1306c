"""A profile's `[enforcement]` or `[wetlands.enforcement]`. A case keeps a copy from its opening."""

from decimal import Decimal
from enum import StrEnum
from typing import Annotated

import msgspec

from workflows.common.profile_section import Count, Section, require_amounts
from workflows.enforcement.events import Ground, OrderKind, Referee


class Chapter(StrEnum):
    STORMWATER = "stormwater"
    WETLANDS = "wetlands"

    @property
    def violations(self) -> list["Violation"]:
        return [each for each in Violation if each.chapter is self]


class Violation(StrEnum):
    DISCHARGE = "discharge"
    CONNECTION = "connection"
    OBSTRUCTION = "obstruction"
    ORDER_VIOLATED = "order_violated"
    FAILURE_TO_CONTAIN = "failure_to_contain"
    FAILURE_TO_NOTIFY = "failure_to_notify"
    FAILURE_TO_CONFIRM = "failure_to_confirm"
    FAILURE_TO_RETAIN = "failure_to_retain"
    # § 336-9A
    WETLAND_ALTERED = "wetland_altered"
    FILL_LEFT_IN_PLACE = "fill_left_in_place"
    PERMIT_VIOLATED = "permit_violated"
    WETLANDS_ORDER_VIOLATED = "wetlands_order_violated"

    @property
    def is_wetlands(self) -> bool:
        return self in (
            *(Violation.WETLAND_ALTERED, Violation.FILL_LEFT_IN_PLACE),
            *(Violation.PERMIT_VIOLATED, Violation.WETLANDS_ORDER_VIOLATED),
        )

    @property
    def chapter(self) -> Chapter:
        return Chapter.WETLANDS if self.is_wetlands else Chapter.STORMWATER


class TicketRule(Section, frozen=True):
    citation: str
    #: The first offense, the second, and so on. The last holds for all that follow.
    ladder: Annotated[tuple[Decimal, ...], msgspec.Meta(min_length=1)]
    deliver_within_days: Count
    answer_within_days: Count
    court: str

    def __post_init__(self) -> None:
        for fine in self.ladder:
            require_amounts(ladder=fine)


class FineRule(Section, frozen=True):
    citation: str
    most_per_offense: Decimal

    def __post_init__(self) -> None:
        require_amounts(most_per_offense=self.most_per_offense)


class CriminalRule(FineRule, frozen=True):
    #: The officer who is asked to prosecute, where the bylaw names one.
    referred_to: str | None = None


class CostRule(Section, frozen=True):
    citation: str
    notice_within_days: Count
    protest_within_days: Count
    protest_to: str
    pay_within_days: Count
    interest_citation: str
    interest_percent: Decimal
    interest_after_days: Count
    days_in_year: Count = 365

    def __post_init__(self) -> None:
        require_amounts(interest_percent=self.interest_percent)


class StormwaterPermitRule(Section, frozen=True):
    """What the Town itself owes under its MS4 permit."""

    citation: str
    remove_within_days: Count
    overflow_oral_hours: Count
    overflow_written_days: Count


class EnforcementRules(Section, frozen=True):
    bylaw: str
    #: Who holds the bylaw's powers, and can delegate them.
    authority: str
    #: The section that each violation breaks. One that is left out cannot be charged.
    violations: dict[Violation, str]
    entry_citation: str
    order_citation: str
    criminal: CriminalRule
    grounds: Annotated[tuple[Ground, ...], msgspec.Meta(min_length=1)] = (
        *(Ground.CONSENT, Ground.WARRANT, Ground.STATE_LAW, Ground.NO_ENTRY),
    )
    orders: Annotated[tuple[OrderKind, ...], msgspec.Meta(min_length=1)] = (
        *(OrderKind.ELIMINATION, OrderKind.MONITORING),
        *(OrderKind.CEASE_AND_DESIST, OrderKind.REMEDIATION),
    )
    #: To whom a case can be referred for civil relief.
    referrals: Annotated[tuple[Referee, ...], msgspec.Meta(min_length=1)] = ("counsel", "court")
    referral_citation: str | None = None
    #: The statute under which a court reviews a decision, where the bylaw names one.
    review_citation: str | None = None
    review_court: str = "the Superior Court"
    suspension_citation: str | None = None
    tickets: TicketRule | None = None
    #: Fines that the authority sets itself, for each day and each provision.
    fines: FineRule | None = None
    costs: CostRule | None = None
    stormwater_permit: StormwaterPermitRule | None = None
