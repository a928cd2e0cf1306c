"""Entering an event in a case, and voiding one."""

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue

from service.enforcement.cases import actions
from service.enforcement.cases.event_forms import days_on_offer, form_for
from service.enforcement.cases.fine_preview import offer_days
from service.enforcement.cases.lookup import case_or_404, standing_of
from service.enforcement.cases.opening_views import to_case
from service.enforcement.cases.roles import CASEWORKERS, require_worker
from service.enforcement.cases.signers import authority_for, signer_of
from service.enforcement.event_log.attachments import papers_of
from service.enforcement.event_log.forms import EventForm, VoidForm
from service.enforcement.event_log.pages import answered, as_entered, one_event_of
from service.toolkit.web import current_installation
from service.toolkit.web.access import actor, allow
from service.toolkit.web.files import takes_uploads
from workflows.enforcement.checks import events_open_to
from workflows.enforcement.events import EVENTS, Charge


@allow(*CASEWORKERS)
@takes_uploads
def enter(reference: str, type: str) -> ResponseReturnValue:
    installation = current_installation()
    with installation.reading() as tx:
        file = case_or_404(tx, reference)
        require_worker(file.violation)
        if not (event_type := events_open_to(file.violation, file.rules).get(type)):
            abort(404, "A case of this kind has no such step.")
        standing = standing_of(tx, file)
        form = form_for(installation.renderer, file, standing, event_type)
    if form.is_entering and form.validate():
        with form.refusals():
            return _enter(reference, form)
    with installation.reading() as tx:
        file = case_or_404(tx, reference)
        page = render_template(
            "pages/cases/enter.html",
            file=file,
            standing=standing,
            form=form,
            authority=authority_for(tx, file.rules.bylaw, event_type),
            fine=offer_days(tx, file, form, days_on_offer(standing))
            if issubclass(event_type, Charge)
            else None,
        )
    return page, 422 if form.errors else 200


def _enter(reference: str, form: EventForm) -> ResponseReturnValue:
    event, papers = form.event(), papers_of(request.files.getlist("papers"))
    with current_installation().writing() as tx:
        file = case_or_404(tx, reference)
        signer = signer_of(tx, file.rules.bylaw, event)
        actions.enter_event(
            tx, file, event, actor(), signer=signer, papers=papers, once=form.once(file.id)
        )
        entry, reference = as_entered(tx, file.id, EVENTS, event), file.reference
    return to_case(reference, "entered", entry=entry)


@allow(*CASEWORKERS)
def void(reference: str, number: int) -> ResponseReturnValue:
    installation, form = current_installation(), VoidForm()
    if form.validate_on_submit():
        with form.refusals():
            with installation.writing() as tx:
                file = case_or_404(tx, reference)
                require_worker(file.violation)
                actions.void_event(tx, file, number, form.data["reason"], actor())
            return to_case(reference, "voided", number=number)
    with installation.reading() as tx:
        file = case_or_404(tx, reference)
        require_worker(file.violation)
        shown = one_event_of(tx, file.id, EVENTS, number)
        return answered("pages/cases/void.html", file=file, form=form, **shown)
