"""What retention does when a timer fires."""

from service.core.obligations.daily_jobs import Job
from service.core.obligations.timers import Handler
from service.releases.office_closures import recount_timer
from service.releases.retention import audit_reminders, audits, period_ended, yearly_audits

MORNING_JOBS: dict[str, Job] = {
    "site_periods": period_ended.tell_operators,
    "yearly_audits": yearly_audits.start_round,
}
HANDLERS: dict[str, Handler] = {
    **audit_reminders.HANDLERS,
    recount_timer(audits.AUDIT): audit_reminders.recount,
    yearly_audits.FACILITY_DUE: yearly_audits.ask_facility,
    yearly_audits.RELEASE_DUE: yearly_audits.ask_about_release,
}
