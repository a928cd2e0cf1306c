"""The staff's pages of complaints."""

from collections.abc import Callable

import sqlalchemy as sa
from flask import abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import find_by_reference
from service.core.outbox.queue import messages_of
from service.enforcement.cases.lookup import search
from service.enforcement.cases.models import CaseFile
from service.enforcement.complaints import intake, reviews
from service.enforcement.complaints.forms import AttachForm, DismissForm, LoggedForm, recent_sender
from service.enforcement.complaints.intake import take_complaint
from service.enforcement.complaints.lookup import WAITING, cases_from, complaint_or_404
from service.enforcement.complaints.models import Complaint
from service.enforcement.complaints.open_case_views import blueprint
from service.enforcement.exemptions import grounds
from service.enforcement.exemptions.matching import ExemptionPanel, matches_for
from service.enforcement.exemptions.spots import spot_of
from service.places.locating import place_of
from service.releases.forms import uploaded_photos
from service.toolkit.photos import from_forms
from service.toolkit.photos.intake import PHOTO, gallery
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, STAFF, actor, allow
from service.toolkit.web.files import attachment_response, takes_uploads
from service.toolkit.web.forms import Form, ReasonForm, done, form_page
from service.toolkit.web.lists import newest_first
from workflows.enforcement.exemptions import nearness
from workflows.enforcement.rules import Chapter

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
            "pages/complaints/index.html", complaints=found, older=older, shown=shown
        )


@blueprint.route("/complaints/new", methods=["GET", "POST"])
@allow(*DESK)
@takes_uploads
def log() -> ResponseReturnValue:
    form, uploads = LoggedForm(via="phone"), uploaded_photos()
    if form.is_submitted() and form.is_fit_to_send():
        with current_installation().writing() as tx:
            said, once = form.particulars(), form.once(recent_sender())
            complaint = take_complaint(tx, said, actor(), once, unusable=form.unusable)
        flash(say("complaints.logged", complaint=complaint))
        record_ids = complaint.id, complaint.release_id
        if not from_forms.keep(record_ids, form.nonce.data, uploads, actor()):
            flash(say("complaints.photos_lost"), "error")
        return redirect(url_for(".show", reference=complaint.reference), 303)
    held = from_forms.hold(form.data["nonce"], uploads)
    return form_page("pages/complaints/log.html", form, held=held)


@blueprint.get("/complaints/<reference>")
@allow(*STAFF)
def show(reference: str, posted: Form | None = None) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        complaint = complaint_or_404(tx, reference)
        open_cases = search(state="open", chapter=Chapter.STORMWATER).limit(200)
        return form_page(
            "pages/complaints/show.html",
            posted,
            complaint=complaint,
            place=place_of(tx, complaint.id),
            exemptions=ExemptionPanel(matches_for(tx, reviews.incident_of(tx, complaint)), 1),
            shots=gallery(tx, complaint.id),
            related=cases_from(tx, list(filter(None, (complaint.id, complaint.release_id)))),
            open_cases=tx.session.scalars(open_cases).all() if complaint.is_waiting else [],
            lines=entries.read(tx, complaint.id),
            messages=messages_of(tx, complaint.id),
            dismissal=posted if isinstance(posted, DismissForm) else DismissForm(None),
            attachment=posted if isinstance(posted, AttachForm) else AttachForm(None),
        )


@blueprint.get("/complaints/<reference>/photos/<int:file_id>")
@allow(*STAFF)
def photo(reference: str, file_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        return attachment_response(tx, complaint_or_404(tx, reference).id, file_id, PHOTO)


def _attach(tx: Transaction, complaint: Complaint, case: str, actor: str) -> None:
    if not (file := find_by_reference(tx, CaseFile, case)):
        raise Refusal("complaints.no_such_case", field="case")
    intake.attach(tx, complaint, file, actor)
    if complaint.location and file.location:
        here, there = (spot_of(tx, each.id, each.location) for each in (complaint, file))
        if not nearness(here, there):
            flash(say("complaints.other_place", complaint=complaint, file=file), "error")


def _dismiss(tx: Transaction, complaint: Complaint, reason: str, actor: str) -> None:
    grounds.check(tx, reviews.incident_of(tx, complaint), None, reason, field="reason")
    intake.dismiss(tx, complaint, reason, actor)
    reviews.compare_dismissal(tx, complaint)


def _restore(tx: Transaction, complaint: Complaint, reason: str, actor: str) -> None:
    intake.restore(tx, complaint, reason, actor)
    reviews.compare_dismissal(tx, complaint)


#: Each step's form, the action that is given the form's fields by name, and what is then said.
_STEPS: dict[str, tuple[type[Form], Callable[..., None], str]] = {
    "dismiss": (DismissForm, _dismiss, "complaints.dismissed"),
    "attach": (AttachForm, _attach, "complaints.attached"),
    "restore": (ReasonForm, _restore, "complaints.restored"),
}


@blueprint.post("/complaints/<reference>/<step>")
@allow(*DESK)
def decide(reference: str, step: str) -> ResponseReturnValue:
    form_class, act, sentence = _STEPS.get(step) or abort(404)
    form = form_class()
    if form.saves(lambda tx: act(tx, complaint_or_404(tx, reference), actor=actor(), **form.data)):
        return done(say(sentence), ".show", reference=reference)
    return show(reference, form)
