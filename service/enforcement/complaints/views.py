"""The staff's pages of complaints."""

from collections.abc import Callable

import sqlalchemy as sa
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.outbox.queue import messages_of
from service.enforcement.cases.lookup import case_or_404
from service.enforcement.complaints import decisions
from service.enforcement.complaints.forms import AttachForm, DismissForm, LoggedForm
from service.enforcement.complaints.intake import take_complaint
from service.enforcement.complaints.lookup import WAITING, cases_from, complaint_or_404, open_cases
from service.enforcement.complaints.models import Complaint
from service.enforcement.complaints.open_case_views import blueprint
from service.places.locating import place_of
from service.releases.forms import uploaded_photos
from service.toolkit.photos import from_forms
from service.toolkit.photos.gallery import gallery
from service.toolkit.photos.intake import PHOTO
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, STAFF, actor, allow
from service.toolkit.web.files import attachment_response, takes_uploads
from service.toolkit.web.forms import Form
from service.toolkit.web.lists import newest_first

__all__ = ["blueprint"]

_SHOWN = {
    "waiting": WAITING,
    "in_a_case": Complaint.case_id.is_not(None),
    "dismissed": Complaint.dismissed_at.is_not(None),
    "all": sa.true(),
}


@blueprint.get("/complaints")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    shown = request.args.get("show", "")
    shown = shown if shown in _SHOWN else "waiting"
    query = sa.select(Complaint).where(_SHOWN[shown])
    with current_installation().reading() as tx:
        found, older = newest_first(tx, query, Complaint.id)
        return render_template(
            "pages/complaints/index.html",
            complaints=found,
            older=older,
            shown=shown,
        )


@blueprint.route("/complaints/new", methods=["GET", "POST"])
@allow(*DESK)
@takes_uploads
def log() -> ResponseReturnValue:
    form, uploads = LoggedForm(via="phone"), uploaded_photos()
    if form.is_submitted() and form.is_fit_to_send():
        with current_installation().writing() as tx:
            said, once = form.grievance(), form.once()
            complaint = take_complaint(tx, said, actor(), once, unusable=form.unusable)
        flash(f"Logged as {complaint.reference}.")
        if not from_forms.keep(
            (complaint.id, complaint.release_id), form.nonce.data, uploads, actor()
        ):
            flash("The photos could not be stored.", "error")
        return redirect(url_for(".show", reference=complaint.reference), 303)
    held = from_forms.hold(form.with_nonce().data["nonce"], uploads)
    page = render_template("pages/complaints/log.html", form=form, held=held)
    return page, 422 if form.errors else 200


@blueprint.get("/complaints/<reference>")
@allow(*STAFF)
def show(reference: str, posted: Form | None = None) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        complaint = complaint_or_404(tx, reference)
        return render_template(
            "pages/complaints/show.html",
            complaint=complaint,
            place=place_of(tx, complaint.id),
            shots=gallery(tx, complaint.id),
            related=cases_from(tx, list(filter(None, (complaint.id, complaint.release_id)))),
            open_cases=open_cases(tx, 200) if complaint.is_waiting else [],
            lines=entries.read(tx, complaint.id),
            messages=messages_of(tx, complaint.id),
            posted=posted,
            dismissal=posted if isinstance(posted, DismissForm) else DismissForm(None),
            attachment=posted if isinstance(posted, AttachForm) else AttachForm(None),
        ), 422 if posted else 200


@blueprint.get("/complaints/<reference>/photos/<int:file_id>")
@allow(*STAFF)
def photo(reference: str, file_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        return attachment_response(tx, complaint_or_404(tx, reference).id, file_id, PHOTO)


@blueprint.post("/complaints/<reference>/dismiss")
@allow(*DESK)
def dismiss(reference: str) -> ResponseReturnValue:
    form = DismissForm()

    def action(tx: Transaction, complaint: Complaint) -> None:
        decisions.dismiss(tx, complaint, form.data["reason"], actor())

    return _act(reference, form, action, "The complaint is dismissed.")


@blueprint.post("/complaints/<reference>/attach")
@allow(*DESK)
def attach(reference: str) -> ResponseReturnValue:
    form = AttachForm()

    def action(tx: Transaction, complaint: Complaint) -> None:
        try:
            file = case_or_404(tx, form.data["case"])
        except NotFound as error:
            raise Refusal("No case has that reference.", field="case") from error
        decisions.attach(tx, complaint, file, actor())

    return _act(reference, form, action, "The complaint is now part of that case.")


@blueprint.post("/complaints/<reference>/restore")
@allow(*DESK)
def restore(reference: str) -> ResponseReturnValue:
    def action(tx: Transaction, complaint: Complaint) -> None:
        decisions.restore(tx, complaint, actor())

    return _act(reference, Form(), action, "The complaint is back on the board.")


def _act(
    reference: str, form: Form, action: Callable[[Transaction, Complaint], None], done: str
) -> ResponseReturnValue:
    if form.validate():
        with form.refusals():
            with current_installation().writing() as tx:
                action(tx, complaint_or_404(tx, reference))
            flash(done)
            return redirect(url_for(".show", reference=reference), 303)
    return show(reference, form)
