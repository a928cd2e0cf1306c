"""All that can happen to a filing with the Conservation Commission."""

from datetime import time
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, ClassVar, Literal

from workflows.common.event_log import (
    Ahead,
    Delivery,
    Event,
    EventRow,
    Impossible,
    Note,
    Refers,
    Text,
    Trait,
)

TimeAhead = Annotated[time, Trait.AHEAD]

# § 336-4


class FeeSet(Event, frozen=True, kw_only=True):
    """In place of the schedule's amount, or where the profile has none."""

    amount: Decimal
    note: Text


class FeeMoved(Event, frozen=True, kw_only=True):
    amount: Decimal
    #: Such as the number of a check.
    receipt: str = ""

    def check(self) -> None:
        if not self.amount:
            raise Impossible("amount", "The amount must be more than nothing.")


class FeePaid(FeeMoved, frozen=True, kw_only=True):
    pass


class FeeRefunded(FeeMoved, frozen=True, kw_only=True):
    follows: ClassVar = ("fee_paid",)


class DocumentsReceived(Event, frozen=True, kw_only=True):
    description: Text


class InformationRequested(Event, frozen=True, kw_only=True):
    wanted: Text


class ApplicationComplete(Event, frozen=True, kw_only=True):
    """`on` is the day that the complete filing was received, not the day that staff marked it."""


class FileNumberAssigned(Event, frozen=True, kw_only=True):
    file_number: str


class SiteVisited(Event, frozen=True, kw_only=True):
    visitors: str
    findings: Text


class ApplicationWithdrawn(Event, frozen=True, kw_only=True):
    pass


class FilingStruckOut(ApplicationWithdrawn, frozen=True, kw_only=True):
    """It was entered in error. It ends as a withdrawal would, but nobody withdrew it."""

    note: Text


# § 336-5A


class AbuttersCertified(Event, frozen=True, kw_only=True):
    certified_by: str = ""


class AffidavitFiled(Event, frozen=True, kw_only=True):
    served_by: str
    by: Literal["certified_mail", "by_hand", "both"]
    #: The lines of the list that it covers. With none, it covers the whole list.
    covers: tuple[str, ...] = ()
    follows: ClassVar = ("abutters_certified",)
    must_follow: ClassVar = False


class OwnerServed(Event, frozen=True, kw_only=True):
    """Proof that the applicant gave the filing to an owner who is someone else."""

    by: Delivery


# § 336-5B to F


class Sitting(Event, frozen=True, kw_only=True):
    date: Ahead
    at: TimeAhead | None = None
    place: str = ""


class HearingScheduled(Sitting, frozen=True, kw_only=True):
    """`on` may be only the day that it was written down, so no step is refused as before it."""

    follows: ClassVar = ("application_complete",)
    must_follow: ClassVar = False


class AfterScheduling(Event, frozen=True, kw_only=True):
    follows: ClassVar[tuple[str, ...]] = ("hearing_scheduled",)
    must_follow: ClassVar = False


class NewspaperPublished(AfterScheduling, frozen=True, kw_only=True):
    newspaper: str = ""
    follows: ClassVar = ("hearing_scheduled", "review_noticed")


class HearingNoticeSent(AfterScheduling, frozen=True, kw_only=True):
    """To owner and applicant."""

    by: Delivery = Delivery.MAIL


class HearingOpened(AfterScheduling, frozen=True, kw_only=True):
    pass


class HearingContinued(Sitting, frozen=True, kw_only=True):
    reasons: Text
    follows: ClassVar = ("hearing_scheduled", "hearing_opened")
    must_follow: ClassVar = False

    def check(self) -> None:
        if self.date <= self.on:
            raise Impossible("date", "A hearing is continued to a stated, later date.")


class HearingCancelled(Event, frozen=True, kw_only=True):
    """A sitting that was set will not be held, and has no new date yet. No clock stops."""

    #: The day for which it was set.
    date: Ahead
    reasons: Text = ""


class ExtensionAuthorized(Event, frozen=True, kw_only=True):
    """Only the applicant can, and only in writing."""

    of: Literal["hearing", "decision"]
    until: Ahead
    signed_by: str


class HearingClosed(AfterScheduling, frozen=True, kw_only=True):
    follows: ClassVar = ("hearing_scheduled", "hearing_opened", "hearing_continued")


# § 336-6


class Lasts(StrEnum):
    WITH_THE_PERMIT = "with_the_permit"
    FOR_YEARS = "for_years"
    INDEFINITELY = "indefinitely"
    UNTIL_PROTECTED = "until_protected"


class Condition(EventRow, frozen=True, kw_only=True):
    text: Text
    lasts: Lasts = Lasts.WITH_THE_PERMIT
    years: int | None = None


def _check_conditions(conditions: tuple[Condition, ...]) -> None:
    for position, each in enumerate(conditions, 1):
        if (each.lasts is Lasts.FOR_YEARS) != (each.years is not None):
            raise Impossible(
                "conditions", f"Condition {position}: give years if it lasts for years, else none."
            )
        if each.years is not None and not 1 <= each.years <= 99:
            raise Impossible("conditions", f"Condition {position}: enter 1 to 99 years.")


class Decision(Event, frozen=True, kw_only=True):
    """`on` is the day that it was postmarked or handed over."""

    by: Delivery | None = None
    findings: Text = ""
    follows: ClassVar = ("hearing_closed",)


class PermitIssued(Decision, frozen=True, kw_only=True):
    #: None for the usual term.
    years: int | None = None
    conditions: tuple[Condition, ...] = ()
    mitigation: Text = ""
    #: § 336-6C allows it only with security, professional design and monitoring.
    replication: bool = False

    def check(self) -> None:
        _check_conditions(self.conditions)
        if self.replication and not self.mitigation:
            raise Impossible("mitigation", "Describe the replication, its design and monitoring.")


class DenialGround(StrEnum):
    REQUIREMENTS = "requirements"
    INFORMATION = "information"
    STANDARDS = "standards"
    EFFECTS = "effects"
    NO_ADEQUATE_CONDITIONS = "no_adequate_conditions"
    BURDEN_OF_PROOF = "burden_of_proof"


class PermitDenied(Decision, frozen=True, kw_only=True):
    grounds: tuple[DenialGround, ...]
    hardship: Text = ""

    def check(self) -> None:
        if not self.grounds:
            raise Impossible("grounds", "A denial must state at least one ground.")


class DeterminationIssued(Decision, frozen=True, kw_only=True):
    #: Whether the bylaw applies, so that the work needs a permit.
    applies: bool
    conditions: tuple[Condition, ...] = ()

    def check(self) -> None:
        _check_conditions(self.conditions)


_DECISIONS = ("permit_issued", "permit_denied", "determination_issued")


class OwnerSentDecision(Event, frozen=True, kw_only=True):
    by: Delivery = Delivery.MAIL
    follows: ClassVar = _DECISIONS


class AppealFiled(Event, frozen=True, kw_only=True):
    to: Literal["court", "state"]
    appellant: str = ""
    follows: ClassVar = _DECISIONS


class AppealEnded(Event, frozen=True, kw_only=True):
    appeal: Annotated[int | None, Refers("appeal_filed")] = None
    outcome: Literal["upheld", "annulled", "withdrawn"]


class AfterPermit(Event, frozen=True, kw_only=True):
    follows: ClassVar = ("permit_issued",)


class RecordingCertified(AfterPermit, frozen=True, kw_only=True):
    registry: Literal["deeds", "land_court"] = "deeds"
    #: Book and page, or the document's number.
    recorded_at: str


class YearlyNoticeReceived(AfterPermit, frozen=True, kw_only=True):
    time_and_place: Text


class RenewalRequested(AfterPermit, frozen=True, kw_only=True):
    """`on` is the day that the written request was received."""


class PermitRenewed(Event, frozen=True, kw_only=True):
    follows: ClassVar = ("renewal_requested",)


class RenewalDenied(Event, frozen=True, kw_only=True):
    note: Text
    follows: ClassVar = ("renewal_requested",)


class ProtectionInPlace(AfterPermit, frozen=True, kw_only=True):
    """Ends the conditions that last until there is permanent protection."""

    note: Text


class ReviewNoticed(Sitting, frozen=True, kw_only=True):
    """§ 336-6E: notice of a hearing on whether to modify or revoke."""

    cause: Text
    to_holder: bool
    to_abutters: bool
    to_town_boards: bool
    follows: ClassVar = ("permit_issued", "determination_issued")

    def check(self) -> None:
        if self.date <= self.on:
            raise Impossible("date", "The notice must come before its hearing.")


class ReviewHeard(Event, frozen=True, kw_only=True):
    follows: ClassVar = ("review_noticed",)


class Revision(Event, frozen=True, kw_only=True):
    cause: Text


class PermitModified(Revision, frozen=True, kw_only=True):
    changes: Text
    #: Added to those that stand.
    conditions: tuple[Condition, ...] = ()

    def check(self) -> None:
        _check_conditions(self.conditions)


class PermitRevoked(Revision, frozen=True, kw_only=True):
    pass


# § 336-8


class SecurityPosted(Event, frozen=True, kw_only=True):
    form: Literal["bond", "deposit", "securities", "covenant"]
    amount: Decimal | None = None
    #: The bond's issuer and number, or where the covenant is recorded.
    description: str
    applicant_consented: bool = False

    def check(self) -> None:
        if self.form == "covenant" and not self.applicant_consented:
            raise Impossible("applicant_consented", "A covenant needs the applicant's consent.")
        if self.form == "covenant" and self.amount is not None:
            raise Impossible("amount", "A covenant has no amount.")
        if self.form != "covenant" and not self.amount:
            raise Impossible("amount", "Enter the amount that is secured.")


class SecurityReleased(Event, frozen=True, kw_only=True):
    security: Annotated[int | None, Refers("security_posted")] = None
    #: None releases all that is left.
    amount: Decimal | None = None

    def check(self) -> None:
        if self.amount is not None and not self.amount:
            raise Impossible("amount", "Enter the part that is released, or nothing for all of it.")


class CertificateIssued(Event, frozen=True, kw_only=True):
    #: It covers only part of the work.
    partial: bool = False
    findings: Text = ""


class CertificateDenied(Event, frozen=True, kw_only=True):
    findings: Text


FILING = (
    *(DocumentsReceived, InformationRequested, ApplicationComplete, FileNumberAssigned),
    *(SiteVisited, ApplicationWithdrawn, FilingStruckOut, Note),
)
FEES = (FeeSet, FeePaid, FeeRefunded)
ABUTTERS = (AbuttersCertified, AffidavitFiled, OwnerServed)
HEARING = (
    *(HearingScheduled, NewspaperPublished, HearingNoticeSent, HearingOpened, HearingContinued),
    *(HearingCancelled, ExtensionAuthorized, HearingClosed),
)
#: Each tells of a notice that gave a sitting's date.
ANNOUNCEMENTS = (NewspaperPublished, HearingNoticeSent, AffidavitFiled)
DECISIONS = (PermitIssued, PermitDenied, DeterminationIssued)
APPEALS = (OwnerSentDecision, AppealFiled, AppealEnded)
AFTERWARDS = (
    *(RecordingCertified, YearlyNoticeReceived, RenewalRequested, PermitRenewed, RenewalDenied),
    *(ProtectionInPlace, SecurityPosted, SecurityReleased),
)
REVIEW = (ReviewNoticed, ReviewHeard, PermitModified, PermitRevoked)
CERTIFICATE = (CertificateIssued, CertificateDenied)

GROUPS: dict[str, tuple[type[Event], ...]] = {
    "filing": FILING,
    "fees": FEES,
    "abutters": ABUTTERS,
    "hearing": HEARING,
    "decision": (*DECISIONS, *APPEALS),
    "afterwards": AFTERWARDS,
    "review": REVIEW,
    "certificate": CERTIFICATE,
}
EVENTS = {each.name(): each for group in GROUPS.values() for each in group}
