"""Merging two facilities that are one, and undoing that."""

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.releases.deadlines import follow_types
from service.releases.evidence import review_later
from service.releases.facility_pages.actions import edit_facility
from service.releases.models import Release
from service.releases.retention.audits import combine_requests
from service.releases.retention.holds import holds_over, place_hold
from service.releases.retention.leave_to_discard import take_back
from service.releases.retention.models import Hold
from service.toolkit import merging
from service.town.facilities import changes
from service.town.facilities.lookup import facility_record
from service.town.facilities.models import Facility, FacilityPerson

_MERGED = "facility_merged"
_PERSON = ("name", "phone", "email")


def merge(tx: Transaction, gone: Facility, kept: Facility, actor: str) -> None:
    """`gone` stays as a pointer, so its name, address and posters lead to `kept`."""
    if gone.merged_into_id == kept.id:
        return
    if gone is kept or gone.merged_into_id or kept.merged_into_id:
        raise Refusal("facility_pages.cannot_merge")
    if kept.retired_at and not gone.retired_at:
        raise Refusal("facility_pages.kept_is_retired", name=kept.name)
    twins = [each for each in gone.people if any(_covers(one, each) for one in kept.people)]
    for person in gone.people:
        changes.end_link(tx, gone, person.email)
    for person in twins:
        tx.session.delete(person)
    undo = {
        "into": kept.id,
        "rows": (rows := merging.pointers_to(tx, _following(), gone.id)),
        "twins": [{name: getattr(each, name) for name in _PERSON} for each in twins],
        "lent": [name for name in ("address", "type") if not getattr(kept, name)],
    }
    for facility, kind, other in ((gone, _MERGED, kept), (kept, "facility_took", gone)):
        reference = facility_record(tx, other).reference
        more = {"undo": undo} if facility is gone else {}
        changes.note(tx, facility, kind, actor, other=other.name, reference=reference, **more)
    names = {"was": gone.name, "to": kept.name}
    moved = _releases_of(tx, gone)
    entries.append_all(tx, [entries.NewEntry(r.id, "facility_moved", actor, names) for r in moved])
    merging.point(tx, _following(), rows, gone.id, kept.id)
    gone.merged_into_id = kept.id
    kept.address = kept.address or gone.address
    if gone.type and not kept.type:
        edit_facility(tx, kept, actor, name=kept.name, type=gone.type, address=kept.address)
    if kept.type:
        follow_types(tx, [kept.id], actor)
    combine_requests(tx, kept, actor)
    for release in _releases_of(tx, kept):
        review_later(tx, release.id)
    take_back(tx)


def merge_of(tx: Transaction, gone: Facility) -> entries.JournalLine | None:
    """If it can be undone. A later merge of the one that took it must be undone first."""
    lines = entries.read(tx, gone.record_id, _MERGED)[-1:] if gone.record_id else []
    into = gone.merged_into_id
    return next((e for e in lines if into and e.details.get("undo", {}).get("into") == into), None)


def unmerge(tx: Transaction, gone: Facility, reason: str, actor: str) -> None:
    """What was entered since the merge stays where it was entered."""
    if not (line := merge_of(tx, gone)):
        raise Refusal("facility_list.merge_stands")
    undo, kept = line.details["undo"], tx.session.get_one(Facility, gone.merged_into_id)
    held = {release: holds_over(tx, release.id) for release in _releases_of(tx, kept)}
    emails, shared_type = {each.email for each in kept.people}, kept.type
    gone.merged_into_id = None
    merging.point(tx, _following(), undo["rows"], kept.id, gone.id)
    gone.people += [FacilityPerson(**each) for each in undo["twins"]]
    for email in emails - {each.email for each in kept.people}:
        changes.end_link(tx, kept, email)
    lent = {name for name in undo["lent"] if getattr(kept, name) == getattr(gone, name)}
    type, address = None if "type" in lent else kept.type, "" if "address" in lent else kept.address
    edit_facility(tx, kept, actor, name=kept.name, type=type, address=address)
    follow_types(tx, [gone.id], actor, was=shared_type)
    said = {"gone": gone.name, "kept": kept.name, "reason": reason}
    for facility in (gone, kept):
        changes.note(tx, facility, "facility_unmerged", actor, **said)
    for release, holds in held.items():
        if release.facility_id == gone.id:
            entries.append(tx, release.id, "facility_unmerged", actor, **said)
        # Only lifting a hold ever ends one.
        for hold in set(holds) - set(holds_over(tx, release.id)):
            place_hold(tx, release.record, hold.reason, actor)
        review_later(tx, release.id)


def _following() -> list[sa.Column[int]]:
    """A hold can never be changed. It reaches the kept facility through the pointer."""
    columns = merging.columns_pointing_at(Facility)
    return [each for each in columns if each.table is not Hold.__table__]


def _covers(one: FacilityPerson, other: FacilityPerson) -> bool:
    return all(
        getattr(other, field).casefold() in ("", getattr(one, field).casefold())
        for field in _PERSON
    )


def _releases_of(tx: Transaction, facility: Facility) -> list[Release]:
    query = sa.select(Release).filter_by(facility_id=facility.id, disposed_at=None)
    return list(tx.session.scalars(query))
