"""The written form that follows a call to the state: its duty, and two gentle reminders.

It is advice. Nobody is chased once its day has passed, and no release waits for it to be closed.
"""

from collections.abc import Iterable
from datetime import datetime, time, timedelta
from functools import partial

from service.core.installation import Transaction
from service.core.obligations import reminders
from service.core.obligations.ledger import business_calendar, calendar_of, obligations_of
from service.core.obligations.models import Obligation
from service.core.obligations.reminders import Reminder
from service.core.outbox import queue
from service.core.outbox.models import Message, Rank
from service.releases import reporter_messages
from service.releases.agency_calls import Call, agencies_of
from service.releases.confirmation_reminders import remindable
from service.releases.models import Release
from workflows.common.obligations import Duty
from workflows.releases.duties import AGENCY_FORM, agency_form

#: Both a timer and the message that it sends.
REMINDER = "form_reminder"
_DAYS_AHEAD = (14, 3)


def duties(tx: Transaction, release: Release, calls: Iterable[Call]) -> list[Duty]:
    """One whose day had passed before the Town heard of the call is history, and opens nothing."""
    found = []
    for call in calls:
        if not (call.has_form and call.written_by):
            continue
        is_tracked = any(row.occurrence == call.key for row in _rows(tx, release.id))
        if is_tracked or call.written_by >= tx.today:
            calendar, form = calendar_of(tx, release.record), call.form
            filed_at = (
                min(calendar.at(form.filed_on, time(12)), form.at)
                if form and form.filed_on
                else None
            )
            excused_at = form.at if form and not form.filed_on else None
            found.append(
                agency_form(
                    call.key,
                    call.agency,
                    call.written_by,
                    calendar,
                    filed_at=filed_at,
                    excused_at=excused_at,
                )
            )
    return found


def arrange(tx: Transaction, release: Release) -> None:
    """A release that never had a form costs no query."""
    if rows := _rows(tx, release.id):
        reminders.arrange(tx, release.id, HANDLERS, _reminders_of(tx, release.id))
        standing = [_round(row) for row in rows if row.is_unsettled]
        outdated = (~Message.round.startswith(each, autoescape=True) for each in standing)
        queue.cancel(tx, release.id, Message.cause == REMINDER, *outdated)


def _rows(tx: Transaction, release_id: int) -> list[Obligation]:
    return [row for row in obligations_of(tx, release_id) if row.kind == AGENCY_FORM]


def _round(owed: Obligation) -> str:
    return f"{owed.occurrence}/{owed.due_on}"


def _reminders_of(tx: Transaction, release_id: int) -> list[Reminder]:
    return [
        Reminder(REMINDER, partial(_next_after, tx, row), partial(_remind, tx, row), _round(row))
        for row in _rows(tx, release_id)
        if row.is_unsettled
    ]


def _next_after(tx: Transaction, owed: Obligation, after: datetime) -> datetime | None:
    calendar, times = business_calendar(tx), []
    for days in _DAYS_AHEAD:
        day = owed.due_on - timedelta(days=days)
        while not calendar.is_business_day(day):
            day -= timedelta(days=1)
        times.append(calendar.at(day, tx.town.confirmation.remind_at))
    return min((at for at in times if at > after), default=None)


def _remind(tx: Transaction, owed: Obligation) -> None:
    release = tx.session.get_one(Release, owed.record_id)
    if not reminders.is_overdue(tx, owed):
        reporter_messages.write(
            tx,
            release,
            REMINDER,
            [row for row in remindable(tx, release) if not row.unproven],
            round=f"{_round(owed)}/{tx.today}",
            rank=Rank.PAPERWORK,
            expires_at=owed.due_at,
            agency=agencies_of(tx, release)[owed.occurrence],
            due_on=owed.due_on,
        )


HANDLERS = {REMINDER: reminders.handler(_reminders_of)}
