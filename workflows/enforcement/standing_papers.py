"""Which of a case's papers are in someone's hands, with nothing in their place."""

from collections.abc import Iterator

from workflows.common.event_log import Event, LoggedEvent
from workflows.enforcement import events
from workflows.enforcement.cost_recovery import Bill
from workflows.enforcement.status import CaseStatus

#: Those that need no further step to leave the Town's hands, or whose service is not recorded.
_GONE_AT_ONCE = (
    *(events.AccessSuspended, events.SuspensionLifted, events.ViolationNoticeIssued),
    *(events.OrderExtended, events.Referred, events.CriminalReferral),
    *(events.CostNoticeSent, events.LienCertified, events.LienReleased),
)
_SERVICE = (events.OrderServed, events.TicketDelivered, events.TicketFiled, events.FineServed)


def in_force(standing: CaseStatus) -> list[LoggedEvent[Event]]:
    log = standing.log
    withdrawn = [each for each in standing.orders if each.withdrawn_on]
    ended = {entry.number for each in withdrawn for entry in (each.entry, *each.log.entries)}
    papers: list[LoggedEvent[Event] | None] = [
        *log.all(events.ViolationNoticeIssued, events.OrderIssued, events.OrderExtended),
        *log.all(events.SuspensionLifted, events.Referred, events.LienReleased),
        *(each.entry for each in standing.charges if not each.is_dismissed),
        *(each for bill in standing.bills for each in _notices(bill)),
        *(standing.suspension, standing.lien),
    ]
    return [each for each in papers if each and each.number not in ended]


def _notices(bill: Bill) -> Iterator[LoggedEvent[Event]]:
    """A receipt stands for its notice where the sending was never entered."""
    reached = bill.case.reached_by
    sent, received = bill.log.all(events.CostNoticeSent), bill.log.all(events.CostNoticeReceived)
    for notices, others in ((sent, []), (received, sent)):
        for notice in notices:
            later = [*others, *(each for each in notices if each.number > notice.number)]
            covered = {whom for each in later for whom in reached(each)}
            if not (covered and reached(notice) <= covered):
                yield notice


def is_at_large(standing: CaseStatus, voided: LoggedEvent[Event]) -> bool:
    """It had been served, and was neither ended, entered twice nor issued again beforehand."""
    event, log = voided.event, standing.log.plus(voided)
    since = log.about(voided)
    if not (isinstance(event, _GONE_AT_ONCE) or since.first(*_SERVICE)):
        return False
    if since.first(events.OrderWithdrawn):
        return False
    if isinstance(event, events.LienCertified) and log.since(event.on).first(events.LienReleased):
        return False
    return isinstance(event, events.Charge) or not any(
        (each.number > voided.number or each.on == voided.on)
        and getattr(each.event, "kind", None) == getattr(event, "kind", None)
        and standing.case.reached_by(voided) <= standing.case.reached_by(each)
        for each in standing.log.all(type(event))
    )
