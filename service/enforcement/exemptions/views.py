"""The staff's pages for notices, requests, permits and emergencies."""

from collections.abc import Callable

import sqlalchemy as sa
from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.attachments import attachments_of
from service.core.outbox.queue import messages_of
from service.enforcement.exemptions import board_rows, decisions, intake, matching, release_views
from service.enforcement.exemptions.forms import (
    EndExemptionForm,
    ExemptionForm,
    ExemptionReasonForm,
    GrantForm,
    ScanForm,
    VerbalNoticeForm,
)
from service.enforcement.exemptions.lookup import exemption_or_404, kind_or_404, rules_or_404
from service.enforcement.exemptions.models import Exemption, ExemptionState
from service.places.locating import place_of
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, STAFF, actor, allow
from service.toolkit.web.files import attachment_response, takes_uploads, uploaded_scan
from service.toolkit.web.forms import Form, done, form_page
from service.toolkit.web.lists import newest_first

blueprint = Blueprint("exemptions", __name__, url_prefix="/staff/exemptions")
blueprint.register_blueprint(release_views.blueprint)
blueprint.add_app_template_global(matching.exemptions_of_release)


#: Each step's form, and the action that is given the form's fields by name.
_STEPS: dict[str, tuple[type[Form], Callable[..., None]]] = {
    "grant": (GrantForm, decisions.grant),
    "deny": (ExemptionReasonForm, decisions.deny),
    "withdraw": (ExemptionReasonForm, decisions.withdraw),
    "call": (VerbalNoticeForm, decisions.log_call),
    "uncall": (ExemptionReasonForm, decisions.take_back_call),
    "reinstate": (ExemptionReasonForm, decisions.reinstate),
    "end": (EndExemptionForm, decisions.set_end),
}


@blueprint.get("")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    rules = rules_or_404()
    query = sa.select(Exemption)
    if kind := request.args.get("kind"):
        query = query.where(Exemption.kind == kind_or_404(kind))
    with current_installation().reading() as tx:
        found, older = newest_first(tx, query, Exemption.id)
        return render_template(
            "pages/exemptions/index.html",
            rules=rules,
            kind=kind,
            waiting=board_rows.flags(tx),
            exemptions=found,
            older=older,
        )


@blueprint.route("/new/<kind>", methods=["GET", "POST"])
@allow(*DESK)
@takes_uploads
def enter(kind: str) -> ResponseReturnValue:
    installation, rules = current_installation(), rules_or_404()
    day = installation.clock.now().astimezone(installation.town.zone).date()
    form = ExemptionForm.of(kind_or_404(kind), by_staff=True, received_on=day)
    if form.validate_on_submit():
        given, once, scan = form.particulars(), form.once(actor()), uploaded_scan()
        with form.refusals():
            with installation.writing() as tx:
                reference = intake.take_exemption(tx, rules, given, actor(), once, scan).reference
            words = say("exemption_saved.entered", reference=reference)
            return done(words, ".show", reference=reference)
    return form_page("pages/exemptions/enter.html", form, rules=rules)


@blueprint.get("/<reference>")
@allow(*STAFF)
def show(reference: str, posted: Form | None = None) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        exemption, day = exemption_or_404(tx, reference), tx.today
        first_on, last_on = max(exemption.first_on, day), exemption.last_on
        blank = [
            GrantForm(None, prefix="grant-", first_on=first_on, last_on=last_on),
            *(
                ExemptionReasonForm(None, prefix=f"{step}-")
                for step, (kind, _) in _STEPS.items()
                if kind is ExemptionReasonForm
            ),
            VerbalNoticeForm(None, prefix="call-", spoken_on=day),
            EndExemptionForm.showing({"last_on": last_on}, prefix="end-"),
            ScanForm(None, prefix="add-"),
        ]
        return form_page(
            "pages/exemptions/show.html",
            posted,
            exemption=exemption,
            rules=rules_or_404(),
            forms={form._prefix: form for form in (*blank, posted) if form is not None},
            cannot_sign=_why_cannot_sign(tx) if exemption.state is ExemptionState.WAITING else "",
            place=place_of(tx, exemption.id),
            files=attachments_of(tx, exemption.id),
            lines=entries.read(tx, exemption.id),
            messages=messages_of(tx, exemption.id),
        )


@blueprint.post("/<reference>/<step>")
@allow(*DESK)
def decide(reference: str, step: str) -> ResponseReturnValue:
    form_class, act = _STEPS.get(step) or abort(404)
    form = form_class(prefix=f"{step}-")

    def save(tx: Transaction) -> None:
        exemption = exemption_or_404(tx, reference)
        if isinstance(form, EndExemptionForm):
            form.catch_up(form.stored_in(exemption))
        act(tx, exemption, actor=actor(), **form.data)

    if form.saves(save):
        return done(say(f"exemption_saved.{step}"), ".show", reference=reference)
    return show(reference, form)


@blueprint.post("/<reference>/files")
@allow(*DESK)
@takes_uploads
def add_scan(reference: str) -> ResponseReturnValue:
    form, scan = ScanForm(prefix="add-"), uploaded_scan("add-scan")
    if form.saves(lambda tx: intake.add_scan(tx, exemption_or_404(tx, reference), scan, actor())):
        return done(say("exemption_saved.scan"), ".show", reference=reference)
    return show(reference, form)


@blueprint.get("/<reference>/files/<int:file_id>")
@allow(*STAFF)
def file(reference: str, file_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        return attachment_response(tx, exemption_or_404(tx, reference).id, file_id)


@blueprint.get("/<reference>/approval.pdf")
@allow(*STAFF)
def letter(reference: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        document = decisions.approval_letter(tx, exemption_or_404(tx, reference))
    return document.response(current_installation())


def _why_cannot_sign(tx: Transaction) -> str:
    try:
        decisions.signer_of_approvals(tx)
    except Refusal as refusal:
        return str(refusal)
    return ""
