"""Entering an event in a filing, and voiding one."""

from collections.abc import Iterator
from dataclasses import replace

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue

from service.enforcement.event_log.attachments import plans_and_photos_of
from service.enforcement.event_log.display import EventWords
from service.enforcement.event_log.fields import Field, FieldShape, fields_of
from service.enforcement.event_log.forms import EventForm, VoidForm, event_form
from service.enforcement.event_log.pages import answered, as_entered, one_event_of
from service.toolkit.web import current_installation
from service.toolkit.web.access import COMMISSION, actor, allow
from service.toolkit.web.files import takes_uploads
from service.wetlands.permits import actions
from service.wetlands.permits.lookup import permit_or_404, standing_of
from service.wetlands.permits.page import to_filing
from workflows.common.event_log import Event
from workflows.wetlands import events
from workflows.wetlands.checks import events_open_to
from workflows.wetlands.status import FilingStatus


@allow(*COMMISSION)
@takes_uploads
def enter(reference: str, type: str) -> ResponseReturnValue:
    installation = current_installation()
    with installation.reading() as tx:
        file = permit_or_404(tx, reference)
        if not (event_type := events_open_to(file.kind).get(type)):
            abort(404, "A filing of this kind has no such step.")
        standing = standing_of(tx, file)
        form = _form_for(event_type, standing)
    if form.is_entering and form.validate():
        with form.refusals():
            return _enter(reference, form)
    with installation.reading() as tx:
        file = permit_or_404(tx, reference)
        page = render_template("pages/permits/enter.html", file=file, standing=standing, form=form)
    return page, 422 if form.errors else 200


def _form_for(event_type: type[Event], standing: FilingStatus) -> EventForm:
    renderer, rules = current_installation().renderer, standing.application.rules
    words, suggested = EventWords(renderer, event_type.name(), {"rules": rules}), {}
    if event_type is events.ApplicationComplete:
        papers = standing.log.last(events.DocumentsReceived)
        suggested["on"] = papers.on if papers else standing.application.received_on
    stricter = list(_stricter(event_type, standing))
    form = event_form(event_type, words, standing.log, standing.as_of, suggested, stricter=stricter)
    if term := form.questions.get("years"):
        term.options = {
            years: renderer.phrase("filing_gists", "term", years=int(years), rules=rules)
            for years in term.options
        }
    return form


def _stricter(event_type: type[Event], standing: FilingStatus) -> Iterator[Field]:
    """History that comes through the API may lack these. Someone at the page knows them."""
    rules = standing.application.rules
    for each in fields_of(event_type) if issubclass(event_type, events.Decision) else ():
        if each.name == "by":
            yield replace(each, is_required=True)
        elif each.name == "years":
            terms = (rules.permit_years, rules.maintenance_years)
            yield Field(each.name, FieldShape.CHOICE, True, terms[0], is_list=False, choices=terms)


def _enter(reference: str, form: EventForm) -> ResponseReturnValue:
    event, papers = form.event(), plans_and_photos_of(request.files.getlist("papers"))
    with current_installation().writing() as tx:
        file = permit_or_404(tx, reference)
        actions.enter_event(tx, file, event, actor(), papers=papers, once=form.once(file.id))
        entry, reference = as_entered(tx, file.id, events.EVENTS, event), file.reference
    return to_filing(reference, "entered", entry=entry)


@allow(*COMMISSION)
def void(reference: str, number: int) -> ResponseReturnValue:
    installation, form = current_installation(), VoidForm()
    if form.validate_on_submit():
        with form.refusals():
            with installation.writing() as tx:
                file = permit_or_404(tx, reference)
                actions.void_event(tx, file, number, form.data["reason"], actor())
            return to_filing(reference, "voided", number=number)
    with installation.reading() as tx:
        file = permit_or_404(tx, reference)
        shown = one_event_of(tx, file.id, events.EVENTS, number)
        return answered("pages/permits/void.html", file=file, form=form, **shown)
