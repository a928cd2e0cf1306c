"""What applicants and owners send through their links. Saying what it is does not make it so."""

from collections.abc import Sequence

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.idempotency import Once
from service.enforcement.event_log import storage
from service.enforcement.event_log.attachments import FIELD
from service.enforcement.event_log.storage import Paper
from service.wetlands.permits import actions, deadlines, private_links
from service.wetlands.permits.lookup import SENT, standing_of
from service.wetlands.permits.models import PermitFile
from workflows.common.event_log import Event
from workflows.wetlands import events
from workflows.wetlands.status import FilingStage, FilingStatus
from workflows.wetlands.submissions import ACCEPTED_BY, SentAs


def send_in(
    tx: Transaction,
    file: PermitFile,
    holder: private_links.Holder,
    sent_as: SentAs,
    words: str,
    papers: Sequence[Paper],
    once: Once,
) -> None:
    if once.earlier_record_id(tx):
        return
    event = _event_for(tx, standing_of(tx, file), sent_as, words, has_papers=bool(papers))
    number = storage.next_number(tx, file.id)
    private_links.note_heard_from(tx, file, holder)
    actions.enter_event(tx, file, event, holder.role, papers=papers, once=once)
    entries.append(tx, file.id, SENT, holder.role, number=number, sent_as=sent_as)
    deadlines.sync_deadlines(tx, file)


def _event_for(
    tx: Transaction, standing: FilingStatus, sent_as: SentAs, words: str, *, has_papers: bool
) -> Event:
    """§ 336-6D asks only that a request for renewal, or a yearly notice, be received."""
    on = standing.as_of
    said = tx.phrase("applying", "sent", label=sent_as, words=words)
    if sent_as in (SentAs.RENEWAL, SentAs.YEARLY_NOTICE):
        _check_permit(standing, sent_as)
    if sent_as is SentAs.RENEWAL:
        return events.RenewalRequested(on=on, note=said)
    if sent_as is SentAs.YEARLY_NOTICE:
        if not words:
            raise Refusal("apply_refusals.time_and_place", field="words")
        return events.YearlyNoticeReceived(on=on, time_and_place=words)
    if sent_as in ACCEPTED_BY and not has_papers:
        raise Refusal("apply_refusals.signed_paper", field=FIELD)
    if not (has_papers or words):
        raise Refusal("apply_refusals.nothing_sent", field=FIELD)
    return events.DocumentsReceived(on=on, description=said)


def _check_permit(standing: FilingStatus, sent_as: SentAs) -> None:
    """The rules refuse a late or second renewal. These are what they let staff enter as history."""
    if not standing.permit:
        raise Refusal("apply_refusals.no_permit", field="sent_as")
    is_lapsed = standing.stage is FilingStage.EXPIRED and sent_as is SentAs.YEARLY_NOTICE
    if is_lapsed or standing.stage in (FilingStage.REVOKED, FilingStage.CERTIFIED):
        raise Refusal("apply_refusals.permit_ended", field="sent_as")
    asked = standing.log.standing(events.RenewalRequested, events.RenewalDenied)
    if sent_as is SentAs.RENEWAL and (day := standing.permit.renewed_on):
        raise Refusal("apply_refusals.renewed_already", day=day, field="sent_as")
    if sent_as is SentAs.RENEWAL and asked:
        raise Refusal("apply_refusals.renewal_asked", day=asked.on, field="sent_as")
