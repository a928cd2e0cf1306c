"""Which paper each event has, the facts from which it is drawn up, and issuing it."""

from typing import Any

from service.core.installation import Transaction
from service.core.journal.models import Attachment
from service.enforcement.cases import suspensions
from service.enforcement.cases.bylaws import desk_for
from service.enforcement.cases.lookup import standing_at
from service.enforcement.cases.models import CaseFile
from service.enforcement.event_log.models import StoredEvent
from service.enforcement.event_log.papers import (
    ListedPaper,
    Printable,
    draw_up,
    freeze,
    list_papers,
)
from workflows.common.event_log import Event, LoggedEvent
from workflows.enforcement import events
from workflows.enforcement.fines import observed_days
from workflows.enforcement.status import CaseStatus

COST_NOTICE, LIEN, LIEN_RELEASE = "cost_notice", "lien_certificate", "lien_release"

#: Each names a template in templates/documents/cases.
PAPERS: dict[type[Event], str] = {
    events.Inspected: "inspection_report",
    events.AccessSuspended: "suspension",
    events.SuspensionLifted: "suspension_lifted",
    events.ViolationNoticeIssued: "violation_notice",
    events.OrderIssued: "order",
    events.OrderExtended: "extension",
    events.Referred: "referral",
    events.TicketIssued: "ticket",
    events.FineImposed: "fine",
    events.CriminalReferral: "criminal_referral",
    events.CostNoticeSent: COST_NOTICE,
    events.LienCertified: LIEN,
    events.LienReleased: LIEN_RELEASE,
}


def papers_of(tx: Transaction, file: CaseFile) -> list[ListedPaper]:
    return list_papers(tx, file, PAPERS, "case_papers")


def paper_for(tx: Transaction, file: CaseFile, entry: LoggedEvent[Event]) -> Printable:
    standing = standing_at(tx, file, entry)
    charge = next((each for each in standing.charges if each.entry.number == entry.number), None)
    bills = (each for each in standing.bills if entry in each.log.entries and each.work)
    exhibits = []
    if isinstance(entry.event, events.Inspected):
        exhibits = tx.session.get_one(StoredEvent, (file.id, entry.number)).attachment_ids
    return draw_case_paper(
        tx,
        file,
        PAPERS[type(entry.event)],
        entry.number,
        standing,
        entry=entry,
        event=entry.event,
        subject=standing.log.subject_of(entry),
        charge=charge,
        bill=next(bills, None),
        lien=standing.log.last(events.LienCertified),
        suspended=standing.log.last(events.AccessSuspended),
        files=[tx.session.get_one(Attachment, each) for each in exhibits],
    )


def draw_case_paper(
    tx: Transaction, file: CaseFile, name: str, which: object, standing: CaseStatus, **context: Any
) -> Printable:
    return draw_up(
        tx,
        file,
        f"cases/{name}",
        which,
        rules=file.rules,
        desk=desk_for(tx.town, file.violation),
        standing=standing,
        is_draft=which == "draft",
        seen=[day for day in observed_days(standing.log) if day <= standing.as_of],
        **{"entry": None} | context,
    )


_OF_COSTS = (events.CostNoticeSent, events.LienCertified, events.LienReleased)
#: Beside what is signed, these leave the Town's hands and so must never change.
_SENT = (
    *(*_OF_COSTS, events.OrderExtended, events.SuspensionLifted),
    *(events.Referred, events.CriminalReferral),
)


def is_issued(event_type: type[Event]) -> bool:
    """Whether entering it on a page makes a paper for someone to sign."""
    return event_type.is_signed or event_type in _SENT


def on_entered(tx: Transaction, file: CaseFile, entry: LoggedEvent[Event]) -> None:
    event = entry.event
    if type(event) not in PAPERS or not (entry.signer or isinstance(event, _SENT)):
        return
    standing = standing_at(tx, file, entry)
    # History can come in any order. Without its earlier steps there is no paper to keep.
    lacks_step = any(flag.number == entry.number for flag in standing.missing_steps())
    lacks_work = isinstance(event, _OF_COSTS) and not any(each.work for each in standing.bills)
    if not (lacks_step or lacks_work):
        freeze(tx, file.id, entry.number, paper_for(tx, file, entry))
    if isinstance(event, events.AccessSuspended):
        suspensions.announce(tx, file, entry.number)
    elif isinstance(event, events.SuspensionLifted):
        suspensions.follow_up(tx, file, is_voided=False)


def on_voided(tx: Transaction, file: CaseFile, number: int) -> None:
    voided = tx.session.get_one(StoredEvent, (file.id, number)).type
    if voided in (events.AccessSuspended.name(), events.SuspensionLifted.name()):
        suspensions.follow_up(tx, file, is_voided=True)


def paper_to_issue(tx: Transaction, file: CaseFile, entry: LoggedEvent[Event]) -> Printable | None:
    return paper_for(tx, file, entry) if is_issued(type(entry.event)) else None
