"""The staff's pages for notices, requests, permits and emergencies."""

from collections.abc import Callable

import sqlalchemy as sa
from flask import Blueprint, flash, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.attachments import attachments_of
from service.core.outbox.queue import messages_of
from service.enforcement.exemptions import board_rows, decisions, intake, panels, release_views
from service.enforcement.exemptions.approval_letter import approval_letter
from service.enforcement.exemptions.forms import (
    EndExemptionForm,
    ExemptionReasonForm,
    FilingForm,
    GrantForm,
    PoolCallForm,
    ScanForm,
)
from service.enforcement.exemptions.lookup import filing_or_404, kind_or_404, rules_or_404
from service.enforcement.exemptions.models import ExemptionState, Filing
from service.places.locating import place_of
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, STAFF, actor, allow
from service.toolkit.web.files import attachment_response, takes_uploads, uploaded_scan
from service.toolkit.web.forms import Form
from service.toolkit.web.lists import newest_first

blueprint = Blueprint("exemptions", __name__, url_prefix="/staff/exemptions")
blueprint.register_blueprint(release_views.blueprint)
blueprint.add_app_template_global(panels.exemptions_of_release)
blueprint.add_app_template_global(panels.exemptions_of_case)


@blueprint.get("")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    rules = rules_or_404()
    query = sa.select(Filing)
    if kind := request.args.get("kind"):
        query = query.where(Filing.kind == kind_or_404(kind))
    with current_installation().reading() as tx:
        found, older = newest_first(tx, query, Filing.id)
        return render_template(
            "pages/exemptions/index.html",
            rules=rules,
            kind=kind,
            waiting=board_rows.flags(tx),
            filings=found,
            older=older,
        )


@blueprint.route("/new/<kind>", methods=["GET", "POST"])
@allow(*DESK)
@takes_uploads
def enter(kind: str) -> ResponseReturnValue:
    installation, rules = current_installation(), rules_or_404()
    day = installation.clock.now().astimezone(installation.town.zone).date()
    form = FilingForm.of(kind_or_404(kind), by_staff=True, received_on=day)
    if request.method == "POST" and form.validate():
        given, once, scan = form.particulars(), form.once(actor()), uploaded_scan()
        with form.refusals():
            with installation.writing() as tx:
                reference = intake.take_filing(tx, rules, given, actor(), once, scan).reference
            flash(f"Filed as {reference}.")
            return redirect(url_for(".show", reference=reference), 303)
    page = render_template("pages/exemptions/enter.html", form=form, rules=rules)
    return page, 422 if form.errors else 200


@blueprint.get("/<reference>")
@allow(*STAFF)
def show(reference: str, posted: Form | None = None) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        filing, day = filing_or_404(tx, reference), tx.today
        blank = [
            GrantForm(
                None, prefix="grant-", first_on=max(filing.first_on, day), last_on=filing.last_on
            ),
            ExemptionReasonForm(None, prefix="deny-"),
            ExemptionReasonForm(None, prefix="withdraw-"),
            PoolCallForm(None, prefix="call-", spoken_on=day),
            EndExemptionForm(None, prefix="end-", last_on=filing.last_on),
            ScanForm(None, prefix="add-"),
        ]
        return render_template(
            "pages/exemptions/show.html",
            filing=filing,
            rules=rules_or_404(),
            posted=posted,
            forms={form._prefix: form for form in (*blank, posted) if form is not None},
            cannot_sign=_why_cannot_sign(tx) if filing.state is ExemptionState.WAITING else "",
            place=place_of(tx, filing.id),
            files=attachments_of(tx, filing.id),
            lines=entries.read(tx, filing.id),
            messages=messages_of(tx, filing.id),
        )


@blueprint.post("/<reference>/grant")
@allow(*DESK)
def grant(reference: str) -> ResponseReturnValue:
    form = GrantForm(prefix="grant-")

    def act(tx: Transaction, filing: Filing) -> None:
        terms = form.data | {"conditions": form.data["conditions"] or ""}
        decisions.grant(tx, filing, current_user.id, actor(), **terms)

    return _act(reference, form, act, "The approval is granted, and its letter is ready.")


@blueprint.post("/<reference>/deny")
@allow(*DESK)
def deny(reference: str) -> ResponseReturnValue:
    form = ExemptionReasonForm(prefix="deny-")
    return _act(reference, form, _with(decisions.deny, form), "The request is denied.")


@blueprint.post("/<reference>/withdraw")
@allow(*DESK)
def withdraw(reference: str) -> ResponseReturnValue:
    form = ExemptionReasonForm(prefix="withdraw-")
    return _act(reference, form, _with(decisions.withdraw, form), "It is withdrawn.")


@blueprint.post("/<reference>/call")
@allow(*DESK)
def log_call(reference: str) -> ResponseReturnValue:
    form = PoolCallForm(prefix="call-")
    return _act(reference, form, _with(decisions.log_call, form), "The verbal notice is logged.")


@blueprint.post("/<reference>/end")
@allow(*DESK)
def set_end(reference: str) -> ResponseReturnValue:
    form = EndExemptionForm(prefix="end-")
    return _act(reference, form, _with(decisions.set_end, form), "Its last day is set.")


@blueprint.post("/<reference>/files")
@allow(*DESK)
@takes_uploads
def add_scan(reference: str) -> ResponseReturnValue:
    form, scan = ScanForm(prefix="add-"), uploaded_scan("add-scan")
    return _act(
        reference, form, lambda tx, it: intake.add_scan(tx, it, scan, actor()), "The scan is filed."
    )


@blueprint.get("/<reference>/files/<int:file_id>")
@allow(*STAFF)
def file(reference: str, file_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        return attachment_response(tx, filing_or_404(tx, reference).id, file_id)


@blueprint.get("/<reference>/approval.pdf")
@allow(*STAFF)
def letter(reference: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        document = approval_letter(tx, filing_or_404(tx, reference))
    return document.response(current_installation())


def _with(action: Callable[..., None], form: Form) -> Callable[[Transaction, Filing], None]:
    return lambda tx, filing: action(tx, filing, actor=actor(), **form.data)


def _act(
    reference: str, form: Form, act: Callable[[Transaction, Filing], None], done: str
) -> ResponseReturnValue:
    if form.validate():
        with form.refusals():
            with current_installation().writing() as tx:
                act(tx, filing_or_404(tx, reference))
            flash(done)
            return redirect(url_for(".show", reference=reference), 303)
    return make_response(show(reference, form), 422)


def _why_cannot_sign(tx: Transaction) -> str:
    try:
        decisions.signer_of_approvals(tx, current_user.id)
    except Refusal as refusal:
        return str(refusal)
    return ""
