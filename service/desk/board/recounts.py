"""Recounting any kind of record, as after a change to the calendar."""

from service.core.glossary import say
from service.core.installation import Installation, Transaction
from service.core.journal.models import Record
from service.core.obligations import timers
from service.core.obligations.timers import Due, Handler, recount_timer
from service.enforcement.cases import deadlines as case_deadlines
from service.enforcement.cases.bylaws import CASE, WETLANDS_CASE
from service.releases import deadlines as release_deadlines
from service.releases.retention import audit_reminders, audits
from service.wetlands.permits import deadlines as permit_deadlines
from service.wetlands.permits.lookup import PERMIT

HANDLERS: dict[str, Handler] = {
    **release_deadlines.HANDLERS,
    recount_timer(audits.AUDIT): audit_reminders.recount,
    recount_timer(CASE): case_deadlines.review,
    recount_timer(WETLANDS_CASE): case_deadlines.review,
    recount_timer(PERMIT): permit_deadlines.review,
}


def finish(installation: Installation, done: str) -> str:
    """What to tell whoever changed it: the sentence named `done`, but only once that is so."""
    return say(done if timers.recount_now(installation, HANDLERS) else "recounts.under_way")


def review(tx: Transaction, record: Record) -> None:
    """Recount one record at once."""
    if handler := HANDLERS.get(kind := recount_timer(record.kind)):
        handler(tx, Due(record.id, kind, "", tx.now, 0))
