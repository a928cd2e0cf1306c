"""Opening a case, suspending access in one step, and correcting a case's particulars."""

from contextlib import suppress
from dataclasses import dataclass

from flask import abort, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.models import Record
from service.enforcement.cases.actions import CASES, correct_case, enter_event, open_case
from service.enforcement.cases.bylaws import CASEWORKERS, require_worker
from service.enforcement.cases.forms import (
    CaseForm,
    Known,
    NewCaseForm,
    OpeningForm,
    violations_on_offer,
)
from service.enforcement.cases.lookup import case_or_404, case_to_change, search
from service.enforcement.cases.models import CaseFile, Origin
from service.enforcement.cases.outdated import is_as_printed
from service.enforcement.cases.papers import paper_to_issue
from service.enforcement.cases.signers import authority_for, signer_of
from service.enforcement.event_log import previews
from service.enforcement.event_log.attachments import papers_of
from service.enforcement.event_log.entering import Entering
from service.enforcement.event_log.fields import EventWords
from service.enforcement.event_log.forms import EventForm, event_form
from service.enforcement.event_log.previews import Preview
from service.enforcement.event_log.views import answered
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, actor, allow
from service.toolkit.web.files import takes_uploads
from service.toolkit.web.forms import done
from workflows.common.event_log import Log
from workflows.enforcement.events import AccessSuspended
from workflows.enforcement.rules import Chapter, Violation

ENTERING = Entering(CASES, paper_to_issue, is_as_printed, signer_of)


@dataclass(frozen=True)
class Start:
    """The record from which a case is being opened."""

    source: Record
    known: Known
    chapter: Chapter
    violation: Violation | None = None


@allow(*CASEWORKERS)
def new() -> ResponseReturnValue:
    if not (earlier := request.args.get("source")):
        return offer_opening(url_for(".new"))
    with current_installation().reading() as tx:
        like = case_or_404(tx, earlier)
        if not like.violation.is_wetlands:
            abort(404, say("case_refusals.from_the_order"))
        require_worker(like.violation)
        known = Known(like.location, like.violator_id, like.owner_id)
        start = Start(like.record, known, Chapter.WETLANDS, Violation.WETLANDS_ORDER_VIOLATED)
    return offer_opening(url_for(".new", source=start.source.reference), start)


def offer_opening(action: str, start: Start | None = None) -> ResponseReturnValue:
    """Show the form that opens a case, and take it when it is posted to `action`."""
    installation, source = current_installation(), start.source if start else None
    with installation.reading() as tx:
        violation = request.args.get("violation") or (start and start.violation)
        form = OpeningForm(tx, start.known if start else None, violation=violation)
        violations = violations_on_offer(tx, start.chapter if start else None)
    if form.validate_on_submit():
        require_worker(form.violation.data)
        with form.refusals():
            with installation.writing() as tx:
                file = open_case(
                    tx,
                    form.violation.data,
                    form.particulars(),
                    actor(),
                    origin=form.origin.data or Origin.OTHER,
                    source=tx.session.get_one(Record, source.id) if source else None,
                    once=form.once("open"),
                )
                if observed := form.observed():
                    enter_event(tx, file, observed, actor(), once=form.once("observe"))
            return done(say("case_gists.opened"), "cases.show", reference=file.reference)
    return answered(
        "pages/cases/new.html", form=form, violations=violations, source=source, action=action
    )


@allow(*DESK)
@takes_uploads
def suspend() -> ResponseReturnValue:
    installation, chosen = current_installation(), request.values.get("case", "")
    rules = installation.town.enforcement
    if not (rules and rules.suspension_citation):
        abort(404, say("case_refusals.cannot_suspend"))
    with installation.reading() as tx:
        form = NewCaseForm(tx, violation=Violation.DISCHARGE)
        words = EventWords(installation.renderer, AccessSuspended.name(), {"rules": rules})
        order = event_form(AccessSuspended, words, Log(), tx.today)
        order.questions["note"].hint = say("case_gists.private_note")
    preview = None
    if order.is_entering and all([order.validate(), chosen or form.validate()]):
        if not ENTERING.only_shows(order):
            with form.refusals(order):
                papers = papers_of(request.files.getlist("papers"))
                # One transaction, so that an order that is refused leaves no case behind.
                with installation.writing() as tx:
                    file = _case_for(tx, chosen, form, order)
                    ENTERING.enter(tx, file, order, papers)
                return done(say("case_gists.suspended"), ".show", reference=file.reference)
        with suppress(Refusal) if form.errors or order.errors else form.refusals(order):
            preview = _try_out(chosen, form, order)
        if preview and previews.is_wanted_as_pdf():
            return preview.response()
    with installation.reading() as tx:
        page = render_template(
            "pages/cases/suspend.html",
            form=form,
            order=order,
            chosen=chosen,
            preview=preview,
            rules=rules,
            violations=violations_on_offer(tx, Chapter.STORMWATER),
            open_cases=tx.session.scalars(search(state="open", chapter=Chapter.STORMWATER)).all(),
            authority=authority_for(tx, rules.bylaw, AccessSuspended),
        )
    return page, 422 if any(each.errors for each in (order, *form.parts)) else 200


def _case_for(tx: Transaction, chosen: str, form: NewCaseForm, order: EventForm) -> CaseFile:
    if chosen:
        return case_to_change(tx, chosen)
    require_worker(form.violation.data)
    once = order.once("open", [part.data for part in form.parts])
    return open_case(tx, form.violation.data, form.particulars(), actor(), once=once)


def _try_out(chosen: str, form: NewCaseForm, order: EventForm) -> Preview | None:
    """The order names its case, which is opened only for as long as it takes to draw it up."""
    with current_installation().writing() as tx:
        trial = tx.session.begin_nested()
        try:
            return ENTERING.preview(tx, _case_for(tx, chosen, form, order), order)
        finally:
            trial.rollback()


@allow(*CASEWORKERS)
def correct(reference: str) -> ResponseReturnValue:
    installation = current_installation()
    with installation.reading() as tx:
        file = case_to_change(tx, reference)
        form = CaseForm(tx, file)
        if not form.is_submitted():
            form.filled(form.values_of(file))
    if form.validate_on_submit():
        with form.refusals():
            with installation.writing() as tx:
                current = case_or_404(tx, reference)
                form.catch_up(form.values_of(current))
                is_changed = correct_case(tx, current, form.particulars(), actor())
            words = say("event_log.corrected" if is_changed else "event_log.unchanged")
            return done(words, ".show", reference=reference)
    return answered("pages/cases/correct.html", form=form, file=file)
