"""The private page of a filing. It shows no note, no voided event and no other filing."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.attachments import attachments_of
from service.core.journal.models import Attachment
from service.enforcement.event_log import storage
from service.enforcement.event_log.attachments import FIELD, plans_of
from service.enforcement.event_log.papers import printable
from service.enforcement.event_log.storage import PAPER
from service.releases import texting_consent
from service.releases.forms import TextsForm
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.errors import STORAGE_ERRORS, log_fault
from service.toolkit.web.files import attachment_response, takes_uploads
from service.toolkit.web.forms import done
from service.wetlands.permits import notifications, private_links, public_forms, submissions
from service.wetlands.permits.abutters import papers as abutter_papers
from service.wetlands.permits.lookup import stale_proofs, standing_of
from service.wetlands.permits.models import PermitFile
from service.wetlands.permits.papers import paper_for
from service.wetlands.permits.public_forms import SendingForm
from workflows.wetlands import events
from workflows.wetlands.rules import FilingKind
from workflows.wetlands.status import FilingStatus
from workflows.wetlands.still_needed import open_to, wanted_from_applicant
from workflows.wetlands.submissions import sent_in

blueprint = Blueprint("applicant", __name__, url_prefix="/wetlands/r/<token>")


@blueprint.get("")
@allow(Caller.LINK)
def status(token: str) -> ResponseReturnValue:
    return _page(token, SendingForm())


@blueprint.post("")
@allow(Caller.LINK)
@takes_uploads
def send(token: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        _behind(tx, token)
    form = SendingForm()
    try:
        with form.refusals():
            if form.validate():
                _send(token, form)
                words = current_installation().renderer.phrase("applying", "received")
                return done(words, ".status", token=token)
    except STORAGE_ERRORS:
        log_fault()
        form.form_errors.append(say("applying.not_saved"))
        return _page(token, form), 503
    return _page(token, form), 422


@blueprint.post("/stop")
@allow(Caller.LINK)
def stop(token: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        private_links.mute(tx, *_behind(tx, token))
    return redirect(url_for(".status", token=token), 303)


@blueprint.post("/texts")
@allow(Caller.LINK)
def texts(token: str) -> ResponseReturnValue:
    wants_texts = TextsForm().data["wants_texts"]
    with current_installation().writing() as tx:
        file, holder = _behind(tx, token)
        if wants_texts and _offers_texts(file, holder):
            texting_consent.choose(tx, file, True, holder.role)
            if not file.applicant_email:
                private_links.send_receipt(tx, file)
    return redirect(url_for(".status", token=token, done="texts"), 303)


def _offers_texts(file: PermitFile, holder: private_links.Holder) -> bool:
    is_applicant = holder.role == private_links.APPLICANT
    return is_applicant and texting_consent.may_offer(file, file.applicant_phone)


@blueprint.get("/files/<int:file_id>")
@allow(Caller.LINK)
def own_paper(token: str, file_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        file, _ = _behind(tx, token)
        if all(each.id != file_id for _, papers in _their_own(tx, file) for each in papers):
            abort(404)
        return attachment_response(tx, file.id, file_id, PAPER)


@blueprint.get("/papers/<int:number>.pdf")
@allow(Caller.LINK)
def issued_paper(token: str, number: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        file, _ = _behind(tx, token)
        theirs = {each.number: each for each in notifications.papers_for_applicant(tx, file)}
        paper = printable(tx, file, theirs.get(number) or abort(404), paper_for)
    return paper.response()


@blueprint.get("/abutters/<name>")
@allow(Caller.LINK)
def abutter_paper(token: str, name: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        file, _ = _behind(tx, token)
        if name not in _for_abutters(tx, file, standing_of(tx, file)):
            abort(404)
        return abutter_papers.paper_response(tx, file, name)


def _behind(tx: Transaction, token: str) -> tuple[PermitFile, private_links.Holder]:
    found = private_links.behind(tx, token) if tx.town.wetlands else None
    return found or abort(404, say("apply_refusals.dead_link"))


def _send(token: str, form: SendingForm) -> None:
    installation, papers = current_installation(), plans_of(request.files.getlist(FIELD))
    with installation.reading() as tx:
        once = form.once((token, tx.today), papers)
        if once.earlier_record_id(tx):
            return
    sent_as, words = form.data["sent_as"], form.data["words"]
    with public_forms.spending(public_forms.for_link(token), papers), installation.writing() as tx:
        submissions.send_in(tx, *_behind(tx, token), sent_as, words, papers, once)


def _page(token: str, form: SendingForm) -> str:
    with current_installation().reading() as tx:
        file, holder = _behind(tx, token)
        standing = standing_of(tx, file)
        sent = sent_in(standing.application)
        return render_template(
            "pages/applying/status.html",
            rules=tx.town.wetlands,
            token=token,
            file=file,
            holder=holder,
            offers_texts=_offers_texts(file, holder),
            standing=standing,
            form=form,
            choices=open_to(standing),
            wanted=list(wanted_from_applicant(standing)),
            redo={e.event.name(): facts for e, facts in stale_proofs(tx, file, standing.log)},
            sent_on={each.sent_as: each.entry.on for each in sent if each.awaits},
            asked=standing.log.all(events.InformationRequested) if standing.is_pending else [],
            last_papers=standing.log.last(events.DocumentsReceived),
            renewal_asked=standing.log.standing(events.RenewalRequested, events.RenewalDenied),
            own=_their_own(tx, file),
            labels={each.entry.number: each.sent_as for each in sent},
            unchecked={each.entry.number for each in sent if each.awaits},
            issued=notifications.papers_for_applicant(tx, file),
            for_abutters=_for_abutters(tx, file, standing),
        )


def _for_abutters(tx: Transaction, file: PermitFile, standing: FilingStatus) -> list[str]:
    is_owed = file.kind is FilingKind.PERMIT and standing.is_pending
    names = abutter_papers.papers_for(tx, file) if is_owed else []
    return [name for name in names if name.endswith(".pdf")]


def _their_own(
    tx: Transaction, file: PermitFile
) -> list[tuple[storage.ListedEvent, list[Attachment]]]:
    """What came with the filing or through a link. Staff may have attached anything to the rest."""
    kept = {each.id: each for each in attachments_of(tx, file.id, PAPER)}
    first = tx.phrase("parts", "first_papers")
    return [
        (item, [kept[each] for each in item.stored.attachment_ids if each in kept])
        for item in storage.items_of(tx, file)
        if not item.voiding
        and (
            item.stored.entered_by in (private_links.APPLICANT, private_links.OWNER)
            or (item.entry.number == 1 and item.stored.fields.get("description") == first)
        )
    ]
