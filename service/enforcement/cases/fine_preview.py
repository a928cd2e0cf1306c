"""What a ticket or a fine would come to, shown on its form before anyone signs it."""

from contextlib import suppress
from datetime import timedelta
from decimal import Decimal

from flask import request

from service.core.installation import Transaction
from service.enforcement.cases.lookup import check_against_file, penalty_in
from service.enforcement.cases.models import CaseFile
from service.enforcement.event_log.form_fields import read_day
from service.enforcement.event_log.forms import EventForm
from service.enforcement.event_log.storage import check_dates
from workflows.common.event_log import MOST_DAYS, Event, LoggedEvent
from workflows.enforcement.events import FineImposed, TicketIssued
from workflows.enforcement.fines import Offense, observed_days
from workflows.enforcement.status import CaseStatus
from workflows.money import total

#: No real event has this number.
_TRIAL = 0


def offer_days(
    tx: Transaction, file: CaseFile, form: EventForm, standing: CaseStatus
) -> Decimal | None:
    """Word the form's tick boxes. For a ticket or a fine, return what it comes to as filled in."""
    rule, question = file.rules.tickets, form.questions["days"]
    # Where provisions count, a day that was charged can still be charged under another.
    chargeable = observed_days(standing.log) if file.rules.fines else standing.uncharged_days
    # The latest, since a form can post only so many boxes.
    days = chargeable[-MOST_DAYS:]
    if not (rule and form.event_type is TicketIssued):
        question.options = {str(day): tx.phrase("case_gists", "day", day=day) for day in days}
        return _as_filled_in(tx, file, form) if form.event_type is FineImposed else None
    on = tx.today
    with suppress(ValueError):
        on = read_day(form["on"].data)
    ticked = [day for day in days if str(day) in form["days"].data and day <= on]
    offenses = _offenses(tx, file, TicketIssued(on=on, days=tuple(ticked))) if ticked else []
    fines = {offense.day: offense.amount for offense in offenses}
    oldest = on - timedelta(days=rule.deliver_within_days)
    for day in days:
        limit = rule.deliver_within_days if day < oldest else None
        question.options[str(day)] = tx.phrase(
            "case_gists", "day", day=day, amount=fines.get(day), limit=limit
        )
    return total(fines.values())


def _as_filled_in(tx: Transaction, file: CaseFile, form: EventForm) -> Decimal | None:
    """None until the form is posted whole. What signing would refuse is shown on it."""
    if request.method != "POST" or form.errors or not form.validate():
        return None
    entry = LoggedEvent(_TRIAL, form.event())
    with form.refusals():
        check_dates(tx, entry.event)
        check_against_file(tx, file, entry)
        return total(each.amount for each in _offenses(tx, file, entry.event))
    return None


def _offenses(tx: Transaction, file: CaseFile, event: Event) -> list[Offense]:
    penalty = penalty_in(tx, file, LoggedEvent(_TRIAL, event))
    return penalty.offenses if penalty else []
