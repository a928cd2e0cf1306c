"""The page behind the link in an alert. It needs no sign-in, and a GET changes nothing."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.models import Record
from service.releases import signed_files
from service.releases.alert_bundling import gravest_first
from service.releases.alerts.admin_warnings import administrator_routes
from service.releases.alerts.models import Alert, Ending
from service.releases.alerts.sending import LINK_PURPOSE, is_contact
from service.releases.delivery_status import delivery_statuses
from service.releases.forms import CallForm, NoteForm
from service.releases.link_holders import link_or_404
from service.releases.lookup import releases_under
from service.releases.models import Release
from service.releases.notes import standing_notes
from service.releases.page_context import blank_call_form, page_context_of
from service.releases.pdfs import ReleasePaper
from service.releases.preplans.showing import preplan_for
from service.releases.responders import actions
from service.releases.responders.actions import Paged
from service.releases.responders.scene import scene_of
from service.releases.responders.scene_maps import map_of_all
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.forms import Form, done

blueprint = Blueprint("responders", __name__, url_prefix="/p/<token>")


def open_link(tx: Transaction, token: str) -> tuple[Record, Paged | None]:
    """The holder of a link was not paged if it came with a routine notice or a warning."""
    link = link_or_404(tx, LINK_PURPOSE, token)
    administrators = (route.address for route in administrator_routes(tx))
    if not (is_contact(tx, link.holder) or link.holder in administrators):
        abort(403, say("alerts.no_longer_a_contact"))
    record = tx.session.get_one(Record, link.record_id)
    return record, actions.paged_in(tx, record.bundled_in or record.id, link.holder)


def _paged(tx: Transaction, token: str) -> Paged:
    return open_link(tx, token)[1] or abort(403, say("alert_actions.no_alert"))


def _back(token: str, anchor: str | None = None) -> ResponseReturnValue:
    url = url_for(".page", token=token, report=request.args.get("report"), _anchor=anchor)
    return redirect(url, 303)


def _in_view(record: Record, releases: list[Release]) -> Release | None:
    """The link's own report, or the one of its summary that the address names."""
    wanted = request.args.get("report", record.reference)
    return next((each for each in releases if each.reference == wanted), None)


@blueprint.get("")
@allow(Caller.LINK)
def page(token: str, form: Form | None = None) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        record, paged = open_link(tx, token)
        alert = tx.session.get(Alert, record.bundled_in or record.id)
        releases = releases_under(tx, record.id)
        if release := _in_view(record, releases):
            shown = _one_report(tx, release, link_or_404(tx, LINK_PURPOSE, token).holder)
        elif "report" in request.args:
            abort(404)
        else:
            shown = _several(tx, record, releases)
        return render_template(
            "pages/responder/alert.html",
            token=token,
            now=tx.now,
            record=record,
            report=release.reference if release and release.id != record.id else None,
            alert=alert,
            paged=paged,
            leads=paged and paged.leads(tx),
            dispatches=paged and paged.is_of(tx, tx.town.escalation.dispatchers),
            delivery_statuses=delivery_statuses(tx, releases[0]) if releases else [],
            notes=standing_notes(tx, alert.id) if alert else [],
            forms={type(f).__name__: f for f in (NoteForm(None), blank_call_form(tx), form)},
            **shown,
        ), 422 if form else 200


def _one_report(tx: Transaction, release: Release, holder: str) -> dict[str, object]:
    return {
        "scene": scene_of(tx, release),
        "page_context": page_context_of(tx, release),
        "files": signed_files.files_of(tx, release),
        "plan": preplan_for(tx, release, holder),
    }


def _several(tx: Transaction, record: Record, releases: list[Release]) -> dict[str, object]:
    """A summary's. A drill has none."""
    kept = [each for each in releases if not each.disposed_at]
    members = [scene_of(tx, each) for each in gravest_first(tx, kept)]
    drawing = map_of_all(tx, record.reference, ((each.release, each.spot) for each in members))
    return {"scene": None, "members": members, "drawing": drawing}


@blueprint.post("/acknowledge")
@allow(Caller.LINK)
def acknowledge(token: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        said = actions.acknowledge(tx, _paged(tx, token), "link")
    return done(said, ".page", token=token, report=request.args.get("report"))


@blueprint.post("/radio")
@allow(Caller.LINK)
def by_radio(token: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        paged = _paged(tx, token)
        if not paged.is_of(tx, tx.town.escalation.dispatchers):
            abort(403, say("alert_actions.only_dispatch"))
        actions.acknowledge_by_radio(tx, paged.alert, request.form.get("body", ""), paged.name)
    return _back(token)


@blueprint.post("/call-off/<any(stood_down, no_release):ending>")
@allow(Caller.LINK)
def call_off(token: str, ending: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        actions.call_off_as(tx, _paged(tx, token), Ending(ending), "link")
    return _back(token)


@blueprint.get("/no-release")
@allow(Caller.LINK)
def ask_no_release(token: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        paged = _paged(tx, token)
        release = tx.session.get(Release, paged.alert.id)
        if not (release and paged.leads(tx)) or release.no_release_at:
            return _back(token)
        back_url = url_for(".page", token=token)
        return render_template(
            "pages/no_release.html", release=release, alert=paged.alert, back_url=back_url
        )


@blueprint.post("/no-release/undo")
@allow(Caller.LINK)
def undo_no_release(token: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        actions.undo_no_release_as(tx, _paged(tx, token))
    return done(say("alert_actions.undone"), ".page", token=token)


@blueprint.post("/note")
@allow(Caller.LINK)
def note(token: str) -> ResponseReturnValue:
    if not (form := NoteForm()).validate():
        return page(token, form)
    with current_installation().writing() as tx:
        paged = _paged(tx, token)
        actions.add_note(tx, paged.alert.id, form.data["note"], paged.name)
    return _back(token, "notes")


@blueprint.post("/call")
@allow(Caller.LINK)
def record_call(token: str) -> ResponseReturnValue:
    def save(tx: Transaction) -> None:
        record, _ = open_link(tx, token)
        release = _in_view(record, releases_under(tx, record.id)) or abort(404)
        form.record(tx, release, _paged(tx, token).name)

    form = CallForm()
    return _back(token) if form.saves(save) else page(token, form)


@blueprint.get("/files/<int:release_id>/<int:file_id>")
@allow(Caller.LINK)
def file(token: str, release_id: int, file_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        record, _ = open_link(tx, token)
        if release_id not in (release.id for release in releases_under(tx, record.id)):
            abort(404)
        release = tx.session.get_one(Release, release_id)
        found = signed_files.fetch(tx, release, file_id, marked="marked" in request.args)
    return found.response(current_installation()) if isinstance(found, ReleasePaper) else found
