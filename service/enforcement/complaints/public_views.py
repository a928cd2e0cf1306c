"""The public's form, and the private page on which they follow their complaint."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.installation import Transaction
from service.core.journal.private_links import find_link
from service.core.languages import current
from service.enforcement.complaints.forms import ComplaintForm, PublicComplaintForm, recent_sender
from service.enforcement.complaints.intake import agree_to_texts, take_complaint
from service.enforcement.complaints.messages import LINK_PURPOSE, private_path
from service.enforcement.complaints.models import Complaint
from service.releases.delivery_status import delivery_statuses
from service.releases.forms import TextsForm, uploaded_photos
from service.releases.models import Release
from service.releases.texting_consent import may_offer
from service.toolkit.photos import from_forms
from service.toolkit.photos.intake import gallery
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.errors import STORAGE_ERRORS, log_fault
from service.toolkit.web.files import takes_uploads
from service.toolkit.web.languages import asked_for, follow_record
from workflows.common.places import parse_pin

blueprint = Blueprint("complain", __name__)

_COMPLAINANT = "the complainant"


@blueprint.route("/complain", methods=["GET", "POST"])
@allow(Caller.PUBLIC)
@takes_uploads
def form() -> ResponseReturnValue:
    fields, status = PublicComplaintForm(), 200
    held: list[str] = []
    if request.method == "POST":
        uploads = uploaded_photos()
        try:
            if fields.is_fit_to_send():
                return redirect(request.script_root + _take(fields, uploads), 303)
            status, held = 422, from_forms.hold(fields.data["nonce"], uploads)
        except STORAGE_ERRORS:
            log_fault()
            status = 422 if fields.errors else 503
    page = render_template(
        "pages/complaints/complain.html", form=fields, held=held, not_saved=status == 503
    )
    return page, status


def _take(fields: ComplaintForm, uploads: list[bytes]) -> str:
    once = fields.once(recent_sender())

    def save(tx: Transaction) -> tuple[Complaint, str]:
        complaint = take_complaint(
            tx,
            fields.particulars(),
            _COMPLAINANT,
            once,
            sender=from_forms.visitor(),
            pin=parse_pin(request.form.get("pin", "")),
            unusable=fields.unusable,
            language=asked_for(),
        )
        return complaint, private_path(tx, complaint)

    complaint, path = current_installation().write(save)
    record_ids = complaint.id, complaint.release_id
    is_kept = from_forms.keep(record_ids, fields.nonce.data, uploads, _COMPLAINANT)
    return path if is_kept else f"{path}?done=photos_lost"


@blueprint.get("/complain/r/<token>")
@allow(Caller.LINK)
def status(token: str) -> ResponseReturnValue:
    """It shows nothing that was typed, since a receipt can reach a stranger."""
    with current_installation().reading() as tx:
        complaint = _behind(tx, token)
        release = tx.session.get(Release, complaint.release_id) if complaint.release_id else None
        is_live = release and not (release.closed_at or release.no_release_at)
        return render_template(
            "pages/complaints/status.html",
            complaint=complaint,
            standings=delivery_statuses(tx, release) if release and is_live else [],
            shots=gallery(tx, complaint.id),
            token=token,
            offers_texts=may_offer(complaint, complaint.phone),
        )


@blueprint.post("/complain/r/<token>/texts")
@allow(Caller.LINK)
def texts(token: str) -> ResponseReturnValue:
    wants_texts = TextsForm().data["wants_texts"]
    with current_installation().writing() as tx:
        complaint = _behind(tx, token)
        if wants_texts:
            complaint.language = current().code
            agree_to_texts(tx, complaint, _COMPLAINANT)
    return redirect(url_for(".status", token=token, done="texts"), 303)


def _behind(tx: Transaction, token: str) -> Complaint:
    link = find_link(tx, LINK_PURPOSE, token) or abort(404)
    complaint = tx.session.get_one(Complaint, link.record_id)
    follow_record(complaint.language)
    return complaint
