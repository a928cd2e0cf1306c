"""Hands the spine what the features do when a timer fires. The spine imports none of them."""

from service.cases import clocks as case_clocks
from service.cases import issuing as case_papers
from service.cases import reminders as case_reminders
from service.cases.bylaws import CASE, WETLANDS_CASE
from service.conservation import nearby
from service.contacts.directory import CONTACTS_CHANGED
from service.desk import digest
from service.health.heartbeat import Pulse
from service.obligations import mornings
from service.obligations.timers import Errand, Handler
from service.outbox.claims import DELIVERY_FAILED
from service.paging.alerts import ESCALATE
from service.paging.answers import LEAD_SILENT
from service.paging.escalation import escalate
from service.permits import clocks as permit_clocks
from service.permits import issuing as permit_papers
from service.permits import reminders as permit_reminders
from service.permits.lookup import PERMIT
from service.photos import intake as photos
from service.providers.configured import real_carrier, real_senders
from service.providers.sending import Senders
from service.releases import amendments, chase, confirmations, flood, handlers, notices
from service.releases.closures import recount_timer
from service.responders import drills, failures
from service.retention import jobs as retention
from service.search import jobs as search
from service.site import Site
from service.texts import cards
from service.worker import Worker

MORNING_JOBS: dict[str, mornings.Job] = {
    digest.DIGEST: digest.send_digests,
    **retention.MORNING_JOBS,
    **search.MORNING_JOBS,
}
HANDLERS: dict[str, Handler] = {
    notices.NOTICE_DUE: handlers.send_notice,
    amendments.UPDATE_DUE: amendments.pass_on_updates,
    chase.REMINDER: chase.remind,
    chase.OVERDUE: chase.announce_overdue,
    CONTACTS_CHANGED: handlers.catch_up,
    LEAD_SILENT: handlers.tell_reporter_to_phone,
    flood.SUMMARY_DUE: handlers.page_summary,
    ESCALATE: escalate,
    DELIVERY_FAILED: failures.on_failure,
    drills.DRILL_DUE: drills.run_scheduled,
    case_clocks.REVIEW: case_clocks.review,
    recount_timer(CASE): case_clocks.review,
    recount_timer(WETLANDS_CASE): case_clocks.review,
    **case_reminders.HANDLERS,
    permit_clocks.REVIEW: permit_clocks.review,
    recount_timer(PERMIT): permit_clocks.review,
    **permit_reminders.HANDLERS,
    **nearby.HANDLERS,
    **retention.HANDLERS,
    **search.HANDLERS,
    **{kind: mornings.daily(job) for kind, job in MORNING_JOBS.items()},
}
ERRANDS: dict[str, Errand] = {
    confirmations.CONFIRMED: confirmations.make_pdf,
    **photos.ERRANDS,
    **cards.ERRANDS,
    **permit_papers.ERRANDS,
    **nearby.ERRANDS,
    **case_papers.ERRANDS,
}


def start_mornings(site: Site) -> None:
    with site.writing() as tx:
        mornings.start(tx, MORNING_JOBS)


def create_worker(site: Site, senders: Senders | None = None) -> Worker:
    start_mornings(site)
    search.hasten(site)
    senders = senders or real_senders(site.settings, site.town.name)
    return Worker(site, senders, HANDLERS, ERRANDS, Pulse(site), real_carrier(site.settings))
