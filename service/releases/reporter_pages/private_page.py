"""The pages behind a reporter's private link. A GET changes nothing: mail scanners follow links."""

from dataclasses import replace
from typing import Any

from flask import abort, request
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.languages import current
from service.core.outbox.queue import messages_of
from service.releases import (
    confirmations,
    reporter_messages,
    responsible_party,
    updates,
)
from service.releases.delivery_status import delivery_statuses, lead_is_silent
from service.releases.forms import (
    CallForm,
    ConfirmationForm,
    FurtherAnswersForm,
    PreventionForm,
)
from service.releases.masking import masked
from service.releases.models import AgencyCall
from service.releases.notices import alert_of
from service.releases.page_context import PageContext, blank_call_form, page_context_of
from service.releases.pdfs import ReleasePaper
from service.releases.reporter_pages import adding
from service.releases.reporter_pages.visits import Visit, back, blueprint, open_link, show, use_link
from service.releases.signed_files import SignedFile, fetch, files_of
from service.releases.witness_privacy import (
    PARTY,
    REPORTER,
)
from service.toolkit.photos import intake as photos
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow


def _shots(tx: Transaction, visit: Visit) -> list[photos.Shot]:
    """A bystander's photo shows where they stood."""
    return photos.gallery(tx, visit.release.id, actor=PARTY if visit.is_accused else None)


def _page_context(tx: Transaction, visit: Visit) -> PageContext:
    whole = page_context_of(tx, visit.release)
    calls = [
        replace(call, answered=_as_seen(visit, call.answered)) if call.answered else call
        for call in whole.calls
    ]
    return replace(whole, place=visit.view.place, shots=_shots(tx, visit), calls=calls)


def _as_seen(visit: Visit, call: AgencyCall) -> AgencyCall:
    """What staff or a responder noted is the Town's own."""
    if call.recorded_by not in (REPORTER, PARTY):
        call = masked(call, str, note="", recorded_by=say("receipt.the_town"))
    elif visit.is_nameless or call.recorded_by != visit.actor:
        call = masked(call, str, note=visit.view.hide(call.note))
    return call


def _signed_papers(tx: Transaction, visit: Visit) -> list[tuple[SignedFile, int]]:
    """The PDFs that this visitor may have, each with the id of its confirmation."""
    release = visit.release
    seen = {row.id for row in visit.view.release.confirmations if visit.is_responsible}
    files = (file for file in files_of(tx, release) if not file.is_scan) if seen else ()
    return [(file, file.signed.id) for file in files if file.signed and file.signed.id in seen]


@blueprint.get("")
@allow(Caller.LINK)
def status(token: str, form: CallForm | None = None) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        visit = open_link(tx, token)
        release = visit.release
        return show(
            tx,
            visit,
            "status",
            **_progress(tx, visit),
            asked=adding.unanswered(tx, visit),
            further=FurtherAnswersForm(None),
            files=[file for file, _ in _signed_papers(tx, visit)],
            passed_on=messages_of(tx, release.id, confirmations.CONFIRMED),
            done=request.args.get("done"),
            page_context=_page_context(tx, visit),
            form=form or blank_call_form(tx),
        )


@blueprint.get("/live")
@allow(Caller.LINK)
def live(token: str) -> ResponseReturnValue:
    """The top of the receipt alone, for live.js."""
    with current_installation().reading() as tx:
        visit = open_link(tx, token)
        return show(tx, visit, "live", **_progress(tx, visit))


def _progress(tx: Transaction, visit: Visit) -> dict[str, Any]:
    return {
        "delivery_statuses": delivery_statuses(tx, visit.release),
        "alert": alert_of(tx, visit.release),
        "lead_is_silent": lead_is_silent(tx, visit.release),
        "may_raise": adding.may_raise(tx, visit),
    }


@blueprint.post("/mine")
@allow(Caller.LINK)
def mine(token: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        use_link(tx, token)
    return back(token, "mine")


@blueprint.post("/language")
@allow(Caller.LINK)
def language(token: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        visit = use_link(tx, token)
        reporter_messages.set_language(tx, visit.release, visit.held_by, current().code)
    return back(token, "details")


@blueprint.route("/not-me", methods=["GET", "POST"])
@allow(Caller.LINK)
def not_me(token: str) -> ResponseReturnValue:
    installation = current_installation()
    with installation.writing() if request.method == "POST" else installation.reading() as tx:
        visit = open_link(tx, token, disowned_too=True)
        if not visit.holder:
            abort(404)
        if request.method == "POST":
            responsible_party.disown(tx, visit.release, visit.holder)
        return show(tx, visit, "not_me")


@blueprint.route("/confirm", methods=["GET", "POST"])
@allow(Caller.LINK)
def confirm(token: str) -> ResponseReturnValue:
    installation = current_installation()
    if (form := ConfirmationForm()).validate_on_submit():
        with form.refusals(), installation.writing() as tx:
            visit = use_link(tx, token, as_responsible=True)
            form.check_against(_to_sign(visit))
            if not form.errors:
                confirmations.confirm(
                    tx, visit.release, form.statement(), "link", visit.actor, holder=visit.held_by
                )
        if not form.errors:
            return back(token, "confirm")
    with installation.reading() as tx:
        visit = open_link(tx, token)
        release = visit.view.release
        if not visit.is_responsible:
            return back(token, "")
        if not form.errors:
            form = ConfirmationForm.showing(_to_sign(visit), description=release.description)
            for signed in release.confirmations[-1:]:
                form.description.data = signed.description
                form.actions_taken.data = signed.actions_taken
        return show(tx, visit, "confirm", form=form)


def _to_sign(visit: Visit) -> dict[str, str]:
    """What a confirmation would put back, if it were signed from a stale page."""
    release = visit.view.release
    facts = confirmations.facts_to_sign(release) | {"prevention": release.prevention}
    return {name: facts[name] for name in ("location", "amount", "prevention")}


@blueprint.route("/prevention", methods=["GET", "POST"])
@allow(Caller.LINK)
def prevention(token: str) -> ResponseReturnValue:
    installation = current_installation()
    if (form := PreventionForm()).validate_on_submit():
        with form.refusals(), installation.writing() as tx:
            visit = use_link(tx, token, as_responsible=True)
            form.catch_up(form.stored_in(visit.view.release))
            said = visit.view.unmasked(form.data)
            updates.record_prevention(tx, visit.release, said["prevention"], visit.actor)
        if not form.errors:
            return back(token, "prevention")
    with installation.reading() as tx:
        visit = open_link(tx, token)
        if not visit.is_responsible:
            return back(token, "")
        form = form if form.errors else form.filled(form.stored_in(visit.view.release))
        return show(tx, visit, "prevention", form=form)


@blueprint.post("/call")
@allow(Caller.LINK)
def record_call(token: str) -> ResponseReturnValue:
    if "not_needed" in request.form:
        abort(403, say("release_refusals.only_the_town"))
    if (form := CallForm()).validate():
        with form.refusals():
            with current_installation().writing() as tx:
                visit = use_link(tx, token, as_responsible=True)
                form.record(tx, visit.release, visit.actor)
            return back(token, "call")
    return status(token, form)


@blueprint.get("/record.pdf")
@allow(Caller.LINK)
def site_record(token: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        visit = open_link(tx, token)
        if not visit.is_responsible:
            abort(404)
        document = visit.view.site_record()
    return document.response(current_installation())


@blueprint.get("/files/<int:file_id>")
@allow(Caller.LINK)
def file(token: str, file_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        visit = open_link(tx, token)
        signed = {file.id: row_id for file, row_id in _signed_papers(tx, visit)}
        if file_id not in (*signed, *(shot.attachment_id for shot in _shots(tx, visit))):
            abort(404)
        # The one on file may name or quote the reporter.
        is_masked = file_id in signed and (visit.is_nameless or visit.is_accused)
        found = (
            visit.view.confirmation(signed[file_id])
            if is_masked
            else fetch(tx, visit.release, file_id, marked="marked" in request.args)
        )
    return found.response(current_installation()) if isinstance(found, ReleasePaper) else found
