"""What a ticket or a fine would come to, shown on its form before anyone signs it."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from flask import request

from service.core.installation import Transaction
from service.core.obligations.ledger import calendar_of
from service.enforcement.cases.lookup import case_and_others
from service.enforcement.cases.models import CaseFile
from service.enforcement.event_log.form_fields import read_day
from service.enforcement.event_log.forms import EventForm
from service.enforcement.event_log.storage import check_dates, refusing
from workflows.common.event_log import LoggedEvent
from workflows.enforcement.checks import check_entry
from workflows.enforcement.events import FineImposed, TicketIssued
from workflows.enforcement.status import CaseStatus
from workflows.money import total

#: No real event has this number.
_TRIAL = 0


def offer_days(
    tx: Transaction, file: CaseFile, form: EventForm, days: list[date]
) -> Decimal | None:
    """Word the form's tick boxes. For a ticket or a fine, return what it comes to as filled in."""
    say, rule, question = (
        tx.installation.renderer.phrase,
        file.rules.tickets,
        form.questions["days"],
    )
    if not (rule and form.event_type is TicketIssued):
        question.options = {str(day): say("case_gists", "day", day=day) for day in days}
        return _as_filled_in(tx, file, form) if form.event_type is FineImposed else None
    on = tx.today
    with suppress(ValueError):
        on = read_day(form["on"].data)
    ticked = [day for day in days if str(day) in form["days"].data and day <= on]
    fines, oldest = _fines(tx, file, on, ticked), on - timedelta(days=rule.deliver_within_days)
    for day in days:
        limit = rule.deliver_within_days if day < oldest else None
        question.options[str(day)] = say(
            "case_gists", "day", day=day, amount=fines.get(day), limit=limit
        )
    return total(fines.values())


def _as_filled_in(tx: Transaction, file: CaseFile, form: EventForm) -> Decimal | None:
    """None until the form is posted whole. What signing would refuse is shown on it."""
    if request.method != "POST" or form.errors or not form.validate():
        return None
    case, others = case_and_others(tx, file)
    entry, calendar = LoggedEvent(_TRIAL, form.event()), calendar_of(tx, file.record)
    with form.refusals():
        check_dates(tx, entry.event)
        with refusing():
            check_entry(case, others, entry, calendar)
        trial = CaseStatus(replace(case, log=case.log.plus(entry)), others, calendar, entry.on)
        return next(each.face for each in trial.penalties if each.entry.number == _TRIAL)
    return None


def _fines(tx: Transaction, file: CaseFile, on: date, days: list[date]) -> dict[date, Decimal]:
    if not days:
        return {}
    case, others = case_and_others(tx, file)
    trial = replace(
        case, log=case.log.plus(LoggedEvent(_TRIAL, TicketIssued(on=on, days=tuple(days))))
    )
    tickets = CaseStatus(trial, others, calendar_of(tx, file.record), on).tickets
    ticket = next(each for each in tickets if each.entry.number == _TRIAL)
    return {offense.day: offense.amount for offense in ticket.offenses}
