"""All that can happen in a case."""

from typing import ClassVar

from workflows.common.event_log import Event, Note, Text
from workflows.enforcement.events.charges import (
    AboutFine,
    AboutTicket,
    Charge,
    CriminalReferral,
    FineDecided,
    FineImposed,
    FineServed,
    HearingDecided,
    HearingRequested,
    TicketDeclined,
    TicketDelivered,
    TicketFiled,
    TicketIssued,
)
from workflows.enforcement.events.costs import (
    AboutCosts,
    CostItem,
    CostNoticeReceived,
    CostNoticeSent,
    CostsDecided,
    CourtAppealFiled,
    CourtDecided,
    DueDateSet,
    LienCertified,
    LienReleased,
    PaymentReceived,
    ProtestDecided,
    ProtestFiled,
    RefundPaid,
    TownWorkCompleted,
)
from workflows.enforcement.events.findings import (
    ApprovalFound,
    ExemptionFound,
    Ground,
    Inspected,
    Letter,
    OverflowReported,
    Sample,
    SewerOverflow,
    ViolationEnded,
    ViolationObserved,
)
from workflows.enforcement.events.orders import (
    AboutOrder,
    AccessSuspended,
    OrderComplied,
    OrderExtended,
    OrderIssued,
    OrderKind,
    OrderServed,
    OrderWithdrawn,
    Referee,
    Referred,
    SuspensionLifted,
    SuspensionViolated,
    TownActed,
    ViolationNoticeIssued,
)
from workflows.enforcement.events.shared import Whom

__all__ = [
    "COSTS",
    "EVENTS",
    "FILE",
    "FINDINGS",
    "FINES",
    "ORDERS",
    "OVERFLOWS",
    "PAYMENTS",
    "REFERRALS",
    "SUSPENSION",
    "TICKETS",
    "AboutCosts",
    "AboutFine",
    "AboutOrder",
    "AboutTicket",
    "AccessSuspended",
    "ApprovalFound",
    "CaseClosed",
    "CaseReopened",
    "CaseStruckOut",
    "Charge",
    "CostItem",
    "CostNoticeReceived",
    "CostNoticeSent",
    "CostsDecided",
    "CourtAppealFiled",
    "CourtDecided",
    "CriminalReferral",
    "DueDateSet",
    "ExemptionFound",
    "FineDecided",
    "FineImposed",
    "FineServed",
    "Ground",
    "HearingDecided",
    "HearingRequested",
    "Inspected",
    "Letter",
    "LienCertified",
    "LienReleased",
    "Note",
    "OrderComplied",
    "OrderExtended",
    "OrderIssued",
    "OrderKind",
    "OrderServed",
    "OrderWithdrawn",
    "OverflowReported",
    "PaymentReceived",
    "ProtestDecided",
    "ProtestFiled",
    "Referee",
    "Referred",
    "RefundPaid",
    "Sample",
    "SewerOverflow",
    "SuspensionLifted",
    "SuspensionViolated",
    "TicketDeclined",
    "TicketDelivered",
    "TicketFiled",
    "TicketIssued",
    "TownActed",
    "TownWorkCompleted",
    "ViolationEnded",
    "ViolationNoticeIssued",
    "ViolationObserved",
    "Whom",
]


class CaseClosed(Event, frozen=True, kw_only=True):
    note: Text


class CaseStruckOut(CaseClosed, frozen=True, kw_only=True):
    """It was opened in error, and counts in no figure."""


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
FILE = (Note, CaseClosed, CaseReopened, CaseStruckOut)

_GROUPS = FINDINGS, OVERFLOWS, SUSPENSION, ORDERS, TICKETS, FINES, REFERRALS, COSTS, PAYMENTS, FILE
EVENTS: dict[str, type[Event]] = {each.name(): each for group in _GROUPS for each in group}
