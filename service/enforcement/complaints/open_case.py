"""Opening a case from a lead, as a person has confirmed it."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.idempotency import Once
from service.enforcement.cases.actions import CaseParticulars, enter_event, open_case
from service.enforcement.cases.models import CaseFile
from service.enforcement.complaints import intake
from service.enforcement.complaints.case_grounds import Lead
from service.enforcement.event_log.storage import check_day
from service.enforcement.parties.matching import Named
from service.releases.retention.models import Finding
from workflows.common.event_log import MOST_DAYS, Event
from workflows.enforcement.events import ViolationObserved
from workflows.enforcement.rules import Violation


@dataclass(frozen=True, kw_only=True)
class CaseToOpen:
    violation: Violation
    particulars: CaseParticulars
    first_day: date | None
    last_day: date | None
    #: An inspection or an overflow, to be entered with it.
    events: tuple[Event, ...] = ()
    #: They have seen that a like case exists, and mean to open another.
    is_another: bool = False


def open_from(tx: Transaction, lead: Lead, said: CaseToOpen, actor: str, once: Once) -> CaseFile:
    twins = [each.reference for each in lead.cases if each.violation is said.violation]
    if twins and not said.is_another:
        raise Refusal("leads.already_opened", twins=twins, field="another")
    if lead.informant:
        _refuse_if_informant_is_named(lead.informant, said.particulars)
    observed = _observed(tx, lead, said)
    file = open_case(
        tx,
        said.violation,
        said.particulars,
        actor,
        origin=lead.origin,
        source=lead.source,
        once=once,
    )
    for event in (*said.events, *observed):
        enter_event(tx, file, event, actor)
    if lead.complaint and lead.complaint.is_waiting:
        intake.attach(tx, lead.complaint, file, actor)
    if lead.finding:
        _refer(tx, lead.finding, file, actor)
    return file


def add_finding(tx: Transaction, lead: Lead, reference: str, actor: str) -> CaseFile:
    """Another missing record of the same audit, or the same one missing on another day."""
    file = next((each for each in cases_to_join(lead) if each.reference == reference), None)
    if not (file and lead.finding):
        raise Refusal("leads.ask_case")
    seen = ViolationObserved(on=lead.finding.inspected_on, note=lead.particulars.description)
    enter_event(tx, file, seen, actor)
    _refer(tx, lead.finding, file, actor)
    return file


def cases_to_join(lead: Lead) -> list[CaseFile]:
    like = (each for each in lead.cases if each.violation in lead.violations)
    return [each for each in like if lead.finding and not each.closed_on]


def _refer(tx: Transaction, finding: Finding, file: CaseFile, actor: str) -> None:
    finding.referred_to = file.id
    both = {"case": file.reference, "release": finding.release.reference}
    for record_id in (finding.audit_id, finding.release_id):
        entries.append(tx, record_id, "finding_referred", actor, **both)


def _observed(tx: Transaction, lead: Lead, said: CaseToOpen) -> list[ViolationObserved]:
    first, last = said.first_day, said.last_day or said.first_day
    if not (first and last):
        if last or lead.last_day or lead.finding:
            raise Refusal("leads.ask_first_day", field="first_day")
        return []
    for day, field in ((first, "first_day"), (last, "last_day")):
        check_day(tx, day, field)
        if lead.not_before and day < lead.not_before:
            raise Refusal("leads.too_early", lead=lead, field=field)
        if lead.not_after and day > lead.not_after:
            raise Refusal("leads.too_late", lead=lead, field=field)
    if last < first:
        raise Refusal("web.days_reversed", field="last_day")
    runs = []
    for skipped in range(0, (last - first).days + 1, MOST_DAYS):
        start = first + timedelta(days=skipped)
        end = min(last, start + timedelta(days=MOST_DAYS - 1))
        runs.append(ViolationObserved(on=start, through=end if end > start else None))
    return runs


def _refuse_if_informant_is_named(informant: Named, particulars: CaseParticulars) -> None:
    """The case's words go into papers that the violator is handed."""
    name = informant.name.casefold()
    if name and particulars.violator and name in particulars.violator.name.casefold():
        return
    marks = [re.escape(informant.email)] if informant.email else []
    if digits := re.sub(r"\D", "", informant.phone.partition("x")[0])[-7:]:
        marks.append(r"\W{0,2}".join(digits))
    named = [r"\b" + r"\s+".join(map(re.escape, name.split())) + r"(?!\w)"] if name[1:] else []
    if name[1:]:
        surname = re.escape(name.split()[-1])
        marks.append(rf"\b(?:mrs?|ms|miss|dr|sra?)\.?\s+{surname}\b")
        marks.append(rf"\b{surname}(?:['\u2019]?s?['\u2019]?)\s+(?:house|home|residence|family)\b")
    # A surname alone is often a street's name too.
    by_field = {"description": marks + named, "location": marks + (named if " " in name else [])}
    for field, patterns in by_field.items():
        if any(re.search(each, getattr(particulars, field), re.IGNORECASE) for each in patterns):
            raise Refusal("leads.names_informant", field=field)
