"""One release's page, and the actions on it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries
from service.releases import closing, confirmations, hazard_class, pdfs, responsible_party, updates
from service.releases.complainants import is_withheld, may_know_complainants
from service.releases.forms import CallForm
from service.releases.link_holders import LETTER
from service.releases.lookup import release_or_404
from service.releases.models import Release
from service.releases.reporter_messages import private_path
from service.releases.staff_pages import forms
from service.releases.staff_pages.release_page import everything_shown
from service.releases.witness_privacy import NamelessView, WholeView, view_for_operator
from service.toolkit.photos.intake import PHOTO
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, RESPONDERS, STAFF, actor, allow
from service.toolkit.web.files import attachment_response, takes_uploads, uploaded_scan
from service.toolkit.web.forms import Form, done

blueprint = Blueprint("release", __name__, url_prefix="/staff/releases/<reference>")

Action = Callable[[Transaction, Release, Any], str]
View = Callable[[str], ResponseReturnValue]


@blueprint.app_template_global()
def hides_complainant(record_id: int | None) -> bool:
    """For a row of any list, which may give the address of someone who complained."""
    if not record_id or may_know_complainants():
        return False
    with current_installation().reading() as tx:
        return is_withheld(tx, record_id)


@blueprint.get("")
@allow(*STAFF)
def show(reference: str, posted: Form | None = None) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        release = release_or_404(tx, reference)
        page = f"pages/staff/{'release_stub' if release.disposed_at else 'release'}.html"
        return render_template(
            page, **everything_shown(tx, release, posted)
        ), 422 if posted else 200


def act(
    reference: str, form: Form, action: Callable[[Transaction, Release], str]
) -> ResponseReturnValue:
    """Do it and flash what it returns, or show the page with what was typed and what is wrong."""
    if form.validate():
        with form.refusals():
            with current_installation().writing() as tx:
                release = release_or_404(tx, reference)
                with closing.kept_true(tx, release):
                    said = action(tx, release)
            return done(said, "release.show", reference=reference)
    return show(reference, form)


def with_form(form_class: type[Form], prefix: str = "") -> Callable[[Action], View]:
    """Makes a view that calls `act` out of a function of the transaction, release and form."""

    def decorate(action: Action) -> View:
        @wraps(action)
        def view(reference: str) -> ResponseReturnValue:
            form = form_class(prefix=prefix)
            return act(reference, form, lambda tx, release: action(tx, release, form))

        return view

    return decorate


@blueprint.post("/class")
@allow(*RESPONDERS)
@with_form(forms.ClassForm)
def reclassify(tx: Transaction, release: Release, form: Form) -> str:
    hazard_class.reclassify(tx, release, actor=actor(), **form.data)
    return say("release_done.reclassified")


@blueprint.post("/send-now")
@allow(*DESK)
@with_form(Form)
def send_now(tx: Transaction, release: Release, _form: Form) -> str:
    updates.send_now(tx, release, actor())
    return say("release_done.notices_queued")


@blueprint.post("/party")
@allow(*DESK)
@with_form(forms.ResponsiblePartyForm)
def name_party(tx: Transaction, release: Release, form: Form) -> str:
    responsible_party.name_party(tx, release, actor(), **form.data)
    return say("release_done.party_named")


@blueprint.post("/facility")
@allow(*DESK)
@with_form(forms.FacilityForm)
def set_facility(tx: Transaction, release: Release, form: Form) -> str:
    updates.add_details(tx, release, updates.Details(**form.data), actor())
    return say("release_done.facility_saved")


@blueprint.post("/call")
@allow(*RESPONDERS)
@with_form(CallForm)
def record_call(tx: Transaction, release: Release, form: CallForm) -> str:
    form.record(tx, release, actor())
    return say("release_done.call_recorded")


@blueprint.post("/waiver")
@allow(*DESK)
@with_form(forms.WaiverForm)
def waive(tx: Transaction, release: Release, form: Form) -> str:
    responsible_party.waive(tx, release, form.data["why"], actor())
    return say("release_done.waived")


@blueprint.post("/paper")
@allow(*DESK)
@takes_uploads
def record_paper(reference: str) -> ResponseReturnValue:
    form, scan = forms.PaperForm(), uploaded_scan()

    def save(tx: Transaction, release: Release) -> str:
        said = {name: form.data[name] for name in ("signed_by", "actions_taken", "prevention")}
        statement, received_on = confirmations.Statement(**said), form.data["received_on"]
        confirmations.confirm_on_paper(tx, release, statement, received_on, scan, actor())
        return say("release_done.paper_recorded")

    return act(reference, form, save)


@blueprint.post("/letter.pdf")
@allow(*DESK)
def chasing_letter(reference: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        release = release_or_404(tx, reference)
        entries.append(tx, release.id, "letter_printed", actor())
        link = tx.url(private_path(tx, release, LETTER))
        document = pdfs.chasing_letter(tx, view_for_operator(tx, release).release, link)
    return document.response(current_installation())


@blueprint.get("/record.pdf")
@allow(*STAFF)
def site_record(reference: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        release = release_or_404(tx, reference)
        view = NamelessView if is_withheld(tx, release.id) else WholeView
        document = view(tx, release).site_record()
    return document.response(current_installation())


@blueprint.get("/files/<int:file_id>")
@allow(*STAFF)
def file(reference: str, file_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        release = release_or_404(tx, reference)
        return attachment_response(tx, release.id, file_id, PHOTO, *confirmations.FILES)
