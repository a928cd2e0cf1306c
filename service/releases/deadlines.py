"""Brings a release's obligations and timers into line with its facts."""

from collections.abc import Collection
from datetime import date

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Installation, Transaction
from service.core.journal import entries
from service.core.journal.models import Record
from service.core.journal.records import town_record
from service.core.obligations import ledger
from service.core.obligations.ledger import UNSETTLED, business_calendar
from service.core.obligations.models import Closure, Obligation
from service.core.obligations.timers import Due, Handler, recount_now, recount_timer, set_recounts
from service.releases import (
    agency_forms,
    chase_news,
    confirmation_reminders,
    issued_papers,
    notices,
)
from service.releases.agency_calls import Call, calls_for
from service.releases.evidence import review_later
from service.releases.models import Release
from service.town.facilities.models import Facility
from workflows.common.obligations import Duty
from workflows.releases.duties import AGENCY_CALL, AGENCY_FORM, Facts, agency_call, duties
from workflows.town.profile import FacilityType

_FACILITY_TYPE = "facility_type"


def sync_deadlines(
    tx: Transaction, release: Release, *, tell_if_moved: bool = False
) -> list[Obligation]:
    """Call this after any change to a release. It is safe to repeat."""
    if release.is_imported:
        return []
    if tell_if_moved:
        with chase_news.telling(tx, release):
            return sync_deadlines(tx, release)
    if ledger.obligations_of(tx, release.id):  # Nothing rests on a new report yet.
        review_later(tx, release.id)
    owed = duties(facts_of(tx, release), release.terms, ledger.calendar_of(tx, release.record))
    calls = calls_for(tx, release)
    owed += _agency_calls(tx, release, calls) + agency_forms.duties(tx, release, calls)
    obligations = ledger.reconcile(tx, release.id, [] if release.no_release_at else owed)
    confirmation_reminders.arrange(tx, release)
    agency_forms.arrange(tx, release)
    issued_papers.review(tx, release)
    return obligations


def sync_afresh(tx: Transaction, release: Release, kind: str, occurrence: str = "") -> None:
    """After taking back what met a duty, which would otherwise stay met even if it lapsed."""
    for row in ledger.obligations_of(tx, release.id):
        if (row.kind, row.occurrence) == (kind, occurrence):
            row.met_at = None
    sync_deadlines(tx, release)


def _agency_calls(tx: Transaction, release: Release, calls: list[Call]) -> list[Duty]:
    """Only a call that the Town watches, and that has a stated time, is put on the board."""
    return [
        agency_call(
            call.key,
            call.agency,
            call.due_at,
            ledger.calendar_of(tx, release.record),
            made_at=call.answered.at if call.answered and call.answered.was_made else None,
            excused_at=call.answered.at if call.answered and not call.answered.was_made else None,
        )
        for call in calls
        if call.advice.is_watched and call.agency.within_hours
    ]


def facts_of(tx: Transaction, release: Release) -> Facts:
    confirmed = [each.received_at for each in release.confirmations]
    if release.jointly_confirmed_at and release.someone_responsible:
        confirmed.append(max(release.jointly_confirmed_at, release.notified_at))
    return Facts(
        via=release.via,
        notified_at=release.notified_at,
        released_on=release.released_on,
        last_written_at=release.last_written_at,
        urgent_since=release.urgent_since,
        reached_water=release.reached_water,
        facility_type=release.facility_type,
        someone_responsible=release.someone_responsible,
        confirmed_at=min(confirmed, default=None),
        waived_at=release.waived_at,
        told_at=notices.told_at(tx, release),
    )


def add_closure(tx: Transaction, day: date, reason: str, actor: str) -> None:
    """Each record with an open deadline is then recounted, by the timer named for its kind."""
    if not business_calendar(tx).is_business_day(day):
        raise Refusal("release_refusals.offices_closed", field="day")
    tx.session.add(Closure(day=day, reason=reason))
    entries.append(tx, town_record(tx).id, "closure_added", actor, day=day, reason=reason)
    _recount(tx)


def remove_closure(tx: Transaction, day: date, actor: str, reason: str = "") -> None:
    """A deadline that it lengthened stays as it was given."""
    if not (closure := tx.session.get(Closure, day)):
        raise Refusal("edit_forms.gone_already")
    tx.session.delete(closure)
    entries.append(tx, town_record(tx).id, "closure_removed", actor, day=day, reason=reason)
    _recount(tx)


def _recount(tx: Transaction) -> None:
    tx.forget()
    # A call to an agency is timed in hours, and those that nobody records pile up over the years.
    is_movable = Obligation.kind.not_in((AGENCY_CALL, AGENCY_FORM))
    movable = sa.select(Obligation.record_id).where(UNSETTLED, is_movable)
    set_recounts(tx, Record.__table__.c.kind, movable)


def _follow_calendar(tx: Transaction, due: Due) -> None:
    release = tx.session.get_one(Release, due.record_id)
    if not release.urgent_since:
        notices.notify(tx, release)
    sync_deadlines(tx, release, tell_if_moved=True)


def follow_types(
    tx: Transaction, facility_ids: Collection[int], actor: str, *, was: FacilityType | None = None
) -> None:
    """Their releases are to take their new types. Made unknown, it goes only where it `was` so."""
    theirs = sa.select(Release.id).join(Facility, Facility.id == Release.facility_id)
    theirs = theirs.where(
        Facility.id.in_(facility_ids),
        Release.facility_type.is_distinct_from(Facility.type),
        Facility.type.is_not(None) | (Release.facility_type == was),
    )
    set_recounts(tx, _FACILITY_TYPE, theirs, actor)


def finish_following_types(installation: Installation) -> None:
    """After that transaction. Whatever is left, the worker does."""
    recount_now(installation, {recount_timer(_FACILITY_TYPE): _follow_type})


def _follow_type(tx: Transaction, due: Due) -> None:
    release = tx.session.get_one(Release, due.record_id)
    if facility := tx.find(Facility, release.facility_id):
        set_facility_type(tx, release, facility.type, due.key)


def set_facility_type(
    tx: Transaction, release: Release, type: FacilityType | None, actor: str
) -> None:
    if (was := release.facility_type) != type and not release.disposed_at:
        release.facility_type = type
        entries.append(tx, release.id, "facility_type_followed", actor, was=was, to=type)
        sync_deadlines(tx, release)


HANDLERS: dict[str, Handler] = {
    **agency_forms.HANDLERS,
    recount_timer("release"): _follow_calendar,
    recount_timer(_FACILITY_TYPE): _follow_type,
}
