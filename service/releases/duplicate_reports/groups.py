"""Reports of one spill: linking them, and suggesting those that look alike."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.places.addresses.spelling import street_key
from service.places.models import NEAR_METERS, Place
from service.releases.duplicate_reports.models import Dismissal, GroupMember
from service.releases.lookup import notified_within
from service.releases.models import Release
from workflows.releases.duplicate_reports import WINDOW, Likeness, Sighting, likeness
from workflows.releases.old_logs.dates import NO_DAY, as_given


def group_of(tx: Transaction, release: Release) -> list[Release]:
    """The release and all that are linked to it, earliest first."""
    its = sa.select(GroupMember.earliest_id).where(GroupMember.release_id == release.id)
    members = sa.select(GroupMember.release_id).where(GroupMember.earliest_id.in_(its))
    query = sa.select(Release).where(Release.id.in_(members))
    return list(tx.session.scalars(query.order_by(Release.notified_at, Release.id))) or [release]


def link(tx: Transaction, release: Release, other: Release, actor: str) -> bool:
    """Each brings its whole group. False if they were linked already."""
    if other in (group := group_of(tx, release)):
        return False
    _regroup(tx, group + group_of(tx, other))
    _journal(tx, "linked", release, [other], actor)
    return True


def unlink(tx: Transaction, release: Release, reason: str, actor: str) -> list[Release]:
    """Returns the rest of its group. They stay linked, and it is not offered to them again."""
    rest = leave(tx, release)
    _keep_apart(tx, rest, [release])
    _journal(tx, "unlinked", release, rest, actor, reason=reason)
    return rest


def leave(tx: Transaction, release: Release) -> list[Release]:
    """Returns the rest of its group, which stay linked under the earliest that is left."""
    rest = [each for each in group_of(tx, release) if each is not release]
    _regroup(tx, rest)
    _regroup(tx, [release])
    return rest


def dismiss(tx: Transaction, release: Release, other: Release, actor: str) -> None:
    group = group_of(tx, release)
    if other in group:
        raise Refusal("duplicate_reports.already_linked", reference=other.reference)
    if not tx.session.get(Dismissal, (release.id, other.id)):
        _journal(tx, "link_dismissed", release, [other], actor)
    _keep_apart(tx, group, group_of(tx, other))


def redate(tx: Transaction, release: Release) -> None:
    """After a corrected time of notice, another report may be the group's earliest."""
    _regroup(tx, group_of(tx, release))


def _regroup(tx: Transaction, group: Sequence[Release]) -> None:
    connection = tx.session.connection()
    ids = [each.id for each in sorted(group, key=lambda each: (each.notified_at, each.id))]
    connection.execute(sa.delete(GroupMember).where(GroupMember.release_id.in_(ids)))
    if len(ids) > 1:
        # The group is counted in the year of its earliest.
        for each in group:
            if not as_given(each.notified_at, tx.town.zone):
                raise Refusal("history.undated_link", reference=each.reference)
        rows = [{"release_id": each, "earliest_id": ids[0]} for each in ids]
        connection.execute(sa.insert(GroupMember), rows)


def _keep_apart(tx: Transaction, ones: Sequence[Release], others: Sequence[Release]) -> None:
    rows = [
        {"release_id": a.id, "other_id": b.id}
        for one in ones
        for other in others
        for a, b in ((one, other), (other, one))
    ]
    tx.session.connection().execute(tx.installation.database.insert_new(Dismissal), rows)


def _journal(
    tx: Transaction, kind: str, release: Release, others: Sequence[Release], actor: str, **said: str
) -> None:
    for other in others:
        entries.append(tx, release.id, kind, actor, other=other.reference, **said)
        entries.append(tx, other.id, kind, actor, other=release.reference, **said)


MOST_OFFERS = 10
#: In a flood, a report is compared with only this many on either side of it in time.
_NEIGHBORS = 100
#: SQLite limits how many terms a UNION may have.
_MOST_SPANS = 200
_FIRST_DATED = datetime(NO_DAY.year + 1, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class _Candidate:
    id: int
    group_id: int
    sighting: Sighting


def offers_for(tx: Transaction, release: Release) -> list[tuple[Release, Likeness]]:
    alike = [each for _, found in _look_alikes(tx, [release.id]) for each in found]
    best = sorted(alike, key=lambda each: -each[1].score)[:MOST_OFFERS]
    return [(tx.session.get_one(Release, other_id), why) for other_id, why in best]


def with_offers(tx: Transaction, release_ids: Collection[int]) -> set[int]:
    return {release_id for release_id, found in _look_alikes(tx, release_ids) if any(found)}


def _look_alikes(
    tx: Transaction, release_ids: Collection[int]
) -> Iterator[tuple[int, Iterator[tuple[int, Likeness]]]]:
    """Two queries, however many releases are asked about."""
    asked = (
        sa.select(Release.id, Release.notified_at, Dismissal.other_id)
        .outerjoin(Dismissal, Dismissal.release_id == Release.id)
        .where(Release.id.in_(release_ids))
    )
    dismissed, instants = defaultdict(set), set()
    for release_id, at, other_id in tx.session.connection().execute(asked):
        dismissed[release_id].add(other_id)
        instants.add(at)
    candidates = _candidates(tx, instants) if instants else []
    times = [each.sighting.at for each in candidates]
    for position, one in enumerate(candidates):
        if one.id in dismissed:
            first = max(bisect_left(times, one.sighting.at - WINDOW), position - _NEIGHBORS)
            last = min(bisect_right(times, one.sighting.at + WINDOW), position + _NEIGHBORS + 1)
            yield one.id, _alike(one, candidates[first:last], dismissed[one.id])


def _alike(
    one: _Candidate, others: list[_Candidate], dismissed: Collection[int]
) -> Iterator[tuple[int, Likeness]]:
    for other in others:
        undecided = other.group_id != one.group_id and other.id not in dismissed
        if undecided and (why := likeness(one.sighting, other.sighting)):
            yield other.id, why


def _candidates(tx: Transaction, instants: Iterable[datetime]) -> list[_Candidate]:
    # A pin that is good only to the nearest mile would put strangers side by side.
    is_vague = sa.and_(
        Place.pin_accuracy_meters > NEAR_METERS, Place.latitude == Place.pin_latitude
    )
    query = (
        sa.select(
            *(Release.id, Release.notified_at, Release.materials, Release.location),
            *(Place.street, Place.latitude, Place.longitude, is_vague.label("is_vague")),
            GroupMember.earliest_id,
        )
        .outerjoin(Place, Place.record_id == Release.id)
        .outerjoin(GroupMember, GroupMember.release_id == Release.id)
        .where(Release.no_release_at.is_(None), Release.notified_at > _FIRST_DATED)
        .where(notified_within(_spans(instants)))
        .order_by(Release.notified_at, Release.id)
    )
    return [
        _Candidate(
            row.id,
            row.earliest_id or row.id,
            Sighting(
                row.notified_at,
                frozenset(row.materials),
                street_key(row.location),
                row.street or "",
                None if row.latitude is None or row.is_vague else (row.latitude, row.longitude),
            ),
        )
        for row in tx.session.connection().execute(query)
    ]


def _spans(instants: Iterable[datetime]) -> list[tuple[datetime, datetime]]:
    spans: list[tuple[datetime, datetime]] = []
    for at in sorted(instants):
        joins_last = spans and (at - WINDOW <= spans[-1][1] or len(spans) == _MOST_SPANS)
        spans.append((spans.pop()[0] if joins_last else at - WINDOW, at + WINDOW))
    return spans
