"""Linking and unlinking, and the groups that result."""

from collections.abc import Sequence

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.releases.duplicate_reports.models import Dismissal, GroupMember
from service.releases.models import Release


def group_of(tx: Transaction, release: Release) -> list[Release]:
    """The release and all that are linked to it, earliest first."""
    its = sa.select(GroupMember.earliest_id).where(GroupMember.release_id == release.id)
    members = sa.select(GroupMember.release_id).where(GroupMember.earliest_id.in_(its))
    query = sa.select(Release).where(Release.id.in_(members))
    return list(tx.session.scalars(query.order_by(Release.notified_at, Release.id))) or [release]


def link(tx: Transaction, release: Release, other: Release, actor: str) -> None:
    """Each brings its whole group."""
    _check_differ(release, other)
    group = group_of(tx, release)
    if other not in group:
        _regroup(tx, group + group_of(tx, other))
        _journal(tx, "linked", release, [other], actor)


def unlink(tx: Transaction, release: Release, other: Release, actor: str) -> None:
    """`other` leaves the group. The rest stay linked, and it is not offered to them again."""
    _check_differ(release, other)
    if other in group_of(tx, release):
        rest = leave(tx, other)
        _keep_apart(tx, rest, [other])
        _journal(tx, "unlinked", other, rest, actor)


def leave(tx: Transaction, release: Release) -> list[Release]:
    """Returns the rest of its group, which stay linked under the earliest that is left."""
    rest = [each for each in group_of(tx, release) if each is not release]
    _regroup(tx, rest)
    _regroup(tx, [release])
    return rest


def dismiss(tx: Transaction, release: Release, other: Release, actor: str) -> None:
    _check_differ(release, other)
    group = group_of(tx, release)
    if other in group:
        raise Refusal("duplicate_reports.already_linked", reference=other.reference)
    if not tx.session.get(Dismissal, (release.id, other.id)):
        _journal(tx, "link_dismissed", release, [other], actor)
    _keep_apart(tx, group, group_of(tx, other))


def redate(tx: Transaction, release: Release) -> None:
    """After a corrected time of notice, another report may be the group's earliest."""
    _regroup(tx, group_of(tx, release))


def _check_differ(release: Release, other: Release) -> None:
    if release.id == other.id:
        raise Refusal("duplicate_reports.same_report")


def _regroup(tx: Transaction, group: Sequence[Release]) -> None:
    connection = tx.session.connection()
    ids = [each.id for each in sorted(group, key=lambda each: (each.notified_at, each.id))]
    connection.execute(sa.delete(GroupMember).where(GroupMember.release_id.in_(ids)))
    if len(ids) > 1:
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
    tx: Transaction, kind: str, release: Release, others: Sequence[Release], actor: str
) -> None:
    events = [
        entries.NewEntry(a.id, kind, actor, {"other": b.reference})
        for other in others
        for a, b in ((release, other), (other, release))
    ]
    entries.append_all(tx, events)
