"""An operator asks for a link, and gets by it every record that their facility must keep."""

import io
import zipfile

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.installation import Transaction
from service.core.languages import current
from service.core.providers.sending import Channel
from service.releases.facility_pages import operator_links
from service.releases.facility_pages.forms import AskForLink, PreplanFields
from service.releases.facility_pages.lookup import obligations_by_release, still_kept
from service.releases.models import Release
from service.releases.preplans.plans import plan_of
from service.releases.retention.record_keepers import language_at, people_at
from service.releases.witness_privacy import is_bystanders, operators_copy
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.files import file_response
from service.toolkit.web.forms import form_page
from service.toolkit.web.languages import asked_for, follow_record
from workflows.releases.duties import CONFIRMATION, RETENTION

blueprint = Blueprint("operators", __name__)


@blueprint.route("/operator", methods=["GET", "POST"])
@allow(Caller.PUBLIC)
def ask() -> ResponseReturnValue:
    if (form := AskForLink()).validate_on_submit():
        installation, email = current_installation(), form.data["email"]
        # An unknown address never takes the writer's lock, for which reports wait.
        with installation.reading() as tx:
            is_known = bool(operator_links.facilities_of(tx, email))
        if is_known:
            with installation.writing() as tx:
                operator_links.ask(tx, email, request.remote_addr or "unknown", asked_for())
        return redirect(url_for(".ask", asked=1), 303)
    return _asking(form), 422 if form.errors else 200


@blueprint.get("/operator/r/<token>")
@allow(Caller.LINK)
def records(token: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        if not (opened := operator_links.opened_by(tx, token)):
            return _asking(AskForLink(), is_dead=True), 404
        facility, expires_at, email = opened
        follow_record(language_at(tx, email), offer=url_for(".language", token=token))
        kept = still_kept(tx, facility)
        return render_template(
            "pages/facilities/operator.html",
            facility=facility,
            expires_at=expires_at,
            token=token,
            kept=kept,
            confirmations=obligations_by_release(tx, CONFIRMATION, kept),
            retentions=obligations_by_release(tx, RETENTION, kept),
            by_others={each.id for each in kept if is_bystanders(tx, each)},
            now=tx.now,
        )


@blueprint.route("/operator/r/<token>/preplan", methods=["GET", "POST"])
@allow(Caller.LINK)
def preplan(token: str) -> ResponseReturnValue:
    def save(tx: Transaction) -> None:
        facility, _, email = operator_links.opened_by(tx, token) or abort(404)
        name = next(each.name for each in facility.people if each.email == email)
        form.save(tx, facility, name or email, by_operator=True)

    with current_installation().reading() as tx:
        if opened := operator_links.opened_by(tx, token):
            follow_record(language_at(tx, opened[2]), offer=url_for(".language", token=token))
    form = PreplanFields()
    if not opened:
        return _asking(AskForLink(formdata=None), is_dead=True, unsaved=form), 404
    if form.saves(save):
        return redirect(url_for(".preplan", token=token, saved=1), 303)
    with current_installation().reading() as tx:
        plan = plan_of(tx, facility := opened[0])
        shown = form if form.errors else form.filled(plan.words)
        return form_page(
            "pages/preplans/operator.html", shown, facility=facility, plan=plan, token=token
        )


@blueprint.post("/operator/r/<token>/language")
@allow(Caller.LINK)
def language(token: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        _, _, email = operator_links.opened_by(tx, token) or abort(404)
        for person in people_at(tx, email):
            person.language = current().code
    return redirect(url_for(".records", token=token), 303)


@blueprint.get("/operator/r/<token>/<reference>.pdf")
@allow(Caller.LINK)
def record(token: str, reference: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        theirs = {each.reference: each for each in _kept(tx, token)}
        document = operators_copy(tx, theirs.get(reference) or abort(404))
    return document.response(current_installation())


@blueprint.get("/operator/r/<token>/records.zip")
@allow(Caller.LINK)
def all_records(token: str) -> ResponseReturnValue:
    installation = current_installation()
    with installation.reading() as tx:
        copies = [operators_copy(tx, each) for each in _kept(tx, token)]
    if not copies:
        return redirect(url_for(".records", token=token), 303)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for document in copies:
            archive.writestr(document.filename, document.render(installation))
    return file_response(packed.getvalue(), "records.zip", "application/zip")


def _kept(tx: Transaction, token: str) -> list[Release]:
    facility, _, email = operator_links.opened_by(tx, token) or abort(404)
    follow_record(language_at(tx, email))
    return still_kept(tx, facility)


def _asking(
    form: AskForLink, *, is_dead: bool = False, unsaved: PreplanFields | None = None
) -> str:
    can_send = Channel.EMAIL in current_installation().channels
    return render_template(
        "pages/facilities/ask.html", form=form, is_dead=is_dead, can_send=can_send, unsaved=unsaved
    )
