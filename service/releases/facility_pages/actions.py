"""Changes to the register that reach its releases: a type, a match, a merge."""

import sqlalchemy as sa

from service.core.db import Model
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.releases import facility_matching
from service.releases.deadlines import follow_types, set_facility_type, sync_deadlines
from service.releases.models import Release
from service.releases.retention.audits import combine_requests
from service.releases.retention.holds import hold_apart
from service.releases.retention.leave_to_discard import take_back
from service.releases.retention.models import Hold
from service.town.facilities import changes
from service.town.facilities.lookup import facility_record
from service.town.facilities.models import Facility, FacilityPerson, NoFacility
from workflows.town.profile import FacilityType


def edit_facility(
    tx: Transaction,
    facility: Facility,
    actor: str,
    *,
    name: str,
    type: FacilityType | None,
    address: str,
) -> None:
    """Afterwards call `deadlines.finish_following_types`, as after a merge."""
    was = facility.type
    changes.change_facility(tx, facility, actor, name=name, type=type, address=address)
    if type != was:
        follow_types(tx, [facility.id], actor, was=was)


def match(tx: Transaction, release: Release, facility: Facility, actor: str) -> None:
    _refuse_disposed(release)
    if release.facility_id == facility.id:
        if facility.type:
            set_facility_type(tx, release, facility.type, actor)
        return
    _take_away(tx, release, actor)
    tx.session.execute(sa.delete(NoFacility).filter_by(record_id=release.id))
    facility_matching.tie(tx, release, facility, actor)
    changes.note(tx, facility, "facility_gained_release", actor, reference=release.reference)
    sync_deadlines(tx, release)
    take_back(tx)


def clear_match(tx: Transaction, release: Release, actor: str) -> None:
    """It is about no facility in the register, and will not be matched again unasked."""
    _refuse_disposed(release)
    if tx.session.get(NoFacility, release.id):
        return
    if not release.facility_id:
        entries.append(tx, release.id, "facility_ruled_out", actor)
    _take_away(tx, release, actor)
    tx.session.add(NoFacility(record_id=release.id))
    sync_deadlines(tx, release)


def merge(tx: Transaction, gone: Facility, kept: Facility, actor: str) -> None:
    """`gone` stays as a pointer, so its name, address and posters lead to `kept`."""
    if gone.merged_into_id == kept.id:
        return
    if gone is kept or gone.merged_into_id or kept.merged_into_id:
        raise Refusal("facility_pages.cannot_merge")
    if kept.retired_at and not gone.retired_at:
        raise Refusal("facility_pages.kept_is_retired", name=kept.name)
    moved = [release.record for release in _releases_of(tx, gone)]
    for facility, kind, other in ((gone, "facility_merged", kept), (kept, "facility_took", gone)):
        reference = facility_record(tx, other).reference
        changes.note(tx, facility, kind, actor, other=other.name, reference=reference)
    for person in list(gone.people):
        changes.end_link(tx, gone, person.email)
        if any(_covers(each, person) for each in kept.people):
            tx.session.delete(person)
    names = {"was": gone.name, "to": kept.name}
    entries.append_all(tx, [entries.NewEntry(r.id, "facility_moved", actor, names) for r in moved])
    _repoint(tx, gone, kept)
    gone.merged_into_id = kept.id
    kept.address = kept.address or gone.address
    if gone.type and not kept.type:
        edit_facility(tx, kept, actor, name=kept.name, type=gone.type, address=kept.address)
    if kept.type:
        follow_types(tx, [kept.id], actor)
    combine_requests(tx, kept, actor)
    take_back(tx)


def _repoint(tx: Transaction, gone: Facility, kept: Facility) -> None:
    """Every table that points to a facility follows, whichever feature it belongs to.

    A hold can never be changed. It reaches `kept` through the pointer.
    """
    tx.session.flush()
    for table in Model.metadata.tables.values():
        for key in table.foreign_keys:
            if key.column is Facility.__table__.c.id and table is not Hold.__table__:
                rows = sa.update(table).where(key.parent == gone.id)
                tx.session.execute(rows.values({key.parent: kept.id}))
    tx.session.expire_all()


def _covers(one: FacilityPerson, other: FacilityPerson) -> bool:
    return all(
        getattr(other, field).casefold() in ("", getattr(one, field).casefold())
        for field in ("name", "phone", "email")
    )


def _releases_of(tx: Transaction, facility: Facility) -> list[Release]:
    query = sa.select(Release).filter_by(facility_id=facility.id, disposed_at=None)
    return list(tx.session.scalars(query))


def _take_away(tx: Transaction, release: Release, actor: str) -> None:
    if release.facility_id:
        facility = tx.session.get_one(Facility, release.facility_id)
        hold_apart(tx, release.record, actor)
        changes.note(tx, facility, "facility_lost_release", actor, reference=release.reference)
        facility_matching.untie(tx, release, actor)


def _refuse_disposed(release: Release) -> None:
    if release.disposed_at:
        raise Refusal("facility_pages.disposed_of", reference=release.reference)
