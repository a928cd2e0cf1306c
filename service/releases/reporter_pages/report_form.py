"""The public form."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from datetime import timedelta

from flask import Blueprint, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service import limits
from service.core.installation import Transaction
from service.core.journal.idempotency import Once
from service.places.drains.tracing import look_ahead
from service.releases.forms import PublicReportFields, ReportFields, poster_code, uploaded_photos
from service.releases.intake import Report, report_release, would_alert
from service.releases.models import Release
from service.releases.reporter_messages import private_path
from service.releases.reporter_pages.amending import amend
from service.releases.updates import Details
from service.toolkit.photos import from_forms
from service.toolkit.photos import intake as photos
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.errors import STORAGE_ERRORS, log_fault
from service.toolkit.web.files import takes_uploads
from service.toolkit.web.forms import new_nonce
from service.toolkit.web.languages import asked_for
from service.town.facilities.lookup import on_poster
from workflows.common.places import parse_pin

blueprint = Blueprint("reporting", __name__)

_REPORTER = "the reporter"
_LAST_NONCE = "last_report"


@blueprint.get("/")
@allow(Caller.PUBLIC)
def home() -> ResponseReturnValue:
    return redirect(url_for(".report"))


@blueprint.route("/report", methods=["GET", "POST"])
@allow(Caller.PUBLIC)
@takes_uploads
def report() -> ResponseReturnValue:
    form, status = PublicReportFields(), 200
    held: list[str] = []
    if request.method == "POST":
        uploads = uploaded_photos()
        try:
            if path := _take(form, uploads):
                return _sent(path, form)
            form.nonce.data = form.nonce.data or new_nonce()
            status, held = 422, from_forms.hold(form.nonce.data, uploads)
        except STORAGE_ERRORS:
            log_fault()
            status = 422 if form.errors else 503
    return _page(form, status, held)


@blueprint.get("/report/offline")
@allow(Caller.PUBLIC)
def offline_copy() -> ResponseReturnValue:
    """What a browser keeps. It has no nonce, or every report made from it would share one."""
    return render_template("pages/reporter/report.html", form=PublicReportFields(None), held=())


@blueprint.get("/report-worker.js")
@allow(Caller.PUBLIC)
def worker() -> ResponseReturnValue:
    """A service worker can answer only for pages below its own path."""
    return current_app.send_static_file("report-worker.js")


@blueprint.get("/texting")
@allow(Caller.PUBLIC)
def texting() -> ResponseReturnValue:
    """The terms and privacy notice that US carriers require before they pass the town's texts."""
    return render_template("pages/texting.html")


@blueprint.get("/at/", defaults={"code": ""})
@blueprint.get("/at/<path:code>")
@allow(Caller.PUBLIC)
def from_poster(code: str) -> ResponseReturnValue:
    """Filled in with what the poster itself shows. Whatever goes wrong, there is a form."""
    known: dict[str, object] = {}
    try:
        with current_installation().reading() as tx:
            if facility := on_poster(tx, poster_code(code)):
                known = {
                    "poster": code,
                    "facility_name": facility.name,
                    "facility_type": facility.type,
                    "location": facility.address,
                }
    except STORAGE_ERRORS:
        log_fault()
    return _page(PublicReportFields(data=known))


def _page(form: ReportFields, status: int = 200, held: Sequence[str] = ()) -> ResponseReturnValue:
    form.nonce.data = form.nonce.data or request.cookies.get(_LAST_NONCE, "")[:64] or new_nonce()
    not_saved = status == 503
    page = render_template("pages/reporter/report.html", form=form, held=held, not_saved=not_saved)
    return page, status


def _sent(path: str, form: ReportFields) -> ResponseReturnValue:
    """Back fetches the form afresh. The cookie gives it the nonce that it had."""
    # report.js must know that it is saved even if the receipt then fails to load.
    status = 201 if "X-No-Redirect" in request.headers else 303
    response = redirect(request.script_root + path, status)
    response.set_cookie(
        _LAST_NONCE,
        # Two photos with no words may well be of two spills.
        form.nonce.data or "" if form.description.data else "",
        max_age=timedelta(minutes=limits.RESEND_MINUTES),
        path=request.script_root or "/",
        secure=current_installation().settings.public_url.startswith("https:"),
        httponly=True,
        samesite="Lax",
    )
    return response


def _take(form: ReportFields, uploads: list[bytes]) -> str | None:
    """Returns the path of the reporter's private page, or None if a field is wrong."""
    installation, nonce = current_installation(), form.nonce.data or ""
    once = once_for(form, form.report())
    has_photos = bool(uploads or installation.read(lambda tx: photos.held_count(tx, nonce)))
    # A photo with no words is a report, and so is its repeat, whose photos are already taken.
    if has_photos or installation.read(once.earlier_record_id):
        form.description.missing = ""
    if not installation.read(form.is_fit_to_send):
        return None
    pin = parse_pin(request.form.get("pin", ""))
    sent = form.report(sender=from_forms.visitor(), pin=pin, language=asked_for())

    def save(tx: Transaction) -> tuple[int, str]:
        release = _report_or_amend(tx, sent, once, nonce)
        return release.id, private_path(tx, release)

    look_ahead(installation, sent.location, sent.description, pin=pin)
    release_id, path = installation.write(save)
    # Apart, and afterwards: photos must neither delay the alerts nor sink the report.
    is_owed = has_photos or from_forms.promised()
    if is_owed and not from_forms.keep([release_id], nonce, uploads, _REPORTER):
        return f"{path}?done=photos_lost"
    return path


def _report_or_amend(tx: Transaction, sent: Report, once: Once, nonce: str) -> Release:
    """Back, and the same words sent again with more filled in, adds to the first report."""
    if earlier_id := once.earlier_record_id(tx):
        return tx.session.get_one(Release, earlier_id)
    same_words = Once.of("words", nonce, sent.description) if nonce and sent.description else None
    first_id = same_words.earlier_record_id(tx) if same_words else None
    first = tx.session.get(Release, first_id) if first_id else None
    if first and _is_same_spill(tx, first, sent):
        once.remember(tx, first.id)
        given = {each.name for each in fields(Details)} & vars(sent).keys()
        details = Details(**{name: getattr(sent, name) for name in given})
        amend(tx, first, details, bool(sent.wants_texts), _REPORTER)
        return first
    release = report_release(tx, sent, _REPORTER, once)
    if same_words and not first:
        same_words.remember(tx, release.id)
    return release


def _is_same_spill(tx: Transaction, first: Release, sent: Report) -> bool:
    """One that is now said to be hazardous, or to be somewhere else, pages as new."""
    is_moved = bool(first.location) and sent.location not in ("", first.location)
    return not is_moved and (bool(first.urgent_since) or not would_alert(tx, sent))


def once_for(form: ReportFields, typed: Report) -> Once:
    """The words are part of the key: someone who goes back and types another spill reports it."""
    # A client that sends no nonce is known by its address, for a few minutes.
    about_now = current_installation().clock.now().timestamp() // 300
    return Once.of("form", form.nonce.data or (request.remote_addr, about_now), asdict(typed))
