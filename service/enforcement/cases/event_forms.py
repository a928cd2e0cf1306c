"""An event's form, and what a ticket or a fine would come to before anyone signs it."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from typing import Any

from flask import abort, request

from service.core.glossary import say
from service.core.installation import Transaction
from service.enforcement.cases.lookup import check_against_file, penalty_in, standing_of
from service.enforcement.cases.models import CaseFile
from service.enforcement.cases.papers import is_issued
from service.enforcement.cases.signers import authority_for
from service.enforcement.event_log.fields import EventWords, fields_of
from service.enforcement.event_log.forms import EventForm, event_form, read_day
from service.enforcement.event_log.storage import check_dates
from workflows.common.event_log import MOST_DAYS, Event, LoggedEvent
from workflows.enforcement.checks import choices_under, events_open_to
from workflows.enforcement.events import (
    AboutCosts,
    Charge,
    FineImposed,
    Inspected,
    OrderServed,
    TicketIssued,
    Whom,
)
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
        words = tx.phrase("case_gists", "day", day=day, amount=fines.get(day), limit=limit)
        question.options[str(day)] = words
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


def form_for(tx: Transaction, file: CaseFile, type: str) -> EventForm:
    rules, standing = file.rules, standing_of(tx, file)
    if not (event_type := events_open_to(file.violation, rules).get(type)):
        abort(404, say("event_log.no_such_step", noun=file.noun))
    narrowed = choices_under(rules, event_type)
    suggested: dict[str, Any] = {name: its for name, its in narrowed.items() if len(its) == 1}
    suggested |= {"days": standing.uncharged_days[-MOST_DAYS:]}
    suggested |= {"appear_at": tx.town.offices.court_address}
    if not file.owner and issubclass(event_type, AboutCosts | OrderServed):
        suggested["to"] = Whom.VIOLATOR
    asked = (each for each in fields_of(event_type) if each.name == "appear_at")
    stricter = [replace(each, is_required=True) for each in asked]
    words = EventWords(tx.installation.renderer, type, {"rules": rules, "file": file})
    form = event_form(event_type, words, standing.log, standing.as_of, suggested, stricter=stricter)
    if is_issued(event_type) or event_type is Inspected:
        form.questions["note"].hint = say("case_gists.private_note")
    for name, choices in narrowed.items():
        question = form.questions[name]
        question.options = {str(choice): question.options[choice] for choice in choices}
    if not rules.costs:
        form.questions.pop("toward", None)
    if not rules.fines:
        form.questions.pop("provisions", None)
    elif "provisions" in form.questions and request.method != "POST":
        form["provisions-0-of"].data, form["provisions-0-cited"].data = "bylaw", file.citation
    return form


def form_context(tx: Transaction, file: CaseFile, form: EventForm) -> dict[str, Any]:
    standing, is_charge = standing_of(tx, file), issubclass(form.event_type, Charge)
    return {
        "standing": standing,
        "has_paper": is_issued(form.event_type),
        "authority": authority_for(tx, file.rules.bylaw, form.event_type),
        "fine": offer_days(tx, file, form, standing) if is_charge else None,
    }
