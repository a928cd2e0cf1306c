"""The state and federal calls that may also be required, and the record that they were made."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

import msgspec

from service.core.installation import Transaction
from service.core.obligations.ledger import calendar_of
from service.materials.reading import materials_named
from service.releases.models import AgencyCall, Release
from workflows.releases.agency_calls import Advice, advise, with_earlier
from workflows.town.profile import Agency


@dataclass(frozen=True)
class Call:
    key: str
    agency: Agency
    advice: Advice
    due_at: datetime
    answered: AgencyCall | None
    written_by: date | None


def agencies_of(tx: Transaction, release: Release) -> dict[str, Agency]:
    """With the limits that held when it was reported, and the number that answers today."""
    kept, present = release.terms.agencies or {}, tx.town.agencies
    return {
        key: msgspec.structs.replace(agency, phone=present.get(key, agency).phone)
        for key, agency in kept.items()
    }


def calls_for(tx: Transaction, release: Release) -> list[Call]:
    if release.no_release_at or not release.urgent_since:
        return []
    agencies = agencies_of(tx, release)
    advised = advise(
        materials_named(tx, release.materials),
        is_urgent=bool(release.urgent_since),
        gallons=release.gallons,
        pounds=release.pounds,
        reached_water=release.reached_water,
        agencies=agencies,
    )
    answered = {row.agency: row for row in release.agency_calls}
    calls = []
    for advice in with_earlier(advised, release.earlier_advice or {}):
        if advice.agency not in agencies:
            continue
        agency, row = agencies[advice.agency], answered.get(advice.agency)
        written_by = None
        if row and row.was_made and agency.written_within_days:
            called_on = calendar_of(tx, release.record).local_date(row.at)
            written_by = called_on + timedelta(days=agency.written_within_days)
        due_at = release.notified_at + timedelta(hours=agency.within_hours)
        calls.append(Call(advice.agency, agency, advice, due_at, row, written_by))
    return calls


def guide_for(tx: Transaction, release: Release) -> str:
    """The Emergency Response Guidebook's guide for the first material that has one."""
    guides = (each.guide for each in materials_named(tx, release.materials) if each.guide)
    return str(next(guides, ""))
