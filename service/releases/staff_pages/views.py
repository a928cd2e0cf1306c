"""A release's page, the small pages that it leads to, and the actions on them."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import Blueprint, current_app, g, render_template, request
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries
from service.releases import (
    closing,
    confirmations,
    hazard_class,
    responsible_party,
    signed_files,
    updates,
)
from service.releases.chase_news import UNTOLD
from service.releases.chasing_letters import print_letter
from service.releases.closing import Work
from service.releases.complainants import is_withheld, may_know_complainants
from service.releases.forms import CallForm
from service.releases.issued_papers import CHASE_TOLD
from service.releases.lookup import release_or_404
from service.releases.models import Release
from service.releases.notices import notices_of
from service.releases.pdfs import ReleasePaper
from service.releases.staff_pages import facility_choice, forms
from service.releases.staff_pages.facility_choice import FacilityForm
from service.releases.staff_pages.release_page import at_a_glance, everything_shown
from service.releases.witness_privacy import NamelessView, WholeView
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, RESPONDERS, STAFF, actor, allow, callers_of
from service.toolkit.web.files import takes_uploads, uploaded_scan
from service.toolkit.web.forms import Form, done
from workflows.releases.facility_matching import name_key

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


_FOR_STAFF = (
    *("alert", "call", "confirmation", "notes", "site-record", "resource-areas", "exemption"),
    *("same-spill", "timeline", "links", "copies"),
)
_FOR_RESPONDERS = ("class", "photos", *Work)
_FOR_THE_DESK = ("party", "paper", "waiver", "letter", "facility", "close", "reopen")
_FOR_IMPORTED = ("notes", "photos", "facility", "same-spill", "timeline", "copies")
#: The endpoint of each small page. One that has a form takes it at the same address.
_PAGES = (
    dict.fromkeys(_FOR_STAFF, "release.staff_page")
    | dict.fromkeys(_FOR_RESPONDERS, "release.responders_page")
    | dict.fromkeys(_FOR_THE_DESK, "release.desk_page")
)


def _one_of(pages: tuple[str, ...]) -> str:
    return f"/<any({', '.join(repr(str(page)) for page in pages)}):page>"


@blueprint.get("")
@allow(*STAFF)
def show(reference: str) -> ResponseReturnValue:
    return render_page(reference)


@blueprint.get(_one_of(_FOR_STAFF))
@allow(*STAFF)
def staff_page(reference: str, page: str) -> ResponseReturnValue:
    return render_page(reference, page)


@blueprint.get(_one_of(_FOR_RESPONDERS))
@allow(*RESPONDERS)
def responders_page(reference: str, page: str) -> ResponseReturnValue:
    return render_page(reference, page)


@blueprint.get(_one_of(_FOR_THE_DESK))
@allow(*DESK)
def desk_page(reference: str, page: str) -> ResponseReturnValue:
    return render_page(reference, page)


def render_page(reference: str, page: str = "", posted: Form | None = None) -> ResponseReturnValue:
    """One of the small pages, or else the release's own."""
    with current_installation().reading() as tx:
        release = release_or_404(tx, reference)
        if release.is_imported and page not in _FOR_IMPORTED:
            page = ""
        shown = everything_shown(tx, release, posted) | {"release_pages": _PAGES}
        if release.disposed_at:
            template = "release_stub"
        elif page in _PAGES and g.role in callers_of(current_app.view_functions[_PAGES[page]]):
            template = f"release/{'work' if page in list(Work) else page}"
            shown |= facility_choice.facilities_shown(tx, release) if page == "facility" else {}
            shown["page"] = page
        else:
            template = "imported" if release.is_imported else "release"
            shown |= at_a_glance(tx, release, shown)
        return render_template(f"pages/staff/{template}.html", **shown), 422 if posted else 200


def act(
    reference: str, form: Form, action: Callable[[Transaction, Release], str]
) -> ResponseReturnValue:
    """Do it and flash what it returns, or show the form again with what was typed and is wrong."""
    if form.validate():
        with form.refusals():
            with current_installation().writing() as tx:
                release = release_or_404(tx, reference)
                with closing.kept_true(tx, release):
                    said = with_who_was_told(tx, release, action)
            return done(said, "release.show", reference=reference)
    return render_page(reference, request.form.get("page") or request.path.split("/")[-1], form)


def with_who_was_told(
    tx: Transaction, release: Release, action: Callable[[Transaction, Release], str]
) -> str:
    """What the action says, and whether word of a change in the chase could be sent."""
    before = release.record.journal_length
    said = action(tx, release)
    lines = entries.read(tx, release.id, CHASE_TOLD, UNTOLD)
    return " ".join(
        (said, *(tx.installation.renderer.told(each) for each in lines if each.position > before))
    )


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
def reclassify(tx: Transaction, release: Release, form: forms.ClassForm) -> str:
    form.catch_up(form.stored_in(release))
    if "hazard_class" in form.refreshed:
        raise Refusal("follow_up.class_changed_meanwhile", field="hazard_class")
    hazard_class.reclassify(tx, release, actor=actor(), **form.data)
    return say("release_done.reclassified")


@blueprint.post("/send-now")
@allow(*DESK)
@with_form(Form)
def send_now(tx: Transaction, release: Release, _form: Form) -> str:
    before = len(notices_of(tx, release))
    updates.send_now(tx, release, actor())
    if len(notices_of(tx, release)) == before:
        return say("follow_up.no_notice_waited")
    return say("release_done.notices_queued")


@blueprint.post("/party")
@allow(*DESK)
@with_form(forms.ResponsiblePartyForm)
def name_party(tx: Transaction, release: Release, form: forms.ResponsiblePartyForm) -> str:
    form.catch_up(was := form.values_of(release))
    if not responsible_party.name_party(tx, release, actor(), **form.data):
        return say("release_done.nothing_corrected")
    is_renamed = name_key(was["name"]) != name_key(release.party_name)
    kept = [name for name, value in was.items() if value and value == form.data[name]]
    return say("release_done.party_named", was=was["name"], kept=kept if is_renamed else [])


@blueprint.post("/facility")
@allow(*DESK)
@with_form(FacilityForm)
def set_facility(tx: Transaction, release: Release, form: FacilityForm) -> str:
    return facility_choice.save(tx, release, form, actor())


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
        if not confirmations.confirm_on_paper(tx, release, statement, received_on, scan, actor()):
            return say("follow_up.paper_on_file")
        return say("release_done.paper_recorded")

    return act(reference, form, save)


@blueprint.post("/letter.pdf")
@allow(*DESK)
def chasing_letter(reference: str) -> ResponseReturnValue:
    if (form := forms.LetterForm(prefix="letter_")).validate():
        with form.refusals():
            with current_installation().writing() as tx:
                release = release_or_404(tx, reference)
                form.catch_up({"address": release.party_address})
                document = print_letter(tx, release, form.data["address"], actor())
            return document.response(current_installation())
    return render_page(reference, "letter", form)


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
        found = signed_files.fetch(tx, release, file_id, marked="marked" in request.args)
    return found.response(current_installation()) if isinstance(found, ReleasePaper) else found
