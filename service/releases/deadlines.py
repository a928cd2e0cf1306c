"""Brings a release's obligations and timers into line with its facts."""

from datetime import date

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.models import Record
from service.core.journal.records import town_record
from service.core.obligations import ledger
from service.core.obligations.ledger import UNSETTLED, business_calendar
from service.core.obligations.models import Closure, Obligation
from service.core.obligations.timers import Handler, set_timer
from service.releases import confirmation_reminders, notices
from service.releases.agency_calls import calls_for
from service.releases.lookup import live_obligation
from service.releases.models import Release
from workflows.common.obligations import Duty
from workflows.releases.duties import AGENCY_CALL, CONFIRMATION, Facts, agency_call, duties


def sync_deadlines(
    tx: Transaction, release: Release, *, tell_if_moved: bool = False
) -> list[Obligation]:
    """Call this after any change to a release. It is safe to repeat."""
    owed = duties(facts_of(tx, release), release.terms, ledger.calendar_of(tx, release.record))
    owed += _agency_calls(tx, release)
    given = live_obligation(tx, release, CONFIRMATION) if tell_if_moved else None
    was_due_on = given and given.due_on
    obligations = ledger.reconcile(tx, release.id, [] if release.no_release_at else owed)
    confirmation_reminders.arrange(tx, release)
    if given and given.is_unsettled and given.due_on != was_due_on:
        confirmation_reminders.tell_of_new_date(tx, release)
    return obligations


def _agency_calls(tx: Transaction, release: Release) -> list[Duty]:
    """Only a call that is likely to be required, and has a stated time, is put on the board."""
    return [
        agency_call(
            call.key,
            call.agency,
            call.due_at,
            ledger.calendar_of(tx, release.record),
            made_at=call.answered.at if call.answered and call.answered.was_made else None,
            excused_at=call.answered.at if call.answered and not call.answered.was_made else None,
        )
        for call in calls_for(tx, release)
        if call.advice.certainty == "likely" and call.agency.within_hours
    ]


def facts_of(tx: Transaction, release: Release) -> Facts:
    return Facts(
        via=release.via,
        notified_at=release.notified_at,
        released_on=release.released_on,
        last_written_at=release.last_written_at,
        urgent_since=release.urgent_since,
        reached_water=release.reached_water,
        facility_type=release.facility_type,
        someone_responsible=release.someone_responsible,
        confirmed_at=min((each.received_at for each in release.confirmations), default=None),
        waived_at=release.waived_at,
        told_at=notices.told_at(tx, release),
    )


def recount_timer(record_kind: str) -> str:
    """Fires on each record of this kind that has an open deadline, when the calendar changes.

    A release is recounted on the spot, since its notice may be about to go. Any other feature
    gives `wiring` a handler for this timer.
    """
    return f"recount_{record_kind}"


def add_closure(tx: Transaction, day: date, reason: str, actor: str) -> None:
    if not business_calendar(tx).is_business_day(day):
        raise Refusal("release_refusals.offices_closed", field="day")
    tx.session.add(Closure(day=day, reason=reason))
    entries.append(tx, town_record(tx).id, "closure_added", actor, day=day, reason=reason)
    _recount(tx)


def remove_closure(tx: Transaction, day: date, actor: str) -> None:
    """A deadline that it lengthened stays as it was given."""
    if closure := tx.session.get(Closure, day):
        tx.session.delete(closure)
        entries.append(tx, town_record(tx).id, "closure_removed", actor, day=day)
        _recount(tx)


def _recount(tx: Transaction) -> None:
    tx.forget()
    # A call to an agency is timed in hours, and those that nobody records pile up over the years.
    movable = sa.select(Obligation.record_id).where(UNSETTLED, Obligation.kind != AGENCY_CALL)
    for release in tx.session.scalars(sa.select(Release).where(Release.id.in_(movable))).all():
        if not release.urgent_since:
            notices.notify(tx, release)
        sync_deadlines(tx, release)
    others = sa.select(Record.id, Record.kind).where(
        Record.id.in_(sa.select(Obligation.record_id).where(UNSETTLED)),
        ~sa.exists().where(Release.id == Record.id),
    )
    for record_id, kind in tx.session.execute(others).all():
        set_timer(tx, record_id, recount_timer(kind), tx.now)


HANDLERS: dict[str, Handler] = {}
