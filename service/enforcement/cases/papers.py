"""Which paper each event has, and the facts from which it is drawn up."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from service.core.installation import Transaction
from service.core.journal.models import Attachment
from service.core.obligations.ledger import calendar_of
from service.enforcement.cases.bylaws import desk_for
from service.enforcement.cases.lookup import case_and_others, standing_of
from service.enforcement.cases.models import CaseFile
from service.enforcement.event_log import storage
from service.enforcement.event_log.models import Filed
from service.enforcement.event_log.papers import (
    Printable,
    Script,
    draw_up,
    frozen_scripts,
    kept_copies,
)
from service.enforcement.event_log.storage import EventToStore
from workflows.common.event_log import Event, LoggedEvent
from workflows.enforcement import events
from workflows.enforcement.costs import Bill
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


@dataclass(frozen=True)
class Listed:
    item: EventToStore
    name: str
    is_frozen: bool
    #: None until the background job has run.
    kept: Attachment | None


def papers_of(tx: Transaction, file: CaseFile) -> list[Listed]:
    frozen, kept = frozen_scripts(tx, file.id), kept_copies(tx, file.id)
    listed = []
    for item in storage.items_of(tx, file.id, events.EVENTS):
        if name := PAPERS.get(type(item.entry.event)):
            script = frozen.get(item.entry.number)
            copy = kept.get(script.filename) if script else None
            listed.append(Listed(item, name, bool(script), copy))
    return listed


def printable(tx: Transaction, file: CaseFile, listed: Listed) -> Printable:
    entry, voiding = listed.item.entry, listed.item.voiding
    if not (script := frozen_scripts(tx, file.id).get(entry.number)):
        script = paper_for(tx, file, entry, standing_at(tx, file, entry))
    return Printable(script, voiding, listed.kept.content if listed.kept and not voiding else None)


def standing_at(tx: Transaction, file: CaseFile, entry: LoggedEvent[Event]) -> CaseStatus:
    """On the entry's own day, and with it even if it has been voided."""
    case, others = case_and_others(tx, file)
    if all(each.number != entry.number for each in case.log.entries):
        case = replace(case, log=case.log.plus(entry))
    return CaseStatus(case, others, calendar_of(tx, file.record), entry.on)


def paper_for(
    tx: Transaction, file: CaseFile, entry: LoggedEvent[Event], standing: CaseStatus
) -> Script:
    name = PAPERS[type(entry.event)]
    subject = standing.log.subject_of(entry)
    charge = next((each for each in standing.charges if each.entry.number == entry.number), None)
    return _draw_up(
        tx,
        file,
        name,
        entry.number,
        standing,
        entry=entry,
        event=entry.event,
        subject=subject,
        charge=charge,
        deliver_by=charge and charge.deliver_by(standing.calendar),
        bill=next(
            (each for each in standing.bills if entry in each.log.entries and each.work), None
        ),
        inspection=standing.log.last(events.Inspected),
        lien=standing.log.last(events.LienCertified),
        suspended=standing.log.last(events.AccessSuspended),
        files=_files(tx, file, entry) if isinstance(entry.event, events.Inspected) else [],
    )


def draft(
    tx: Transaction, file: CaseFile, name: str, standing: CaseStatus, bill: Bill | None
) -> Script:
    """A paper that has to be sent before there is an event to enter."""
    context = {"entry": None, "event": None, "bill": bill, "lien": standing.lien}
    return _draw_up(tx, file, name, "draft", standing, **context)


def statement(tx: Transaction, file: CaseFile, as_of: date) -> Script:
    standing = standing_of(tx, file, as_of)
    return _draw_up(tx, file, "statement", as_of, standing, entry=None, today=tx.today)


def _draw_up(
    tx: Transaction, file: CaseFile, name: str, which: object, standing: CaseStatus, **context: Any
) -> Script:
    return draw_up(
        tx,
        f"cases/{name}",
        f"{file.reference}-{name.replace('_', '-')}-{which}.pdf",
        file=file,
        rules=file.rules,
        desk=desk_for(tx.town, file.violation),
        standing=standing,
        is_draft=which == "draft",
        seen=[day for day in observed_days(standing.log) if day <= standing.as_of],
        **context,
    )


def _files(tx: Transaction, file: CaseFile, entry: LoggedEvent[Event]) -> list[Attachment]:
    filed = tx.session.get_one(Filed, (file.id, entry.number))
    return [tx.session.get_one(Attachment, each) for each in filed.attachment_ids]
