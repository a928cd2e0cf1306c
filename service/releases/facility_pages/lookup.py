"""Finding facilities, and how each has done."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa
from flask import abort

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.obligations.models import Obligation
from service.releases.duplicate_reports.models import GroupMember
from service.releases.models import Release
from service.releases.retention.record_keepers import ITS_PERIOD
from service.town.facilities.lookup import live_facilities, surviving
from service.town.facilities.models import Facility, FacilityPerson
from workflows.common.obligations import State, state_of
from workflows.releases import facility_matching as rules
from workflows.releases.duties import CONFIRMATION
from workflows.releases.facility_matching import standing_of_spill

_MOST_WORDS = 8


def search(words: str) -> sa.Select[Facility]:
    """Each word must be in a name or address that it has or had, or in one of its people's."""
    query = live_facilities()
    for word in words.split()[:_MOST_WORDS]:
        named = Facility.__table__.alias()
        in_facility = [named.c[c].icontains(word, autoescape=True) for c in ("name", "address")]
        if key := rules.name_key(word):
            in_facility += [named.c[c].contains(key) for c in ("name_key", "address_key")]
        in_person = [
            column.icontains(word, autoescape=True)
            for column in (FacilityPerson.name, FacilityPerson.email)
        ]
        if re.fullmatch(r"[\d()+.-]{3,}", word) and (digits := re.sub(r"\D", "", word)):
            in_person.append(FacilityPerson.phone.contains(digits))
        kept = sa.func.coalesce(named.c.merged_into_id, named.c.id)
        query = query.where(
            Facility.id.in_(sa.select(kept).where(sa.or_(*in_facility)))
            | Facility.id.in_(sa.select(FacilityPerson.facility_id).where(sa.or_(*in_person)))
        )
    return query


def stored_or_404(tx: Transaction, facility_id: int | None) -> Facility:
    return tx.find(Facility, facility_id) or abort(404, say("facility_pages.not_found"))


def facility_or_404(tx: Transaction, facility_id: int | None) -> Facility:
    return surviving(tx, stored_or_404(tx, facility_id))


@dataclass
class Tally:
    """Linked reports count once, and "no release" not at all."""

    releases: int = 0
    required: Counter[State] = field(default_factory=Counter)
    requested: Counter[State] = field(default_factory=Counter)


def tallies(tx: Transaction, facility_ids: Iterable[int]) -> dict[int, Tally]:
    found = {facility_id: Tally() for facility_id in facility_ids}
    owed = Obligation.__table__.c["required", "due_at", "met_at", "waived_at", "cancelled_at"]
    spill = sa.func.coalesce(GroupMember.earliest_id, Release.id).label("spill")
    query = (
        sa.select(Release.facility_id, spill, *owed)
        .select_from(Release)
        .outerjoin(GroupMember, GroupMember.release_id == Release.id)
        .outerjoin(Obligation, _live(CONFIRMATION) & (Obligation.record_id == Release.id))
        .where(Release.facility_id.in_(found), Release.no_release_at.is_(None))
    )
    spills: dict[tuple[int, int], list[Any]] = defaultdict(list)
    for row in tx.session.execute(query):
        spills[row.facility_id, row.spill].append(row)
    for (facility_id, _), reports in spills.items():
        tally = found[facility_id]
        tally.releases += 1
        if duties := [each for each in reports if each.due_at]:
            counts = tally.required if any(each.required for each in duties) else tally.requested
            counts[standing_of_spill(state_of(each, tx.now) for each in duties)] += 1
    return found


def reports_of(facility_id: int) -> sa.Select[Release]:
    query = sa.select(Release).filter_by(facility_id=facility_id)
    return query.order_by(Release.notified_at.desc(), Release.id.desc())


def obligations_by_release(
    tx: Transaction, kind: str, releases: Iterable[Release]
) -> dict[int, Obligation]:
    ids = [release.id for release in releases]
    query = sa.select(Obligation).where(_live(kind), Obligation.record_id.in_(ids))
    return {row.record_id: row for row in tx.session.scalars(query)}


def still_kept(tx: Transaction, facility: Facility) -> list[Release]:
    query = reports_of(facility.id).join(Obligation, ITS_PERIOD)
    is_running = Obligation.due_at >= tx.now.replace(microsecond=0)
    return list(tx.session.scalars(query.where(is_running, Release.disposed_at.is_(None))))


def linked_among(tx: Transaction, releases: Iterable[Release]) -> set[int]:
    is_asked = GroupMember.release_id.in_([release.id for release in releases])
    return set(tx.session.scalars(sa.select(GroupMember.release_id).where(is_asked)))


def _live(kind: str) -> sa.ColumnElement[bool]:
    return (Obligation.kind == kind) & Obligation.cancelled_at.is_(None)
