"""Seeing a release through: notes, photos, cleanup, chasing, corrections, links and closing."""

import sqlalchemy as sa
from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.releases import (
    cleanup,
    closing,
    confirmation_reminders,
    corrections,
    link_holders,
    notes,
)
from service.releases.cleanup import Work
from service.releases.duplicate_reports import groups
from service.releases.forms import uploaded_photos
from service.releases.inbound_sms.models import Conversation
from service.releases.lookup import release_or_404
from service.releases.models import Release
from service.releases.page_context import scene_of
from service.releases.staff_pages.forms import (
    WORK_FORMS,
    CloseForm,
    CorrectionForm,
    NoteForm,
    PhotosForm,
    ReopenForm,
)
from service.releases.staff_pages.views import act
from service.toolkit.photos.intake import keep_uploads
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, RESPONDERS, actor, allow
from service.toolkit.web.files import takes_uploads
from service.toolkit.web.forms import Form
from workflows.common.addresses import show_phone

blueprint = Blueprint("upkeep", __name__, url_prefix="/staff/releases/<reference>")


@blueprint.post("/notes")
@allow(*RESPONDERS)
def add_note(reference: str) -> ResponseReturnValue:
    form = NoteForm()
    return act(
        reference,
        form,
        lambda tx, release: notes.add_note(tx, release, form.data["note"], actor()),
        "The note is saved.",
    )


@blueprint.post("/photos")
@allow(*RESPONDERS)
@takes_uploads
def add_photos(reference: str) -> ResponseReturnValue:
    uploads = uploaded_photos()

    def keep(tx: Transaction, release: Release) -> None:
        if not uploads:
            raise Refusal("Choose at least one photo.", field="photos")
        keep_uploads(tx, release.id, uploads, actor(), rationed=False)

    done = "Received. Each photo appears below once it is ready, or the reason why it cannot."
    return act(reference, PhotosForm(None), keep, done)


@blueprint.post("/containment", defaults={"work": Work.CONTAINMENT})
@blueprint.post("/cleanup", defaults={"work": Work.CLEANUP})
@allow(*RESPONDERS)
def record_work(reference: str, work: Work) -> ResponseReturnValue:
    if "withdraw" in request.form:
        return act(
            reference,
            Form(),
            lambda tx, release: cleanup.withdraw(tx, release, work, actor()),
            f"The finding of {work} is withdrawn.",
        )
    form = WORK_FORMS[work](prefix=f"{work}_")

    def save(tx: Transaction, release: Release) -> None:
        finding = form.finding(cleanup.findings_of(tx, release).get(work), tx.town.zone)
        cleanup.record(tx, release, work, finding, actor())

    return act(reference, form, save, f"The {work} is recorded.")


@blueprint.post("/close")
@allow(*DESK)
def close(reference: str) -> ResponseReturnValue:
    form = CloseForm(prefix="close_")
    return act(
        reference,
        form,
        lambda tx, release: closing.close(tx, release, form.data["reason"], actor()),
        "It is closed.",
    )


@blueprint.post("/reopen")
@allow(*DESK)
def reopen(reference: str) -> ResponseReturnValue:
    form = ReopenForm(prefix="reopen_")
    return act(
        reference,
        form,
        lambda tx, release: closing.reopen(tx, release, form.data["reason"], actor()),
        "It is open again. Nobody was paged.",
    )


@blueprint.post("/remind")
@allow(*DESK)
def remind(reference: str) -> ResponseReturnValue:
    def send(tx: Transaction, release: Release) -> str:
        if not (reached := confirmation_reminders.remind_now(tx, release, actor())):
            return "A reminder was queued in the last few minutes, so no second one was."
        return f"A reminder is queued for {' and '.join(show_phone(r.address) for r in reached)}."

    return act(reference, Form(), send)


@blueprint.post("/revoke-link")
@allow(*DESK)
def revoke_link(reference: str) -> ResponseReturnValue:
    handle, send_fresh = request.form.get("link", ""), "send_fresh" in request.form

    def revoke(tx: Transaction, release: Release) -> str:
        match link_holders.revoke(tx, release, handle, actor(), send_fresh=send_fresh):
            case None:
                return "That link was already revoked."
            case True:
                return "The link is revoked, and a fresh one is queued for its holder."
            case _ if send_fresh:
                return (
                    "The link is revoked, but no fresh one could be sent: its holder asked us to "
                    "stop, is no longer a contact, or has had all the messages allowed today."
                )
            case _:
                return "The link is revoked."

    return act(reference, Form(), revoke)


@blueprint.route("/correct", methods=["GET", "POST"])
@allow(*DESK)
def correct(reference: str) -> ResponseReturnValue:
    installation, form = current_installation(), CorrectionForm()
    back = redirect(url_for("release.show", reference=reference), 303)
    if form.validate_on_submit():
        with form.refusals():
            with installation.writing() as tx:
                said = _correct(tx, release_or_404(tx, reference), form)
            flash(said)
            return back
    with installation.reading() as tx:
        release = release_or_404(tx, reference)
        if release.disposed_at and not form.errors:
            return back
        if not form.errors:
            form = CorrectionForm.showing(CorrectionForm.values_of(release, tx.town.zone))
        page = render_template(
            "pages/staff/correct.html", release=release, scene=scene_of(tx, release), form=form
        )
        return page, 422 if form.errors else 200


def _correct(tx: Transaction, release: Release, form: CorrectionForm) -> str:
    edits, hazard_class = form.edits(release, tx.town.zone), release.hazard_class
    if not (was := corrections.correct(tx, release, edits, form.data["reason"], actor())):
        return "The report already says that, so nothing was changed."
    if "notified_at" in was:
        groups.redate(tx, release)
    if "reporter_phone" in was:
        # Or the wrong number could text STATUS, and be given a new link.
        theirs = {"sender": was["reporter_phone"], "release_id": release.id}
        tx.session.execute(sa.delete(Conversation).filter_by(**theirs))
    if release.hazard_class is not hazard_class:
        return f"The report is corrected, and that raised its class to {release.hazard_class}."
    return f"The report is corrected. Its class is still {hazard_class}."
