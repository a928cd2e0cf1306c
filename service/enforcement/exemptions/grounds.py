"""Whether the filings that a finding cites support it: for its letter, its place and its days."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.issued.comparing import Issued
from service.core.journal.models import Entry, Record
from service.core.journal.records import find_by_reference
from service.core.obligations.timers import set_recounts
from service.enforcement.event_log.models import StoredEvent
from service.enforcement.exemptions.lookup import PREFIX
from service.enforcement.exemptions.models import Exemption
from service.enforcement.exemptions.spots import spot_of
from service.releases.evidence import EVIDENCE
from service.releases.models import Release
from workflows.common.changed_facts import Facts
from workflows.enforcement import exemptions
from workflows.enforcement.events import ApprovalFound, ExemptionFound
from workflows.enforcement.exemptions import ExemptionKind

FOUND = "release_exemption_found"
#: As it is typed: "N-2027-0001", "n 2027 1", "N20270001". One that is missed goes unchecked.
_REFERENCE = re.compile(
    rf"\b{PREFIX}[\W_]{{0,3}}(2\d{{3}})(?:[\W_]{{1,3}}|(?=\d{{4}}\b))(\d+)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Incident:
    """What a finding is about."""

    record_id: int
    location: str
    #: Empty for a case in which nothing has been observed yet.
    days: Sequence[date]
    #: A complaint says only roughly where, and comes in afterwards.
    is_hearsay: bool = False

    @classmethod
    def of(cls, tx: Transaction, release: Release) -> "Incident":
        day = release.released_on or release.notified_at.astimezone(tx.town.zone).date()
        return cls(release.id, release.location, [day])


@dataclass
class Gaps:
    """Where the filings fall short."""

    #: The first of them, as a sentence.
    objection: str = ""
    unsound: list[str] = field(default_factory=list)
    place: str = ""
    days: list[date] = field(default_factory=list)


def check(
    tx: Transaction, incident: Incident, letter: str | None, words: str, field: str = "rests_on"
) -> None:
    """`letter` is empty for an approval to obstruct, and None where any will do."""
    if objection := gaps_in(tx, incident, letter, words).objection:
        raise Refusal.worded(objection, field=field)


def gaps_in(tx: Transaction, incident: Incident, letter: str | None, words: str) -> Gaps:
    """Words that name no record of ours stand as they are: not every paper is in Spillwire."""
    gaps, filings = Gaps(), []

    def object_to(fault: str, **context: object) -> None:
        context |= {"incident": incident, "letter": letter, "gaps": gaps}
        gaps.objection = gaps.objection or tx.phrase("cannot_rest_on", fault, **context)

    for year, number in _REFERENCE.findall(words):
        reference = f"{PREFIX}-{year}-{number.zfill(4)}"
        exemption = find_by_reference(tx, Exemption, reference)
        if fault := _fault(exemption, letter):
            gaps.unsound.append(reference)
            object_to(fault, reference=reference, exemption=exemption)
        elif exemption:
            filings.append(exemption)
    for exemption in filings:
        if not _is_there(tx, exemption, incident):
            gaps.place = incident.location or tx.phrase("cannot_rest_on", "no_place")
            object_to("other_place", exemption=exemption)
    if filings and not gaps.unsound:
        gaps.days = [
            day for day in incident.days if not any(_is_then(e, incident, day) for e in filings)
        ]
    if gaps.days:
        object_to("other_days", filings=filings)
    return gaps


def as_issued(tx: Transaction, key: str, title: str, gaps: Gaps, remedy: str) -> Issued:
    """A finding rests on there being no gap."""
    facts: Facts = {
        "unsound": ", ".join(gaps.unsound),
        "place": gaps.place,
        "days": tuple(gaps.days),
    }
    return Issued(
        key=key,
        title=title,
        facts=facts,
        facts_then=lambda: dict.fromkeys(facts),
        labels="finding_facts",
        remedy=tx.phrase("finding_remedies", remedy, objection=gaps.objection),
    )


def review_findings(tx: Transaction) -> None:
    """After a change to a filing. A finding cites it in free words, so each is read again."""
    of_cases = StoredEvent.type.in_((ExemptionFound.name(), ApprovalFound.name()))
    set_recounts(tx, Record.__table__.c.kind, sa.select(StoredEvent.record_id).where(of_cases))
    others = Entry.kind.in_((FOUND, "complaint_dismissed"))
    set_recounts(tx, EVIDENCE, sa.select(Entry.record_id).where(others))


def _fault(exemption: Exemption | None, letter: str | None) -> str | None:
    if not exemption:
        return "unknown"
    if letter not in (None, exemption.letter):
        return "other_letter"
    return None if exemption.can_support else exemption.state


def _is_there(tx: Transaction, exemption: Exemption, incident: Incident) -> bool:
    if exemption.kind is ExemptionKind.EMERGENCY:
        return True
    here = spot_of(tx, incident.record_id, incident.location)
    there = spot_of(tx, exemption.id, exemption.location)
    if incident.is_hearsay:
        return bool(exemptions.nearness(here, there))
    return exemptions.is_same_place(here, there)


def _is_then(exemption: Exemption, incident: Incident, day: date) -> bool:
    within = exemptions.is_about_then if incident.is_hearsay else exemptions.days_covered
    return bool(within(exemption.first_on, exemption.last_on, [day]))
