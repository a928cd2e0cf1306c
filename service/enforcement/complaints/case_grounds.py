"""A lead: what a record fills in of a new case. A record that gives no ground is refused."""

import re
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal.models import Record
from service.core.obligations.ledger import business_calendar
from service.enforcement.cases.actions import CaseParticulars
from service.enforcement.cases.lookup import standing_of
from service.enforcement.cases.models import CaseFile, Origin
from service.enforcement.complaints.intake import require_waiting
from service.enforcement.complaints.lookup import cases_from, complaint_behind
from service.enforcement.complaints.models import Complaint
from service.enforcement.parties.matching import Named
from service.enforcement.parties.models import Party
from service.materials.reading import materials_named
from service.releases.duplicate_reports.groups import group_of
from service.releases.lookup import live_obligation
from service.releases.models import Release
from service.releases.retention.issued import doubts_about
from service.releases.retention.models import Finding
from service.town.facilities.models import Facility
from workflows.common.obligations import State
from workflows.enforcement.rules import Violation
from workflows.releases.duties import CONFIRMATION

PROHIBITIONS = (Violation.DISCHARGE, Violation.CONNECTION, Violation.OBSTRUCTION)
_DAY = timedelta(days=1)
#: Words that place a thing by whoever is speaking, in the three languages.
_BY_THE_TELLER = re.compile(
    r"\b(?:my|mine|me|our|ours|us|we|I(?![-.])|next[ -]?door|neighbou?rs?"
    r"|m[ií]s?|nuestr[oa]s?|vecin[oa]s?|minhas?|meus?|mim|noss[oa]s?|vizinh[oa]s?)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True)
class Lead:
    origin: Origin
    source: Record | None = None
    #: The likeliest first.
    violations: tuple[Violation, ...]
    particulars: CaseParticulars = field(default_factory=CaseParticulars)
    first_day: date | None = None
    last_day: date | None = None
    #: The record shows no violation outside these days.
    not_before: date | None = None
    not_after: date | None = None
    #: Cases that already came of the same matter.
    cases: list[CaseFile] = field(default_factory=list)
    #: Whoever told the Town, where that is not the person responsible.
    informant: Named | None = None
    #: When the Town learned of sewage that may be an overflow.
    sewage_at: datetime | None = None
    #: A key of the glossary's `lead_cautions`.
    caution: str = ""
    complaint: Complaint | None = None
    finding: Finding | None = None

    @property
    def place_betrays_informant(self) -> bool:
        """As "behind my house" would, printed on an order."""
        return bool(self.informant and _BY_THE_TELLER.search(self.particulars.location))


def from_inspection(tx: Transaction) -> Lead:
    others = (each for each in Violation if each not in PROHIBITIONS)
    return Lead(origin=Origin.INSPECTION, violations=(*PROHIBITIONS, *others), first_day=tx.today)


def from_complaint(tx: Transaction, complaint: Complaint) -> Lead:
    """A complaint is hearsay: it fills in no day, no violator and none of its own words."""
    require_waiting(complaint)
    release = tx.session.get(Release, complaint.release_id) if complaint.release_id else None
    description = tx.phrase("lead_descriptions", "complaint", complaint=complaint)
    return Lead(
        origin=Origin.COMPLAINT,
        source=complaint.record,
        violations=tuple(sorted(PROHIBITIONS, key=lambda each: each != complaint.about)),
        particulars=CaseParticulars(location=complaint.location, description=description),
        cases=cases_from(tx, [complaint.id, *(_same_spill(tx, release) if release else ())]),
        informant=Named(name=complaint.name, phone=complaint.phone, email=complaint.email),
        sewage_at=complaint.received_at if release and _is_sewage(tx, release) else None,
        complaint=complaint,
    )


def from_release(tx: Transaction, release: Release) -> Lead:
    if release.disposed_at:
        raise Refusal("leads.disposed_of", release=release)
    if release.no_release_at:
        raise Refusal("leads.no_release", release=release)
    return Lead(
        origin=Origin.RELEASE,
        source=release.record,
        violations=(Violation.DISCHARGE, Violation.FAILURE_TO_CONTAIN, Violation.FAILURE_TO_NOTIFY),
        particulars=CaseParticulars(
            location=release.location,
            description=tx.phrase("lead_descriptions", "release", release=release),
            violator=_responsible(tx, release),
        ),
        first_day=release.released_on or business_calendar(tx).local_date(release.notified_at),
        cases=cases_from(tx, _same_spill(tx, release)),
        informant=None if release.reporter_responsible else _reporter(release),
        sewage_at=release.notified_at if _is_sewage(tx, release) else None,
        caution="not_reached" if release.reached_water is False else "",
        complaint=complaint_behind(tx, release.id),
    )


def from_confirmation(tx: Transaction, release: Release) -> Lead:
    """§ 290-9B. The day on which it came counts, since part of a day is an offense."""
    lead = from_release(tx, release)
    if not (owed := live_obligation(tx, release, CONFIRMATION)):
        raise Refusal("leads.not_asked", release=release)
    if not owed.required:
        raise Refusal("leads.only_requested", release=release, owed=owed)
    if (state := owed.state(tx.now)) not in (State.OVERDUE, State.MET_LATE):
        raise Refusal("leads.not_missed", release=release, state=state, due_on=owed.due_on)
    first, last = owed.due_on + _DAY, business_calendar(tx).local_date(owed.met_at or tx.now)
    description = tx.phrase("lead_descriptions", "confirmation", release=release, owed=owed)
    return replace(
        _over(lead, first, max(first, last)),
        origin=Origin.MISSED_CONFIRMATION,
        violations=(Violation.FAILURE_TO_CONFIRM,),
        particulars=replace(lead.particulars, description=description),
        cases=cases_from(tx, [release.id]),
        sewage_at=None,
        caution="bystander" if release.reporter_responsible is False else "",
        complaint=None,
    )


def from_finding(tx: Transaction, finding: Finding) -> Lead:
    if finding.referred_to:
        case = tx.session.get_one(Record, finding.referred_to)
        raise Refusal("leads.already_referred", case=case)
    if not finding.is_open:
        raise Refusal("leads.not_missing")
    if any(doubts_about(tx, finding).values()):
        raise Refusal("leads.finding_in_doubt", finding=finding)
    release, facility = finding.release, finding.audit.facility
    # § 290-9B puts this duty on the facility, whoever caused the release.
    keeper = Named(name=facility.name, address=facility.address) if facility else None
    return Lead(
        origin=Origin.MISSING_RECORD,
        source=finding.audit.record,
        violations=(Violation.FAILURE_TO_RETAIN,),
        particulars=CaseParticulars(
            location=(facility and facility.address) or release.location,
            description=tx.phrase("lead_descriptions", "finding", finding=finding),
            violator=keeper or _responsible(tx, release),
        ),
        first_day=finding.inspected_on,
        not_before=business_calendar(tx).local_date(release.notified_at),
        cases=cases_from(tx, [finding.audit_id, release.id]),
        informant=None if release.reporter_responsible else _reporter(release),
        finding=finding,
    )


def from_order(tx: Transaction, file: CaseFile, number: int | None) -> Lead:
    """Without a number, the case's latest order. One with no deadline can be broken on any day."""
    if file.violation.is_wetlands:
        raise Refusal("leads.wetlands_case", file=file)
    orders = [each for each in standing_of(tx, file).orders if number in (None, each.entry.number)]
    if not orders:
        raise Refusal("leads.no_such_order", file=file)
    order = orders[-1]
    lead = Lead(
        origin=Origin.OTHER,
        source=file.record,
        violations=(Violation.ORDER_VIOLATED,),
        particulars=CaseParticulars(
            location=file.location,
            description=tx.phrase("lead_descriptions", "order", order=order, case=file),
            violator=_named(file.violator),
            owner=_named(file.owner),
        ),
        not_before=order.entry.on,
        not_after=order.withdrawn_on,
        cases=list(tx.session.scalars(sa.select(CaseFile).filter_by(source_id=file.id))),
        caution="" if order.served_on else "not_served",
    )
    if not order.deadline:
        return lead
    last = min(filter(None, (order.complied_on, order.withdrawn_on, order.overtaken_on, tx.today)))
    if last > order.deadline:
        return _over(lead, order.deadline + _DAY, last)
    if order.is_open:
        raise Refusal("leads.order_not_due", order=order)
    raise Refusal("leads.order_met")


def _over(lead: Lead, first: date, last: date) -> Lead:
    return replace(lead, first_day=first, last_day=last, not_before=first, not_after=last)


def _responsible(tx: Transaction, release: Release) -> Named | None:
    if release.party_name:
        rows = (row for row in release.correspondents if row.of_party and not row.muted)
        theirs = {str(row.channel): row.address for row in rows}
        phone, email = theirs.get("sms", ""), theirs.get("email", "")
        return Named(
            name=release.party_name,
            address=release.party_address,
            phone=phone,
            email=email,
            call_only=phone == release.call_only,
        )
    if release.facility_id:
        facility = tx.session.get_one(Facility, release.facility_id)
        return Named(name=facility.name, address=facility.address)
    if release.facility_name:
        return Named(name=release.facility_name)
    return _reporter(release) if release.reporter_responsible and release.reporter_name else None


def _reporter(release: Release) -> Named:
    return Named(
        name=release.reporter_name,
        phone=release.reporter_phone,
        email=release.reporter_email,
        call_only=bool(release.call_only),
        is_from_public=True,
    )


def _named(party: Party | None) -> Named | None:
    return Named(id=party.id, name=party.name, address=party.address) if party else None


def _same_spill(tx: Transaction, release: Release) -> set[int]:
    return {release.id, *(each.id for each in group_of(tx, release))}


def _is_sewage(tx: Transaction, release: Release) -> bool:
    rules = tx.town.enforcement
    materials = materials_named(tx, release.materials)
    return bool(rules and rules.stormwater_permit) and any(each.is_sewage for each in materials)
