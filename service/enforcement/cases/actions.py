"""Opening a case, entering and voiding its events, and correcting who and where it is about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.idempotency import Once
from service.core.journal.models import Record
from service.core.journal.records import open_record
from service.core.obligations.ledger import calendar_of
from service.enforcement.cases import issuing
from service.enforcement.cases.bylaws import RECORD_KINDS, rules_by_chapter
from service.enforcement.cases.deadlines import sync_all_deadlines, sync_deadlines
from service.enforcement.cases.lookup import case_and_others, cases_against
from service.enforcement.cases.models import CaseFile, Origin
from service.enforcement.event_log import storage
from service.enforcement.event_log.storage import Paper
from service.enforcement.exemptions.findings import check_finding
from service.enforcement.parties.matching import Named, as_one_line, party_for
from service.places.locating import locate
from workflows.common.calendar import BusinessCalendar
from workflows.common.event_log import Event, LoggedEvent
from workflows.enforcement.case import Case
from workflows.enforcement.checks import check_entry
from workflows.enforcement.events import (
    ApprovalFound,
    Charge,
    ExemptionFound,
    PaymentReceived,
    TicketIssued,
    ViolationObserved,
)
from workflows.enforcement.rules import EnforcementRules, Violation
from workflows.enforcement.status import CaseStatus


@dataclass(frozen=True, kw_only=True)
class CaseParticulars:
    location: str = ""
    description: str = ""
    violator: Named | None = None
    owner: Named | None = None


def rules_for(tx: Transaction, violation: Violation) -> EnforcementRules:
    rules = rules_by_chapter(tx.town).get(violation.chapter)
    if not rules or violation not in rules.violations:
        raise Refusal(
            f"The town's profile gives no section for the violation “{violation}”.",
            field="violation",
        )
    return rules


def open_case(
    tx: Transaction,
    violation: Violation,
    particulars: CaseParticulars,
    actor: str,
    *,
    origin: Origin = Origin.OTHER,
    source: Record | None = None,
    once: Once | None = None,
) -> CaseFile:
    if once and (earlier := once.earlier_record_id(tx)):
        return tx.session.get_one(CaseFile, earlier)
    stored_rules = msgspec.to_builtins(rules_for(tx, violation))
    record = open_record(tx, RECORD_KINDS[violation.chapter], "C")
    file = CaseFile(
        id=record.id,
        record=record,
        violation=violation,
        origin=origin,
        source=source,
        stored_rules=stored_rules,
    )
    said = _fill_in(tx, file, particulars)
    opened_from = source.reference if source else None
    entries.append(
        tx, file.id, "case_opened", actor, violation=violation, source=opened_from, **said
    )
    if source:
        entries.append(tx, source.id, "case_referred", actor, case=record.reference)
    if once:
        once.remember(tx, file.id)
    return file


def correct_case(tx: Transaction, file: CaseFile, particulars: CaseParticulars, actor: str) -> None:
    was, former_id = _as_journalled(file), file.violator_id
    signed = [each for each in case_and_others(tx, file)[0].log.entries if each.signer]
    now = _fill_in(tx, file, particulars)
    if former_id and former_id != file.violator_id:
        if signed:
            raise Refusal(
                f"Event {signed[0].number} was signed against {was['violator']}. Void it first, "
                "or open another case.",
                field="violator",
            )
        sync_all_deadlines(tx, cases_against(tx, former_id))
    if changes := {key: [was[key], now[key]] for key in now if now[key] != was[key]}:
        entries.append(tx, file.id, "case_corrected", actor, changes=changes)
    sync_deadlines(tx, file)


def _fill_in(tx: Transaction, file: CaseFile, particulars: CaseParticulars) -> dict[str, str]:
    violator = party_for(tx, particulars.violator, "violator") if particulars.violator else None
    owner = party_for(tx, particulars.owner, "owner") if particulars.owner else None
    file.location, file.description = particulars.location, particulars.description
    file.violator, file.owner = violator, owner
    tx.session.add(file)
    tx.session.flush()
    locate(tx, file.id, file.location)
    return _as_journalled(file)


def _as_journalled(file: CaseFile) -> dict[str, str]:
    return {
        "location": file.location,
        "description": file.description,
        "violator": as_one_line(file.violator),
        "owner": as_one_line(file.owner),
    }


def enter_event(
    tx: Transaction,
    file: CaseFile,
    event: Event,
    actor: str,
    *,
    signer: str = "",
    papers: Sequence[Paper] = (),
    once: Once | None = None,
) -> None:
    """The caller has established the `signer`'s authority. Without one, a paper is history."""
    if once and once.earlier_record_id(tx):
        return
    storage.check_dates(tx, event)
    if signer and not file.violator and isinstance(event, Charge):
        what = "ticket" if isinstance(event, TicketIssued) else "fine"
        raise Refusal(f"Name the violator first: a {what} is against a person.")
    if isinstance(event, PaymentReceived) and not file.rules.costs:
        event = msgspec.structs.replace(event, toward="fines")
    case, others = case_and_others(tx, file)
    # An approval excuses only what came after it, whenever the finding is made.
    began_on = min(event.on, case.log.first_on(ViolationObserved) or event.on)
    if isinstance(event, ExemptionFound) and event.exempts:
        check_finding(tx, event.letter, event.rests_on, began_on)
    elif isinstance(event, ApprovalFound):
        check_finding(tx, None, event.rests_on, began_on)
    entry = LoggedEvent(storage.next_number(tx, file.id), event, signer)
    calendar = calendar_of(tx, file.record)
    with storage.refusing():
        check_entry(case, others, entry, calendar)
    if signer:
        entry = _as_signed(case, others, entry, calendar)
    storage.file_entry(tx, file.id, entry, actor, papers)
    sync_deadlines(tx, file)
    issuing.on_entered(tx, file, entry)
    if once:
        once.remember(tx, file.id)


def _as_signed(
    case: Case, others: list[Case], entry: LoggedEvent[Event], calendar: BusinessCalendar
) -> LoggedEvent[Event]:
    """A signed ticket or fine names its days and its sum for good."""
    signed = replace(case, log=case.log.plus(entry))
    for ticket in CaseStatus(signed, others, calendar, entry.on).penalties:
        if ticket.entry.number == entry.number:
            event = msgspec.structs.replace(ticket.entry.event, days=tuple(ticket.days))
            return replace(entry, event=event, stated=ticket.face)
    return entry


def void_event(
    tx: Transaction,
    file: CaseFile,
    number: int,
    reason: str,
    actor: str,
    *,
    once: Once | None = None,
) -> None:
    if once and once.earlier_record_id(tx):
        return
    if storage.void_entry(tx, file.id, number, reason, actor):
        sync_deadlines(tx, file)
        issuing.on_voided(tx, file, number)
    if once:
        once.remember(tx, file.id)
