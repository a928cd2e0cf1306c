"""Opening a case, entering and voiding its events, and correcting who and where it is about."""

from dataclasses import dataclass, replace

import msgspec

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.idempotency import Once
from service.core.journal.models import Record
from service.core.journal.records import open_record
from service.enforcement.cases import papers
from service.enforcement.cases.bylaws import CASEWORKERS, RECORD_KINDS, rules_by_chapter
from service.enforcement.cases.deadlines import sync_all_deadlines, sync_deadlines
from service.enforcement.cases.lookup import (
    case_or_404,
    case_to_change,
    cases_against,
    check_against_file,
    penalty_in,
)
from service.enforcement.cases.models import CaseFile, Origin
from service.enforcement.event_log.record_kind import EventLogKind
from service.enforcement.event_log.storage import log_of
from service.enforcement.exemptions.findings import check_finding
from service.enforcement.exemptions.grounds import Incident
from service.enforcement.parties.matching import Named, party_for
from service.places.locating import locate
from workflows.common.event_log import Event, LoggedEvent
from workflows.enforcement.events import (
    ApprovalFound,
    Charge,
    CostNoticeReceived,
    CostNoticeSent,
    ExemptionFound,
    PaymentReceived,
    TicketIssued,
    Whom,
)
from workflows.enforcement.fines import observed_days
from workflows.enforcement.rules import Violation


@dataclass(frozen=True, kw_only=True)
class CaseParticulars:
    location: str = ""
    description: str = ""
    violator: Named | None = None
    owner: Named | None = None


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
    rules = rules_by_chapter(tx.town).get(violation.chapter)
    if not rules or violation not in rules.violations:
        raise Refusal("case_refusals.no_section", violation=violation, field="violation")
    record = open_record(tx, RECORD_KINDS[violation.chapter], "C")
    file = CaseFile(
        id=record.id,
        record=record,
        violation=violation,
        origin=origin,
        source=source,
        stored_rules=msgspec.to_builtins(rules),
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


def correct_case(tx: Transaction, file: CaseFile, particulars: CaseParticulars, actor: str) -> bool:
    """False if nothing differed."""
    was, former_id = file.as_journalled, file.violator_id
    signed = [each for each in log_of(tx, file).entries if each.signer]
    now = _fill_in(tx, file, particulars)
    if signed and former_id and former_id != file.violator_id:
        raise Refusal(
            "case_refusals.signed_against",
            number=signed[0].number,
            violator=was["violator"],
            field="violator",
        )
    if changes := {key: [was[key], now[key]] for key in now if now[key] != was[key]}:
        entries.append(tx, file.id, "case_corrected", actor, changes=changes)
    if former_id and former_id != file.violator_id:
        sync_all_deadlines(tx, cases_against(tx, former_id))
    sync_deadlines(tx, file)
    return bool(changes)


def _fill_in(tx: Transaction, file: CaseFile, particulars: CaseParticulars) -> dict[str, str]:
    violator = party_for(tx, particulars.violator, "violator") if particulars.violator else None
    owner = party_for(tx, particulars.owner, "owner") if particulars.owner else None
    file.location, file.description = particulars.location, particulars.description
    file.violator, file.owner = violator, owner
    tx.session.add(file)
    tx.session.flush()
    locate(tx, file.id, file.location)
    return file.as_journalled


_OF_THE_NOTICE = (CostNoticeSent, CostNoticeReceived)


def _checked(tx: Transaction, file: CaseFile, entry: LoggedEvent[Event]) -> LoggedEvent[Event]:
    event = entry.event
    if entry.signer and not file.violator and isinstance(event, Charge):
        raise Refusal("case_refusals.no_violator", is_ticket=isinstance(event, TicketIssued))
    if entry.signer and isinstance(event, TicketIssued) and not event.appear_at:
        event = msgspec.structs.replace(event, appear_at=tx.town.offices.court_address)
    if isinstance(event, PaymentReceived) and not file.rules.costs:
        entry = replace(entry, event=msgspec.structs.replace(event, toward="fines"))
    if isinstance(event, _OF_THE_NOTICE) and event.to is Whom.BOTH and not file.owner:
        entry = replace(entry, event=msgspec.structs.replace(event, to=Whom.VIOLATOR))
    if isinstance(event, ApprovalFound) or (isinstance(event, ExemptionFound) and event.exempts):
        incident = Incident(file.id, file.location, observed_days(log_of(tx, file)))
        check_finding(tx, event.letter, event.rests_on, incident)
    check_against_file(tx, file, entry)
    # A signed ticket or fine names its days and its sum for good.
    if entry.signer and (penalty := penalty_in(tx, file, entry)):
        named = msgspec.structs.replace(event, days=tuple(penalty.days))
        return replace(entry, event=named, stated=penalty.face)
    return entry


CASES = EventLogKind(
    workers=CASEWORKERS,
    find=case_or_404,
    find_to_change=case_to_change,
    checked=_checked,
    sync_deadlines=sync_deadlines,
    on_entered=papers.on_entered,
    on_voided=papers.on_voided,
)
enter_event, void_event = CASES.enter_event, CASES.void_event
