"""The papers that an event gives rise to."""

from service.core.installation import Transaction
from service.enforcement.cases import papers, suspensions
from service.enforcement.cases.lookup import standing_at, standing_of
from service.enforcement.cases.models import CaseFile
from service.enforcement.event_log.models import StoredEvent
from service.enforcement.event_log.papers import freeze
from workflows.common.event_log import Event, LoggedEvent
from workflows.enforcement import events

_OF_COSTS = (events.CostNoticeSent, events.LienCertified, events.LienReleased)
#: Beside what is signed, these leave the Town's hands and so must never change.
_SENT = (*_OF_COSTS, events.OrderExtended, events.SuspensionLifted, events.CriminalReferral)


def on_entered(tx: Transaction, file: CaseFile, entry: LoggedEvent[Event]) -> None:
    event = entry.event
    if type(event) not in papers.PAPERS or not (entry.signer or isinstance(event, _SENT)):
        return
    standing = standing_at(tx, file, entry)
    # History can come in any order. Without its earlier steps there is no paper to keep.
    lacks_step = any(flag.number == entry.number for flag in standing.log.missing_steps())
    lacks_work = isinstance(event, _OF_COSTS) and not any(each.work for each in standing.bills)
    if not (lacks_step or lacks_work):
        freeze(tx, file.id, entry.number, papers.paper_for(tx, file, entry))
    if isinstance(event, events.AccessSuspended):
        suspension = standing_of(tx, file).suspension
        if suspension and suspension.number == entry.number:
            suspensions.announce(tx, file, suspension)
    elif isinstance(event, events.SuspensionLifted):
        suspensions.follow_up(tx, file, standing_of(tx, file).suspension, is_voided=False)


def on_voided(tx: Transaction, file: CaseFile, number: int) -> None:
    voided = tx.session.get_one(StoredEvent, (file.id, number)).type
    if voided in (events.AccessSuspended.name(), events.SuspensionLifted.name()):
        suspensions.follow_up(tx, file, standing_of(tx, file).suspension, is_voided=True)
