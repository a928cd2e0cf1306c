"""An event's form, with what a filing's page asks beyond the API."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from flask import abort

from service.core.glossary import say
from service.core.installation import Transaction
from service.enforcement.event_log.display import EventWords
from service.enforcement.event_log.fields import Field, FieldShape, fields_of
from service.enforcement.event_log.forms import EventForm, event_form
from service.wetlands.permits.lookup import standing_of
from service.wetlands.permits.models import PermitFile
from service.wetlands.permits.papers import DECIDED
from workflows.common.event_log import Event
from workflows.wetlands import events
from workflows.wetlands.checks import events_open_to
from workflows.wetlands.rules import Procedure


def form_for(tx: Transaction, file: PermitFile, type: str) -> EventForm:
    if not (event_type := events_open_to(file.kind).get(type)):
        abort(404, say("event_log.no_such_step", noun=file.noun))
    rules, standing = file.rules, standing_of(tx, file)
    words, suggested = EventWords(tx.installation.renderer, type, {"rules": rules}), {}
    if event_type is events.ApplicationComplete:
        papers = standing.log.last(events.DocumentsReceived)
        suggested["on"] = papers.on if papers else standing.application.received_on
    stricter = list(_stricter(event_type, rules))
    form = event_form(event_type, words, standing.log, standing.as_of, suggested, stricter=stricter)
    if term := form.questions.get("years"):
        term.options = {
            years: tx.phrase("filing_gists", "term", years=int(years), rules=rules)
            for years in term.options
        }
    return form


def _stricter(event_type: type[Event], rules: Procedure) -> Iterator[Field]:
    """History that comes through the API may lack these. Someone at the page knows them."""
    for each in fields_of(event_type) if issubclass(event_type, events.Decision) else ():
        if each.name == "by":
            yield replace(each, is_required=True)
        elif each.name == "years":
            terms = (rules.permit_years, rules.maintenance_years)
            yield Field(each.name, FieldShape.CHOICE, True, terms[0], is_list=False, choices=terms)


def form_context(tx: Transaction, file: PermitFile, form: EventForm) -> dict[str, Any]:
    return {"standing": standing_of(tx, file), "is_signed_first": form.event_type in DECIDED}
