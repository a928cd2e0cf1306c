"""A call's page, for whoever took it and for staff, and playing its recordings."""

from collections.abc import Callable

import sqlalchemy as sa
from flask import Blueprint, Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import private_links
from service.core.journal.attachments import attachments_of
from service.core.journal.models import Attachment
from service.releases.forms import ReportFields
from service.releases.inbound_calls import taken_calls
from service.releases.inbound_calls.models import InboundCall
from service.releases.inbound_calls.recordings import RECORDING
from service.releases.inbound_calls.reporting import open_report_of
from service.releases.inbound_calls.ringing import dispatch_number
from service.releases.lookup import releases_under
from service.releases.responders.views import open_link
from service.toolkit.web import current_installation
from service.toolkit.web.access import RESPONDERS, STAFF, Caller, actor, allow
from service.toolkit.web.forms import form_page
from service.town.contacts.directory import with_address
from workflows.common.addresses import show_phone

blueprint = Blueprint("call_pages", __name__)

#: Gives the call, and the name of whoever is acting on it.
Opener = Callable[[Transaction], tuple[InboundCall, str]]


@blueprint.route("/calls/<int:call_id>/p/<token>", methods=["GET", "POST"])
@allow(Caller.LINK)
def by_link(call_id: int, token: str) -> ResponseReturnValue:
    def open_call(tx: Transaction) -> tuple[InboundCall, str]:
        call = tx.find(InboundCall, call_id) or abort(404)
        link = private_links.find_link(tx, taken_calls.link_purpose(call), token) or abort(404)
        if people := with_address(tx, link.holder):
            return call, people[0].name
        if link.holder != dispatch_number(tx.installation):
            abort(403, say("alerts.no_longer_a_contact"))
        return call, call.taken_by

    return _page(open_call, url_for(".by_link", call_id=call_id, token=token), is_staff=False)


@blueprint.route("/staff/calls/<int:call_id>", methods=["GET", "POST"])
@allow(*RESPONDERS)
def show(call_id: int) -> ResponseReturnValue:
    def open_call(tx: Transaction) -> tuple[InboundCall, str]:
        return tx.find(InboundCall, call_id) or abort(404), actor()

    return _page(open_call, url_for(".show", call_id=call_id), is_staff=True)


def _page(open_call: Opener, url: str, *, is_staff: bool) -> ResponseReturnValue:
    installation, form, way = current_installation(), ReportFields(), request.form.get("way")

    def act(tx: Transaction) -> str:
        call, name = open_call(tx)
        if way == "no_spill":
            taken_calls.mark_no_spill(tx, call, name)
            return say("calls.marked")
        release = taken_calls.log(tx, call, form.report(), name, joins=way == "join")
        return say("calls.logged", reference=release.reference)

    if form.is_submitted() and (way == "no_spill" or installation.read(form.is_fit_to_send)):
        with form.refusals():
            flash(installation.write(act))
            return redirect(url, 303)
    with installation.reading() as tx:
        call, _ = open_call(tx)
        if not form.is_submitted():
            form.reporter_phone.data = show_phone(call.caller)
            form.description.data = "" if call.record_id else call.words
        earlier = None if call.record_id else open_report_of(tx, call)
        return form_page(
            "pages/calls/call.html", form, call=call, earlier=earlier, is_staff=is_staff
        )


@blueprint.post("/staff/calls/<int:call_id>/dealt-with")
@allow(*RESPONDERS)
def clear(call_id: int) -> ResponseReturnValue:
    try:
        with current_installation().writing() as tx:
            taken_calls.clear(tx.find(InboundCall, call_id) or abort(404), actor())
        flash(say("calls.cleared"))
    except Refusal as refusal:
        flash(str(refusal), "error")
    return redirect(url_for("desk.board"), 303)


@blueprint.app_template_global()
def calls_panel(release_id: int, token: str = "") -> Markup:
    """A release's calls and recordings. `token` is that of a responder's link."""
    with current_installation().reading() as tx:
        its = sa.select(InboundCall).filter_by(record_id=release_id).order_by(InboundCall.id)
        if not (calls := tx.session.scalars(its).all()):
            return Markup()
        files = attachments_of(tx, release_id, RECORDING)
        page = render_template("pages/calls/panel.html", calls=calls, files=files, token=token)
        return Markup(page)


@blueprint.get("/p/<token>/recordings/<int:file_id>")
@allow(Caller.LINK)
def play_by_link(token: str, file_id: int) -> Response:
    with current_installation().reading() as tx:
        record, _ = open_link(tx, token)
        recording = _recording(tx, file_id)
        if recording.record_id not in (release.id for release in releases_under(tx, record.id)):
            abort(404)
        return _audio(recording)


@blueprint.get("/staff/recordings/<int:file_id>")
@allow(*STAFF)
def play(file_id: int) -> Response:
    with current_installation().reading() as tx:
        return _audio(_recording(tx, file_id))


def _recording(tx: Transaction, file_id: int) -> Attachment:
    found = tx.find(Attachment, file_id)
    return found if found and found.kind == RECORDING else abort(404)


def _audio(recording: Attachment) -> Response:
    """An iPhone plays only what it can ask for in parts."""
    response = Response(recording.content, content_type=recording.content_type)
    response.headers.set("Content-Disposition", "inline", filename=recording.filename)
    response.make_conditional(request, accept_ranges=True, complete_length=len(recording.content))
    return response
