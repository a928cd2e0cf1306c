"""Hands the spine what the features do when a timer fires. The spine imports none of them."""

from service.app.health import watching
from service.app.health.heartbeat import Pulse
from service.core.installation import Installation
from service.core.obligations import timers
from service.core.obligations.timers import BackgroundJob, Handler
from service.core.outbox.claims import DELIVERY_FAILED
from service.core.providers.configured import real_carrier, real_senders
from service.core.providers.sending import Senders
from service.core.worker import Worker
from service.desk.board import digest, overview, recounts
from service.enforcement.cases import deadlines as case_deadlines
from service.enforcement.cases import reminders as case_reminders
from service.enforcement.complaints import reviews as evidence
from service.enforcement.event_log import papers as signed_papers
from service.releases import (
    alert_bundling,
    confirmation_reminders,
    confirmations,
    notices,
    timer_handlers,
    updates,
)
from service.releases.alerts.acknowledgements import LEAD_SILENT
from service.releases.alerts.escalation import escalate
from service.releases.alerts.handovers import hand_over
from service.releases.alerts.sending import ESCALATE
from service.releases.history import placing, withdrawing
from service.releases.inbound_calls import ending, recordings
from service.releases.inbound_sms import catching_up, location_cards
from service.releases.responders import drills, failed_messages
from service.releases.retention import timer_handlers as retention
from service.releases.search import jobs as search
from service.toolkit.photos import intake as photos
from service.town.contacts.directory import CONTACTS_CHANGED, HAND_OVER
from service.wetlands.commission import spills_near_wetlands
from service.wetlands.permits import deadlines as permit_deadlines
from service.wetlands.permits import notifications
from service.wetlands.permits import reminders as permit_reminders

MORNING_JOBS: dict[str, timers.Job] = {
    overview.DIGEST: digest.send_digests,
    **retention.MORNING_JOBS,
    **search.MORNING_JOBS,
    **watching.MORNING_JOBS,
}
HANDLERS: dict[str, Handler] = {
    notices.NOTICE_DUE: timer_handlers.send_notice,
    updates.UPDATE_DUE: updates.pass_on_updates,
    **confirmation_reminders.HANDLERS,
    CONTACTS_CHANGED: timer_handlers.catch_up,
    timers.recount_timer(timer_handlers.CONTACTS): timer_handlers.catch_up_on_paperwork,
    LEAD_SILENT: timer_handlers.tell_reporter_to_phone,
    alert_bundling.SUMMARY_DUE: timer_handlers.page_summary,
    ESCALATE: escalate,
    HAND_OVER: hand_over,
    **ending.HANDLERS,
    DELIVERY_FAILED: failed_messages.on_failure,
    drills.DRILL_DUE: drills.run_scheduled,
    case_deadlines.REVIEW: case_deadlines.review,
    **case_reminders.HANDLERS,
    permit_deadlines.REVIEW: permit_deadlines.review,
    **permit_reminders.HANDLERS,
    **spills_near_wetlands.HANDLERS,
    **retention.HANDLERS,
    **search.HANDLERS,
    **placing.HANDLERS,
    **withdrawing.HANDLERS,
    **recounts.HANDLERS,
    **evidence.HANDLERS,
    **watching.HANDLERS,
    **{kind: timers.daily(job) for kind, job in MORNING_JOBS.items()},
}
BACKGROUND_JOBS: dict[str, BackgroundJob] = {
    confirmations.CONFIRMED: confirmations.make_pdf,
    **photos.BACKGROUND_JOBS,
    **recordings.BACKGROUND_JOBS,
    **location_cards.BACKGROUND_JOBS,
    **catching_up.BACKGROUND_JOBS,
    **retention.BACKGROUND_JOBS,
    **notifications.BACKGROUND_JOBS,
    **spills_near_wetlands.BACKGROUND_JOBS,
    **signed_papers.BACKGROUND_JOBS,
}


def start_mornings(installation: Installation) -> None:
    with installation.writing() as tx:
        timers.start(tx, MORNING_JOBS)


def create_worker(installation: Installation, senders: Senders | None = None) -> Worker:
    start_mornings(installation)
    search.hasten(installation)
    senders = senders or real_senders(installation.settings, installation.town.name)
    carrier = real_carrier(installation.settings)
    inbox = catching_up.MissedTexts(installation, carrier) if carrier else None
    life = Pulse(installation)
    return Worker(installation, senders, HANDLERS, BACKGROUND_JOBS, life, carrier, inbox)
