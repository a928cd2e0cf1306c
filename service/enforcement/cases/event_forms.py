"""An event's form, asking only what the case's bylaw has a place for."""

from datetime import date

from flask import request

from service.core.rendering import Renderer
from service.enforcement.cases.models import CaseFile
from service.enforcement.event_log.display import EventWords
from service.enforcement.event_log.forms import EventForm, event_form
from workflows.common.event_log import MOST_DAYS, Event
from workflows.enforcement.checks import choices_under
from workflows.enforcement.fines import observed_days
from workflows.enforcement.status import CaseStatus


def days_on_offer(standing: CaseStatus) -> list[date]:
    """Where provisions count, a day that was charged can still be charged under another."""
    days = observed_days(standing.log) if standing.case.rules.fines else standing.uncharged_days
    # The latest, since a form can post only so many boxes.
    return days[-MOST_DAYS:]


def form_for(
    renderer: Renderer, file: CaseFile, standing: CaseStatus, event_type: type[Event]
) -> EventForm:
    rules = file.rules
    narrowed = choices_under(rules, event_type)
    suggested = {name: its for name, its in narrowed.items() if len(its) == 1}
    words = EventWords(renderer, event_type.name(), {"rules": rules, "file": file})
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
