"""What the rules know of a filing."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from workflows.common.event_log import Event, Log, LoggedEvent
from workflows.wetlands.events import Sitting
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
    #: For a certificate: the filing that it names, if that is kept here.
    concerned: "Application | None" = None
    #: For a certificate: whether it names land that that filing does not.
    is_about_other_land: bool = False
    #: For a certificate: whether that filing names this applicant neither as holder nor as owner.
    is_by_another: bool = False
    #: The number of each event that came through a private link, and what its sender called it.
    sent_as: tuple[tuple[int, str], ...] = ()
    #: A notice's number, and the sitting that it gave, where that has been voided since.
    voided_sittings: tuple[tuple[int, LoggedEvent[Sitting]], ...] = ()
    has_voided_payment: bool = False
    #: The types of proof that are on file, but of a list or an owner that has changed since.
    to_redo: frozenset[type[Event]] = frozenset()

    def has_proof(self, kind: type[Event]) -> bool:
        return bool(self.log.first(kind)) and kind not in self.to_redo
