"""An event's form, asking only what the case's bylaw has a place for."""

from typing import Any

from flask import abort, request

from service.core.glossary import say
from service.core.installation import Transaction
from service.enforcement.cases.fine_preview import offer_days
from service.enforcement.cases.lookup import standing_of
from service.enforcement.cases.models import CaseFile
from service.enforcement.cases.signers import authority_for
from service.enforcement.event_log.display import EventWords
from service.enforcement.event_log.forms import EventForm, event_form
from workflows.common.event_log import MOST_DAYS
from workflows.enforcement.checks import choices_under, events_open_to
from workflows.enforcement.events import Charge


def form_for(tx: Transaction, file: CaseFile, type: str) -> EventForm:
    rules, standing = file.rules, standing_of(tx, file)
    if not (event_type := events_open_to(file.violation, rules).get(type)):
        abort(404, say("event_log.no_such_step", noun=file.noun))
    narrowed = choices_under(rules, event_type)
    suggested = {name: its for name, its in narrowed.items() if len(its) == 1}
    words = EventWords(tx.installation.renderer, type, {"rules": rules, "file": file})
    days = standing.uncharged_days[-MOST_DAYS:]
    form = event_form(event_type, words, standing.log, standing.as_of, {**suggested, "days": days})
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
        "authority": authority_for(tx, file.rules.bylaw, form.event_type),
        "fine": offer_days(tx, file, form, standing) if is_charge else None,
    }
