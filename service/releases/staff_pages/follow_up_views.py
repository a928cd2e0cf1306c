"""Seeing a release through: notes, photos, cleanup, chasing, corrections, links and closing."""

from functools import partial

import sqlalchemy as sa
from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.releases import closing, confirmation_reminders, corrections, link_holders, notes
from service.releases.closing import Work
from service.releases.duplicate_reports import groups
from service.releases.forms import NoteForm, uploaded_photos
from service.releases.inbound_sms.models import Conversation
from service.releases.lookup import release_or_404
from service.releases.models import Release
from service.releases.page_context import page_context_of
from service.releases.staff_pages import forms, taking_back
from service.releases.staff_pages.views import act, with_form, with_who_was_told
from service.toolkit.photos.intake import keep_uploads
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, RESPONDERS, actor, allow
from service.toolkit.web.files import takes_uploads
from service.toolkit.web.forms import Form, done, form_page

blueprint = Blueprint("upkeep", __name__, url_prefix="/staff/releases/<reference>")


@blueprint.post("/notes")
@allow(*RESPONDERS)
@with_form(NoteForm)
def add_note(tx: Transaction, release: Release, form: Form) -> str:
    notes.add_note(tx, release, form.data["note"], actor())
    return say("release_done.note_saved")


@blueprint.post("/photos")
@allow(*RESPONDERS)
@takes_uploads
def add_photos(reference: str) -> ResponseReturnValue:
    uploads = uploaded_photos()

    def keep(tx: Transaction, release: Release) -> str:
        if not uploads:
            raise Refusal("release_forms.photos", field="photos")
        keep_uploads(tx, release.id, uploads, actor(), rationed=False)
        return say("release_done.photos_received")

    return act(reference, forms.PhotosForm(None), keep)


@blueprint.post("/containment", defaults={"work": Work.CONTAINMENT})
@blueprint.post("/cleanup", defaults={"work": Work.CLEANUP})
@allow(*RESPONDERS)
def record_work(reference: str, work: Work) -> ResponseReturnValue:
    form = forms.WorkForm(prefix=f"{work}_")

    def save(tx: Transaction, release: Release) -> str:
        finding = form.finding(closing.findings_of(tx, release).get(work), tx.town.zone)
        closing.record(tx, release, work, finding, actor())
        return say("release_done.work_recorded", work=work)

    return act(reference, form, save)


@blueprint.post("/close")
@allow(*DESK)
@with_form(forms.CloseForm, prefix="close_")
def close(tx: Transaction, release: Release, form: Form) -> str:
    if not closing.close(tx, release, form.data["reason"], actor()):
        return say("follow_up.was_closed")
    return say("release_done.closed")


@blueprint.post("/reopen")
@allow(*DESK)
@with_form(forms.ReopenForm, prefix="reopen_")
def reopen(tx: Transaction, release: Release, form: Form) -> str:
    if not closing.reopen(tx, release, form.data["reason"], actor()):
        return say("follow_up.was_open")
    return say("release_done.reopened")


@blueprint.post("/remind")
@allow(*DESK)
@with_form(Form)
def remind(tx: Transaction, release: Release, _form: Form) -> str:
    if not (reached := confirmation_reminders.remind_now(tx, release, actor())):
        return say("release_done.just_reminded")
    return say("release_done.reminded", to=reached)


@blueprint.post("/revoke-link")
@allow(*DESK)
@with_form(Form)
def revoke_link(tx: Transaction, release: Release, _form: Form) -> str:
    handle, send_fresh = request.form.get("link", ""), "send_fresh" in request.form
    is_sent = link_holders.revoke(tx, release, handle, actor(), send_fresh=send_fresh)
    if is_sent is None:
        return say("release_done.already_revoked")
    if is_sent:
        return say("release_done.link_replaced")
    if send_fresh:
        return say("release_done.link_not_replaced")
    return say("release_done.link_revoked")


@blueprint.post(f"/take-back/<any({', '.join(taking_back.BY_RESPONDERS)}):finding>")
@allow(*RESPONDERS)
def take_back_finding(reference: str, finding: str) -> ResponseReturnValue:
    return _take_back(reference, taking_back.BY_RESPONDERS[finding])


@blueprint.post(f"/take-back/<any({', '.join(taking_back.BY_THE_DESK)}):entry>")
@allow(*DESK)
def take_back(reference: str, entry: str) -> ResponseReturnValue:
    return _take_back(reference, taking_back.BY_THE_DESK[entry])


def _take_back(reference: str, action: taking_back.TakeBack) -> ResponseReturnValue:
    form = forms.TakeBackForm()
    said = form.data["which"], form.data["reason"], actor()
    return act(reference, form, lambda tx, release: action(tx, release, *said))


@blueprint.route("/correct", methods=["GET", "POST"])
@allow(*DESK)
def correct(reference: str) -> ResponseReturnValue:
    installation, form = current_installation(), forms.CorrectionForm()
    if form.validate_on_submit():
        with form.refusals():
            with installation.writing() as tx:
                release = release_or_404(tx, reference)
                said = with_who_was_told(tx, release, partial(_correct, form=form))
            return done(said, "release.show", reference=reference)
    with installation.reading() as tx:
        release = release_or_404(tx, reference)
        if not form.errors:
            if release.disposed_at:
                return redirect(url_for("release.show", reference=reference), 303)
            form = form.showing(form.values_of(release, tx.town.zone))
        context = page_context_of(tx, release)
        return form_page("pages/staff/correct.html", form, release=release, page_context=context)


def _correct(tx: Transaction, release: Release, form: forms.CorrectionForm) -> str:
    edits, hazard_class = form.edits(release, tx.town.zone), release.hazard_class
    if not (was := corrections.correct(tx, release, edits, form.data["reason"], actor())):
        return say("release_done.nothing_corrected")
    if "notified_at" in was:
        groups.redate(tx, release)
    if "reporter_phone" in was:
        # Or the wrong number could text STATUS, and be given a new link.
        theirs = {"sender": was["reporter_phone"], "release_id": release.id}
        tx.session.execute(sa.delete(Conversation).filter_by(**theirs))
    if release.hazard_class is not hazard_class:
        return say("release_done.corrected_and_raised", hazard_class=release.hazard_class)
    return say("release_done.corrected", hazard_class=hazard_class)
