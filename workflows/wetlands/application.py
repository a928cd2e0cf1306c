"""What the rules know of a filing."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from workflows.common.event_log import Log
from workflows.wetlands.rules import FilingKind, Procedure

APPLICANT = "applicant"


@dataclass(frozen=True, kw_only=True)
class Application:
    kind: FilingKind
    received_on: date
    rules: Procedure
    log: Log
    #: From the schedule. None where it has no amount.
    fee: Decimal | None = None
    has_other_owner: bool = False
    #: For a permit: when a separate filing got it a certificate of compliance, and whether in part.
    certificates: tuple[tuple[date, bool], ...] = ()
    #: For a certificate: whether the filing that it names is kept here, and has had no permit.
    concerns_unissued: bool = False
    #: For a certificate: whether that filing names this applicant neither as holder nor as owner.
    is_by_another: bool = False
    #: The number of each event that came through a private link, and what its sender called it.
    sent_as: tuple[tuple[int, str], ...] = ()
