"""The pages behind a reporter's private link. A GET changes nothing: mail scanners follow links."""

from dataclasses import dataclass, replace
from typing import Any

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.attachments import attachments_of
from service.core.journal.models import Attachment
from service.core.obligations.ledger import obligations_of
from service.core.outbox.queue import messages_of
from service.releases import (
    confirmations,
    pdfs,
    reporter_messages,
    responsible_party,
    texting_consent,
    updates,
)
from service.releases.delivery_status import delivery_statuses, lead_is_silent
from service.releases.forms import (
    CallBackForm,
    CallForm,
    ConfirmationForm,
    DetailsForm,
    PreventionForm,
    TextsForm,
    fingerprint,
    is_as_shown,
    uploaded_photos,
)
from service.releases.link_holders import LETTER, link_or_404
from service.releases.lookup import live_among
from service.releases.masking import masked
from service.releases.models import Correspondent, Release
from service.releases.notices import alert_of
from service.releases.page_context import PageContext, blank_call_form, page_context_of
from service.releases.reporter_pages.amending import amend
from service.releases.witness_privacy import (
    PARTY,
    REPORTER,
    AccusedView,
    NamelessView,
    WholeView,
    view_for,
)
from service.toolkit.photos import intake as photos
from service.toolkit.photos.from_forms import promised, visitor
from service.toolkit.photos.intake import PHOTO
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.files import attachment_response, takes_uploads
from service.toolkit.web.forms import form_page
from workflows.releases.duties import CONFIRMATION, RETENTION


@dataclass(frozen=True)
class Visit:
    token: str
    release: Release
    #: The address to which this link was sent, if it was sent.
    holder: Correspondent | None
    is_party: bool
    #: The link's own word for its holder.
    held_by: str
    view: WholeView

    @property
    def is_accused(self) -> bool:
        return isinstance(self.view, AccusedView)

    @property
    def is_nameless(self) -> bool:
        return isinstance(self.view, NamelessView)

    @property
    def actor(self) -> str:
        return PARTY if self.is_party else REPORTER

    @property
    def is_offered_texts(self) -> bool:
        release = self.release
        is_disowned = any(
            row.disowned_at for row in release.correspondents if row.address == release.call_only
        )
        may_offer = texting_consent.may_offer(release, release.reporter_phone)
        return may_offer and not (self.is_party or is_disowned)

    @property
    def is_responsible(self) -> bool:
        """Whether the confirmation and the site's record are this visitor's to write."""
        release = self.release
        return self.is_party or (not release.party_name and release.someone_responsible)


def open_link(tx: Transaction, token: str, *, disowned_too: bool = False) -> Visit:
    link = link_or_404(tx, reporter_messages.LINK_PURPOSE, token)
    release = tx.session.get_one(Release, link.record_id)
    holder = next((row for row in release.correspondents if row.address == link.holder), None)
    if holder and holder.disowned_at and not disowned_too:
        abort(redirect(url_for("private.not_me", token=token), 303))
    is_party = link.holder == LETTER or bool(holder and holder.of_party)
    return Visit(token, release, holder, is_party, link.holder, view_for(tx, release, link.holder))


def use_link(tx: Transaction, token: str, *, as_responsible: bool = False) -> Visit:
    """For a POST, which shows that a person holds the address."""
    visit = open_link(tx, token)
    if as_responsible and not visit.is_responsible:
        abort(403, say("release_refusals.only_the_responsible"))
    if visit.holder:
        responsible_party.heard_from(tx, visit.release, visit.holder)
    return visit


def _shots(tx: Transaction, visit: Visit) -> list[photos.Shot]:
    """A bystander's photo shows where they stood."""
    return photos.gallery(tx, visit.release.id, actor=PARTY if visit.is_accused else None)


def _page_context(tx: Transaction, visit: Visit) -> PageContext:
    whole, hide = page_context_of(tx, visit.release), visit.view.hide
    calls = [
        replace(call, answered=masked(call.answered, str, note=hide(call.answered.note)))
        if call.answered and (visit.is_nameless or call.answered.recorded_by != visit.actor)
        else call
        for call in whole.calls
    ]
    return replace(whole, place=visit.view.place, shots=_shots(tx, visit), calls=calls)


def _signed_papers(tx: Transaction, visit: Visit) -> list[tuple[Attachment, int]]:
    """The PDFs that this visitor may have, each with the id of its confirmation."""
    release = visit.release
    seen = {row.id for row in visit.view.release.confirmations if visit.is_responsible}
    rows = (row for row in release.confirmations if row.id in seen)
    ids = {pdfs.confirmation_filename(release, row): row.id for row in rows}
    files = attachments_of(tx, release.id, confirmations.PDF)
    return [(file, ids[file.filename]) for file in files if file.filename in ids]


blueprint = Blueprint("private", __name__, url_prefix="/r/<token>")

#: The fields of the details form that open filled in.
_FILLED_IN = ("location", "amount", "reached_water", "facility_name", "reporter_responsible")


def show(tx: Transaction, visit: Visit, page: str, **more: Any) -> ResponseReturnValue:
    release = visit.view.release
    obligations = obligations_of(tx, release.id)
    return form_page(
        f"pages/reporter/{page}.html",
        more.pop("form", None),
        visit=visit,
        release=release,
        now=tx.now,
        confirmation=live_among(obligations, CONFIRMATION),
        retention=live_among(obligations, RETENTION),
        **more,
    )


def back(token: str, done: str) -> ResponseReturnValue:
    return redirect(url_for(".status", token=token, done=done), 303)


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
            delivery_statuses=delivery_statuses(tx, release),
            alert=alert_of(tx, release),
            lead_is_silent=lead_is_silent(tx, release),
            files=[file for file, _ in _signed_papers(tx, visit)],
            passed_on=messages_of(tx, release.id, confirmations.CONFIRMED),
            done=request.args.get("done"),
            page_context=_page_context(tx, visit),
            form=form or blank_call_form(tx),
        )


@blueprint.post("/mine")
@allow(Caller.LINK)
def mine(token: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        use_link(tx, token)
    return back(token, "mine")


@blueprint.post("/texts")
@allow(Caller.LINK)
def texts(token: str) -> ResponseReturnValue:
    wants_texts = TextsForm().data["wants_texts"]
    with current_installation().writing() as tx:
        visit = use_link(tx, token)
        if wants_texts and visit.is_offered_texts:
            same_number = updates.Details(reporter_phone=visit.release.reporter_phone)
            amend(tx, visit.release, same_number, wants_texts, visit.actor)
    return back(token, "texts")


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


@blueprint.route("/details", methods=["GET", "POST"])
@allow(Caller.LINK)
@takes_uploads
def details(token: str) -> ResponseReturnValue:
    installation = current_installation()
    form, uploads = DetailsForm(), uploaded_photos()
    shown = request.form.get("shown", "")[:500]
    if form.validate_on_submit():
        for name in _FILLED_IN:
            # Left as it was shown, it must not undo a correction that was made meanwhile.
            if is_as_shown(shown, name, form[name].data):
                form[name].data = None
        with form.refusals():
            with installation.writing() as tx:
                visit = use_link(tx, token)
                if visit.is_party:
                    # Theirs is not the word that makes the reporter no bystander.
                    form.reporter_responsible.data = None
                sent = photos.take_held(tx, token) + uploads
                updates.add_details(tx, visit.release, form.details(len(sent)), visit.actor)
                photos.keep_uploads(tx, visit.release.id, sent, visit.actor, sender=visitor())
                is_whole = photos.has_all(tx, visit.release.id, promised())
            return back(token, "details" if is_whole else "photos_lost")
    with installation.writing() if uploads else installation.reading() as tx:
        visit = open_link(tx, token)
        if uploads:
            photos.hold(tx, token, uploads, visitor())
        release = visit.view.release
        current = {name: getattr(release, name) for name in _FILLED_IN}
        current["amount"] = confirmations.facts_to_sign(release)["amount"]
        form = form if form.errors else DetailsForm(data=current)
        shown = shown or fingerprint(current)
        held = photos.held_digests(tx, token)
        return show(tx, visit, "details", form=form, held=held, shown=shown)


@blueprint.route("/confirm", methods=["GET", "POST"])
@allow(Caller.LINK)
def confirm(token: str) -> ResponseReturnValue:
    installation = current_installation()
    if (form := ConfirmationForm()).validate_on_submit():
        with form.refusals(), installation.writing() as tx:
            visit = use_link(tx, token, as_responsible=True)
            form.catch_up(confirmations.facts_to_sign(visit.view.release))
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
            facts = confirmations.facts_to_sign(release)
            form = ConfirmationForm.showing(facts, prevention=release.prevention)
            for signed in release.confirmations[-1:]:
                form.description.data = signed.description
                form.actions_taken.data = signed.actions_taken
        return show(tx, visit, "confirm", form=form)


@blueprint.route("/call-back", methods=["GET", "POST"])
@allow(Caller.LINK)
def call_back(token: str) -> ResponseReturnValue:
    """Only to mend what the form could not use."""
    installation, form = current_installation(), CallBackForm()
    is_sent = form.validate_on_submit()
    with installation.writing() if is_sent else installation.reading() as tx:
        visit = use_link(tx, token) if is_sent else open_link(tx, token)
        unusable = visit.view.release.unusable_answers or {}
        wrong = [] if visit.is_party else [name for name in unusable if name in form]
        if is_sent and wrong:
            mended = updates.Details(**{name: form.data[name] for name in wrong})
            amend(tx, visit.release, mended, form.data["wants_texts"], visit.actor)
        if is_sent or not wrong:
            return back(token, "details" if wrong else "")
        if not form.errors:
            form = CallBackForm(None, data=unusable, wants_texts=visit.release.wants_texts)
        return show(tx, visit, "call_back", form=form, wrong=wrong)


@blueprint.route("/prevention", methods=["GET", "POST"])
@allow(Caller.LINK)
def prevention(token: str) -> ResponseReturnValue:
    installation = current_installation()
    if (form := PreventionForm()).validate_on_submit():
        with installation.writing() as tx:
            visit = use_link(tx, token, as_responsible=True)
            said = visit.view.unmasked(form.data)
            updates.record_prevention(tx, visit.release, said["prevention"], visit.actor)
        return back(token, "prevention")
    with installation.reading() as tx:
        visit = open_link(tx, token)
        if not visit.is_responsible:
            return back(token, "")
        form = form if form.errors else PreventionForm(obj=visit.view.release)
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
        if file_id not in signed or not (visit.is_nameless or visit.is_accused):
            return attachment_response(tx, visit.release.id, file_id, PHOTO, confirmations.PDF)
        # The one on file may name or quote the reporter.
        document = visit.view.confirmation(signed[file_id])
    return document.response(current_installation())
