"""Changes to the register that reach its releases: a type and a match."""

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.releases import facility_matching
from service.releases.deadlines import follow_types, set_facility_type, sync_deadlines
from service.releases.models import Release
from service.releases.retention.holds import hold_apart
from service.releases.retention.leave_to_discard import take_back
from service.town.facilities import changes
from service.town.facilities.models import Facility, NoFacility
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


def _take_away(tx: Transaction, release: Release, actor: str) -> None:
    if release.facility_id:
        facility = tx.session.get_one(Facility, release.facility_id)
        hold_apart(tx, release.record, actor)
        changes.note(tx, facility, "facility_lost_release", actor, reference=release.reference)
        facility_matching.untie(tx, release, actor)


def _refuse_disposed(release: Release) -> None:
    if release.disposed_at:
        raise Refusal("facility_pages.disposed_of", reference=release.reference)
