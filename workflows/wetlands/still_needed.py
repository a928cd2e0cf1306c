"""What a filing still needs from its applicant, and what else they may send."""

from collections.abc import Iterator
from datetime import date

from workflows.wetlands import events
from workflows.wetlands.permits import YEARLY_NOTICE
from workflows.wetlands.rules import FilingKind
from workflows.wetlands.status import FilingStage, FilingStatus
from workflows.wetlands.submissions import SentAs


def wanted_from_applicant(standing: FilingStatus) -> Iterator[tuple[SentAs, date | None]]:
    """Each with its last day, if it has one."""
    log, kind = standing.log, standing.application.kind
    has_proof = standing.application.has_proof
    if standing.is_pending and kind is not FilingKind.CERTIFICATE:
        if standing.stage is FilingStage.FILED and not log.first(events.DocumentsReceived):
            yield SentAs.PLANS, None
        if kind is FilingKind.PERMIT and not has_proof(events.AbuttersCertified):
            yield SentAs.CERTIFIED_LIST, None
        if kind is FilingKind.PERMIT and not has_proof(events.AffidavitFiled):
            yield SentAs.AFFIDAVIT, None
        if standing.application.has_other_owner and not has_proof(events.OwnerServed):
            yield SentAs.OWNER_SERVICE, None
    is_live = standing.stage in (FilingStage.AWAITING_RECORDING, FilingStage.IN_FORCE)
    if not (standing.permit and is_live):
        return
    if not standing.work_may_start:
        yield SentAs.RECORDING, None
    notices = (each for each in standing.duties if each.kind == YEARLY_NOTICE)
    if owed := next((each for each in notices if not (each.met_at or each.waived_at)), None):
        yield SentAs.YEARLY_NOTICE, owed.due_on
    if not log.first(events.RenewalRequested, events.PermitRenewed):
        yield SentAs.RENEWAL, standing.permit.first_expires_on


def open_to(standing: FilingStatus) -> list[SentAs]:
    is_heard = standing.is_pending and standing.application.kind is not FilingKind.CERTIFICATE
    has_abutters = standing.application.kind is FilingKind.PERMIT and not standing.withdrawn_on
    has_proof = standing.application.has_proof
    is_live = standing.permit and not standing.permit.ended_on
    offered = {
        SentAs.PLANS: standing.is_pending,
        SentAs.CERTIFIED_LIST: has_abutters and not has_proof(events.AbuttersCertified),
        SentAs.AFFIDAVIT: has_abutters and not has_proof(events.AffidavitFiled),
        SentAs.OWNER_SERVICE: is_heard and standing.application.has_other_owner,
        SentAs.EXTENSION: is_heard,
        SentAs.RECORDING: standing.stage is FilingStage.AWAITING_RECORDING,
        SentAs.RENEWAL: is_live,
        SentAs.YEARLY_NOTICE: is_live,
        SentAs.OTHER: True,
    }
    return [each for each, is_open in offered.items() if is_open]
