"""What a release's materials call for: state and federal calls, and the guides for Fire."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

import msgspec

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.obligations.ledger import calendar_of
from service.materials.reading import materials_named
from service.releases.models import AgencyCall, Release
from service.releases.stay_back import placarded
from workflows.common.text import shorten
from workflows.releases.agency_calls import Advice, Certainty, advise, with_earlier
from workflows.town.profile import Agency
from workflows.triage.catalogue import Material
from workflows.triage.reading import HazardClass

#: Guides of the Emergency Response Guidebook. Gases reach people before a liquid does.
_GASES = frozenset((*range(115, 127), 173, 174))
_TOXIC_GASES = frozenset((117, 119, 123, 124, 125, 173))
_EXPLOSIVES = frozenset(range(112, 115))
#: Toxic, corrosive, water-reactive or radioactive.
_POISONS = frozenset((131, *range(135, 140), *range(151, 158), *range(161, 167)))
_GRAVEST_FIRST = (_TOXIC_GASES | _EXPLOSIVES, _GASES, _POISONS)
_LONGEST_NAME = 30


#: The journal's entry on a written form. The latest for an agency stands.
FORM_ANSWERED = "agency_form"


@dataclass(frozen=True)
class FormAnswer:
    """Someone's word that the written form was filed, or is not needed."""

    #: None if it is not needed.
    filed_on: date | None
    recorded_by: str
    at: datetime
    note: str


@dataclass(frozen=True)
class Call:
    key: str
    agency: Agency
    advice: Advice
    due_at: datetime
    answered: AgencyCall | None
    written_by: date | None
    form: FormAnswer | None = None

    @property
    def has_form(self) -> bool:
        """The Town's own written report of a sewer overflow is followed in its case."""
        return bool(self.written_by) and self.agency.owed_by != "town"


def agencies_of(tx: Transaction, release: Release) -> dict[str, Agency]:
    """With the limits that held when it was reported.

    What moves no deadline is today's: the number, whose list it goes by, and a public advisory.
    """
    present, found = tx.town.agencies, {}
    for key, agency in (release.terms.agencies or {}).items():
        today = present.get(key, agency)
        found[key] = msgspec.structs.replace(agency, phone=today.phone, federal=today.federal)
    return found | {key: each for key, each in present.items() if each.public_advisory}


def calls_for(tx: Transaction, release: Release) -> list[Call]:
    if release.no_release_at or not release.urgent_since:
        return []
    agencies = agencies_of(tx, release)
    advised = advise(
        [_material(tx, name) for name in release.materials],
        is_urgent=bool(release.urgent_since),
        gallons=release.gallons,
        pounds=release.pounds,
        reached_water=release.reached_water,
        agencies=agencies,
    )
    answered = {row.agency: row for row in release.agency_calls}
    calls = []
    advised = with_earlier(advised, release.earlier_advice or {})
    unadvised = sorted(answered.keys() - {advice.agency for advice in advised})
    for advice in (*advised, *(Advice(key, "to_be_safe", "unadvised") for key in unadvised)):
        if advice.agency not in agencies:
            continue
        agency, row = agencies[advice.agency], answered.get(advice.agency)
        written_by = None
        if row and row.was_made and agency.written_within_days:
            called_on = calendar_of(tx, release.record).local_date(row.at)
            written_by = called_on + timedelta(days=agency.written_within_days)
        due_at = release.notified_at + timedelta(hours=agency.within_hours)
        form = form_answer(tx, release, advice.agency) if written_by else None
        calls.append(Call(advice.agency, agency, advice, due_at, row, written_by, form))
    return calls


def form_answer(tx: Transaction, release: Release, agency: str) -> FormAnswer | None:
    lines = [
        x for x in entries.read(tx, release.id, FORM_ANSWERED) if x.details.get("key") == agency
    ]
    if not lines or (said := lines[-1].details)["step"] == "undo":
        return None
    filed_on = date.fromisoformat(said["filed_on"]) if said["filed_on"] else None
    return FormAnswer(filed_on, lines[-1].actor, lines[-1].at, said["note"])


def advice_given(tx: Transaction, release: Release) -> dict[str, Certainty]:
    """What to keep before the facts change, so that no call leaves the board in silence."""
    calls = [call for call in calls_for(tx, release) if call.advice.reason != "unadvised"]
    return {call.key: "likely" if call.advice.is_watched else "to_be_safe" for call in calls}


def _material(tx: Transaction, name: str) -> Material:
    """One that has left the town's list since is unknown."""
    unknown = Material(name, HazardClass.UNKNOWN, "suspect", ())
    return next(iter(materials_named(tx, [name])), unknown)


def gravest_materials_first(tx: Transaction, release: Release) -> list[str]:
    """Equals stay in the order in which they were named."""
    return sorted(release.materials, key=lambda name: _gravity(_guide(tx, name)))


def _gravity(guide: int | None) -> list[bool]:
    return [guide not in its for its in _GRAVEST_FIRST]


def has_gas(tx: Transaction, release: Release) -> bool:
    return any(_guide(tx, name) in _GASES for name in release.materials)


def guide_for(tx: Transaction, release: Release) -> str:
    """As "124 (chlorine); 128 (diesel)", or "128" where that guide is every material's."""
    names: dict[int | None, str] = {}
    guides = [(_guide(tx, name), name) for name in release.materials]
    for each in placarded(tx, release):
        guides += [(int(guide.rstrip("P")), f"UN {each.number:04d}") for guide in each.guides]
    for guide, name in sorted(guides, key=lambda each: _gravity(each[0])):
        names.setdefault(guide, name)
    return "; ".join(
        f"{guide} ({shorten(name, _LONGEST_NAME)})" if len(names) > 1 else str(guide)
        for guide, name in names.items()
        if guide
    )


def _guide(tx: Transaction, name: str) -> int | None:
    return next((each.guide for each in materials_named(tx, [name])), None)
