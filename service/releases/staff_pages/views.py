"""One release's page, and the actions on it."""

from collections.abc import Callable

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from service.core.installation import Transaction
from service.core.journal import entries
from service.releases import closing, confirmations, hazard_class, pdfs, responsible_party, updates
from service.releases.forms import CallForm
from service.releases.link_holders import LETTER
from service.releases.lookup import release_or_404
from service.releases.models import Release
from service.releases.reporter_messages import private_path
from service.releases.staff_pages.forms import (
    ClassForm,
    FacilityForm,
    PaperForm,
    ResponsiblePartyForm,
    WaiverForm,
)
from service.releases.staff_pages.release_page import page_context
from service.toolkit.photos.intake import PHOTO
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, RESPONDERS, STAFF, actor, allow
from service.toolkit.web.files import attachment_response, takes_uploads, uploaded_scan
from service.toolkit.web.forms import Form

blueprint = Blueprint("release", __name__, url_prefix="/staff/releases/<reference>")


@blueprint.get("")
@allow(*STAFF)
def show(reference: str, posted: Form | None = None) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        release = release_or_404(tx, reference)
        page = f"pages/staff/{'release_stub' if release.disposed_at else 'release'}.html"
        return render_template(page, **page_context(tx, release, posted)), 422 if posted else 200


def act(
    reference: str, form: Form, action: Callable[[Transaction, Release], str | None], done: str = ""
) -> ResponseReturnValue:
    """Do it and go back to the page, or show the page with what was typed and what is wrong.

    An action that returns words says those in place of `done`.
    """
    if form.validate():
        with form.refusals():
            with current_installation().writing() as tx:
                release = release_or_404(tx, reference)
                with closing.kept_true(tx, release):
                    said = action(tx, release)
            if said or done:
                flash(said or done)
            return redirect(url_for("release.show", reference=reference), 303)
    return show(reference, form)


@blueprint.post("/class")
@allow(*RESPONDERS)
def reclassify(reference: str) -> ResponseReturnValue:
    form = ClassForm()
    return act(
        reference,
        form,
        lambda tx, release: hazard_class.reclassify(tx, release, actor=actor(), **form.data),
        "The class is saved.",
    )


@blueprint.post("/send-now")
@allow(*DESK)
def send_now(reference: str) -> ResponseReturnValue:
    return act(
        reference,
        Form(),
        lambda tx, release: updates.send_now(tx, release, actor()),
        "The notices are queued.",
    )


@blueprint.post("/party")
@allow(*DESK)
def name_party(reference: str) -> ResponseReturnValue:
    form = ResponsiblePartyForm()
    return act(
        reference,
        form,
        lambda tx, release: responsible_party.name_party(tx, release, actor(), **form.data),
        "The responsible party is named.",
    )


@blueprint.post("/facility")
@allow(*DESK)
def set_facility(reference: str) -> ResponseReturnValue:
    form = FacilityForm()

    def save(tx: Transaction, release: Release) -> None:
        updates.add_details(tx, release, updates.Details(**form.data), actor())

    return act(reference, form, save, "The facility is saved.")


@blueprint.post("/call")
@allow(*RESPONDERS)
def record_call(reference: str) -> ResponseReturnValue:
    form = CallForm()
    return act(
        reference, form, lambda tx, release: form.record(tx, release, actor()), "It is recorded."
    )


@blueprint.post("/waiver")
@allow(*DESK)
def waive(reference: str) -> ResponseReturnValue:
    form = WaiverForm()
    return act(
        reference,
        form,
        lambda tx, release: responsible_party.waive(tx, release, form.data["why"], actor()),
        "The confirmation is waived, and the reminders have stopped.",
    )


@blueprint.post("/paper")
@allow(*DESK)
@takes_uploads
def record_paper(reference: str) -> ResponseReturnValue:
    form = PaperForm()
    scan = uploaded_scan()

    def save(tx: Transaction, release: Release) -> None:
        said = {name: form.data[name] for name in ("signed_by", "actions_taken", "prevention")}
        statement = confirmations.Statement(**said)
        confirmations.confirm_on_paper(
            tx, release, statement, form.data["received_on"], scan, actor()
        )

    return act(reference, form, save, "The paper confirmation is recorded.")


@blueprint.post("/letter.pdf")
@allow(*DESK)
def chasing_letter(reference: str) -> ResponseReturnValue:
    installation = current_installation()
    with installation.writing() as tx:
        release = release_or_404(tx, reference)
        entries.append(tx, release.id, "letter_printed", actor())
        document = pdfs.chasing_letter(
            tx, release, installation.url(private_path(tx, release, LETTER))
        )
    return document.response(installation)


@blueprint.get("/record.pdf")
@allow(*STAFF)
def site_record(reference: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        document = pdfs.site_record(tx, release_or_404(tx, reference))
    return document.response(current_installation())


@blueprint.get("/files/<int:file_id>")
@allow(*STAFF)
def file(reference: str, file_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        return attachment_response(
            tx, release_or_404(tx, reference).id, file_id, PHOTO, *confirmations.FILES
        )
