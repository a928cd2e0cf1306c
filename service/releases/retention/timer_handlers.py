"""Retention's daily jobs: the yearly audits, and word that a record's time on site has ended.

Each release has a day on which to look at it again: the end of its period, or a year on. No period
is shorter than a year, so an amendment is always noticed before the period that it began runs out.
"""

from dataclasses import replace
from datetime import date, timedelta

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import town_record
from service.core.obligations.ledger import business_calendar
from service.core.obligations.models import Obligation
from service.core.obligations.timers import (
    BackgroundJob,
    Due,
    Handler,
    Job,
    recount_timer,
    set_recounts,
)
from service.core.outbox.queue import send_letter
from service.releases.lookup import live_obligation
from service.releases.models import Release
from service.releases.retention import audit_reminders, audits, erasure, leave_to_discard
from service.releases.retention.holds import holds_over
from service.releases.retention.leave_to_discard import PERIOD_ENDED
from service.releases.retention.models import AuditRound, SitePeriod
from service.releases.retention.record_keepers import ITS_PERIOD, Keeper, keepers_of, still_kept
from service.town.facilities.lookup import facility_record, surviving
from service.town.facilities.models import Facility
from workflows.releases.duties import RETENTION
from workflows.releases.retention import yearly_round
from workflows.town.profile import Via

_YEARLY = "yearly_audit"
#: Timers on the town's record, which a database of an earlier version may hold.
FACILITY_DUE, RELEASE_DUE = "yearly_facility_audit", "yearly_release_audit"


def start_round(tx: Transaction) -> None:
    """A timer for each, so that no report waits behind the whole round."""
    year = yearly_round(tx.today, tx.town.audits, business_calendar(tx))
    if year is None or tx.session.get(AuditRound, year) is not None:
        return
    tx.session.add(AuditRound(year=year))
    firsts = still_kept(tx).with_only_columns(sa.func.min(Release.id)).order_by(None)
    set_recounts(tx, _YEARLY, firsts.group_by(sa.func.coalesce(Release.facility_id, -Release.id)))
    entries.append(tx, town_record(tx).id, "audit_round_started", entries.SYSTEM, year=year)


def ask_yearly(tx: Transaction, due: Due) -> None:
    facility_id = tx.session.get_one(Release, due.record_id).facility_id
    ask = ask_facility if facility_id else ask_about_release
    ask(tx, replace(due, key=str(facility_id or due.record_id)))


def ask_facility(tx: Transaction, due: Due) -> None:
    facility = surviving(tx, tx.session.get_one(Facility, int(due.key)))
    if audits.kept_by(tx, facility):
        audits.request_attestation(tx, facility, entries.SYSTEM)


def ask_about_release(tx: Transaction, due: Due) -> None:
    """A spill with no facility and nobody to ask, such as a bystander's, is passed over."""
    subject = audits.subject_of(tx, tx.session.get_one(Release, int(due.key)))
    if keepers_of(tx, audits.kept_by(tx, subject)):
        audits.request_attestation(tx, subject, entries.SYSTEM)


#: Bounds the time under the writer's lock. The rest wait for the next morning.
_MOST_IN_A_MORNING = 100
_A_YEAR = timedelta(days=364)


def tell_operators(tx: Transaction) -> None:
    _watch_new_releases(tx)
    # A hold also comes to cover a release by an audit, or by a match that nobody chose.
    leave_to_discard.take_back(tx)
    due = sa.select(SitePeriod).where(SitePeriod.look_after < tx.today)
    first_due = due.order_by(SitePeriod.look_after).limit(_MOST_IN_A_MORNING)
    ended: dict[Release, date] = {}
    for period in tx.session.scalars(first_due).all():
        release = tx.session.get_one(Release, period.release_id)
        owed = live_obligation(tx, release, RETENTION)
        if release.disposed_at:
            period.look_after = None
        elif not owed or owed.due_on == period.ended_on:
            period.look_after = tx.today + _A_YEAR
        elif owed.due_on >= tx.today:
            period.look_after = owed.due_on
        elif holds_over(tx, release.id):
            period.look_after = tx.today
        else:
            period.look_after, period.ended_on = tx.today + _A_YEAR, owed.due_on
            ended[release] = owed.due_on
    keepers = keepers_of(tx, ended)
    for keeper in keepers:
        _tell(tx, keeper, ended)
    told = {release for keeper in keepers for release in keeper.releases}
    events = [
        entries.NewEntry(each.id, PERIOD_ENDED, entries.SYSTEM, {"on": day, "told": each in told})
        for each, day in ended.items()
    ]
    entries.append_all(tx, events)


def _watch_new_releases(tx: Transaction) -> None:
    last = tx.session.scalar(sa.select(sa.func.max(SitePeriod.release_id))) or 0
    look_after = sa.func.coalesce(Obligation.due_on, tx.today + _A_YEAR)
    new = sa.select(Release.id, look_after).outerjoin(Obligation, ITS_PERIOD)
    new = new.where(Release.via != Via.IMPORT)
    columns = ["release_id", "look_after"]
    tx.session.execute(sa.insert(SitePeriod).from_select(columns, new.where(Release.id > last)))


def _tell(tx: Transaction, keeper: Keeper, ended: dict[Release, date]) -> None:
    first = keeper.releases[0]
    filed_with = first.id
    if keeper.registered:
        filed_with = facility_record(tx, tx.session.get_one(Facility, first.facility_id)).id
    citation = first.terms.retention.citation
    context = {"releases": keeper.releases, "ended": ended, "citation": citation}
    context["language"] = keeper.language(tx)
    round = " ".join(map(str, [tx.today, *(release.id for release in keeper.releases)]))
    send_letter(tx, filed_with, PERIOD_ENDED, [keeper.route], context, round=round)


MORNING_JOBS: dict[str, Job] = {
    "site_periods": tell_operators,
    "yearly_audits": start_round,
}
HANDLERS: dict[str, Handler] = {
    **audit_reminders.HANDLERS,
    recount_timer(audits.AUDIT): audit_reminders.recount,
    recount_timer(_YEARLY): ask_yearly,
    FACILITY_DUE: ask_facility,
    RELEASE_DUE: ask_about_release,
    leave_to_discard.WITHDRAWN: leave_to_discard.withdraw_sent,
}
BACKGROUND_JOBS: dict[str, BackgroundJob] = {erasure.EMPTY_LOG: erasure.empty_log_at_last}
