"""Suggesting the facility that a report is about, and the reports that have none yet."""

from dataclasses import dataclass, replace

import sqlalchemy as sa

from service.core.installation import Installation, Transaction
from service.core.journal.entries import JournalLine
from service.core.turns import paced
from service.releases.deadlines import sync_deadlines
from service.releases.facility_matching import clues_of, last_match, match_again
from service.releases.models import Release
from service.town.facilities.models import Facility, FacilityPerson, NoFacility
from workflows.releases import facility_matching as rules
from workflows.releases.facility_matching import Candidate, Clues, FacilityMatch, MatchReason

_MOST_OFFERS = 5


@dataclass(frozen=True)
class FacilitySuggestion:
    facility: Facility
    grounds: tuple[MatchReason, ...]


@dataclass(frozen=True)
class MatchStatus:
    facility: Facility | None
    how: JournalLine | None = None
    is_ruled_out: bool = False
    offers: tuple[FacilitySuggestion, ...] = ()


class FacilityIndex:
    """Every facility in use, read once, to hold against many reports."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        rows = tx.session.execute(sa.select(Facility.__table__)).all()
        in_use = {row.id: row for row in rows if not row.retired_at}
        self._candidates = [
            Candidate(
                facility_id=kept.id,
                name_key=row.name_key or rules.name_key(row.name),
                address_key=row.address_key or rules.address_key(row.address),
                type=kept.type,
            )
            for row in rows
            if (kept := in_use.get(row.merged_into_id or row.id))
        ]
        self._theirs: dict[str, set[int]] = {}
        for person in tx.session.execute(sa.select(FacilityPerson.__table__)):
            for address in filter(None, (person.phone, person.email)):
                self._theirs.setdefault(address, set()).add(person.facility_id)
        self._by_key: dict[object, list[Candidate]] = {}
        for each in self._candidates:
            for key in filter(None, (each.facility_id, each.name_key, each.address_key)):
                self._by_key.setdefault(key, []).append(each)

    def clear_match(self, release: Release) -> FacilityMatch | None:
        clues, theirs = clues_of(release), self._facilities_of(release)
        keys = (rules.name_key(clues.name), rules.address_key(clues.location), *theirs)
        likely = [each for key in keys for each in self._by_key.get(key, ())]
        return rules.clear_match(clues, _marked(likely, theirs))

    def offers_for(self, release: Release) -> list[FacilitySuggestion]:
        candidates = _marked(self._candidates, self._facilities_of(release))
        return self._offers(clues_of(release), candidates, but=release.facility_id)

    def twins_of(self, facility: Facility) -> list[FacilitySuggestion]:
        clues = Clues(name=facility.name, location=facility.address)
        return self._offers(clues, self._candidates, but=facility.id)

    def _facilities_of(self, release: Release) -> set[int]:
        addresses = (release.reporter_phone, release.reporter_email)
        return {each for address in addresses for each in self._theirs.get(address, ())}

    def _offers(
        self, clues: Clues, candidates: list[Candidate], but: int | None
    ) -> list[FacilitySuggestion]:
        near = [each for each in rules.near_matches(clues, candidates) if each.facility_id != but]
        return [
            FacilitySuggestion(self._tx.session.get_one(Facility, each.facility_id), each.grounds)
            for each in near[:_MOST_OFFERS]
        ]


def match_status(tx: Transaction, release: Release) -> MatchStatus:
    if release.facility_id:
        return MatchStatus(tx.session.get(Facility, release.facility_id), last_match(tx, release))
    if tx.session.get(NoFacility, release.id):
        return MatchStatus(None, is_ruled_out=True)
    return MatchStatus(None, offers=tuple(FacilityIndex(tx).offers_for(release)))


def _marked(candidates: list[Candidate], theirs: set[int]) -> list[Candidate]:
    return [replace(c, by_person=True) if c.facility_id in theirs else c for c in candidates]


_READ_AT_ONCE = 1_000
#: Few enough that a new report never waits long for the writer's lock.
_MATCHED_AT_ONCE = 10


def unmatched() -> sa.Select[Release]:
    """Newest first."""
    return (
        sa.select(Release)
        .filter_by(facility_id=None, no_release_at=None, disposed_at=None)
        .where(~sa.exists().where(NoFacility.record_id == Release.id))
        .order_by(Release.received_at.desc(), Release.id.desc())
    )


def match_all_clear(installation: Installation) -> int:
    """By the same rule as at intake. Returns how many were matched."""
    with installation.reading() as tx:
        register = FacilityIndex(tx)
        waiting = tx.session.scalars(unmatched().execution_options(yield_per=_READ_AT_ONCE))
        clear = [release.id for release in waiting if register.clear_match(release)]
    matched = 0
    for start in paced(range(0, len(clear), _MATCHED_AT_ONCE)):
        with installation.writing() as tx:
            batch = unmatched().where(Release.id.in_(clear[start : start + _MATCHED_AT_ONCE]))
            for release in tx.session.scalars(batch).all():
                if match_again(tx, release):
                    sync_deadlines(tx, release)
                    matched += 1
    return matched
