"""The profile's `[wetlands]` table. A filing keeps a copy of its `procedure`."""

from decimal import Decimal
from enum import StrEnum
from typing import Annotated

import msgspec

from workflows.common.profile_section import Count, Section, require_amounts
from workflows.enforcement.rules import EnforcementRules

Feet = Annotated[int, msgspec.Meta(ge=1, le=5280)]


class FilingKind(StrEnum):
    """What is asked of the Commission."""

    PERMIT = "permit"
    DETERMINATION = "determination"
    CERTIFICATE = "certificate"


class Fee(Section, frozen=True):
    kind: FilingKind
    name: str
    amount: Decimal

    def __post_init__(self) -> None:
        require_amounts(amount=self.amount)


class Procedure(Section, frozen=True):
    abutter_citation: str
    abutter_feet: Feet
    hearing_citation: str
    hearing_within_days: Count
    newspaper_citation: str
    newspaper_business_days: Count
    decision_citation: str
    decision_within_days: Count
    appeal_citation: str
    appeal_court: str
    appeal_within_days: Count
    expiry_citation: str
    permit_years: Count
    maintenance_years: Count
    renewal_years: Count
    recording_citation: str
    #: The state's act, which runs alongside, and the agency that hears appeals under it.
    state_citation: str = ""
    state_agency: str = ""
    state_appeal_business_days: Count | None = None
    #: From the request, whenever the hearing closes.
    determination_within_days: Count | None = None
    expiry_warning_days: tuple[Count, ...] = (180, 90, 30)
    #: Where one is blank, its papers cite the bylaw as a whole.
    continuance_citation: str = ""
    denial_citation: str = ""
    revision_citation: str = ""
    security_citation: str = ""


class WetlandsRules(Section, frozen=True):
    bylaw: str
    authority: str
    #: The body that is told of filings, and of a release in or near a resource area.
    desk: str
    jurisdiction_citation: str
    buffer_feet: Feet
    fee_citation: str
    #: Whose approval a withdrawal from the fees' account needs.
    withdrawals_approved_by: str
    procedure: Procedure
    fees: dict[str, Fee] = msgspec.field(default_factory=dict)
    enforcement: EnforcementRules | None = None
    authority_in_short: str = "Commission"
