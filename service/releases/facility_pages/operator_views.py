"""An operator asks for a link, and gets by it every record that their facility must keep."""

import io
import zipfile
from datetime import datetime

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service import limits
from service.core.installation import Transaction
from service.releases.bystanders import is_bystanders, operators_copy
from service.releases.facility_pages import operator_links
from service.releases.facility_pages.forms import AskForLink
from service.releases.facility_pages.lookup import still_kept
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.files import file_response
from service.town.facilities.models import Facility

blueprint = Blueprint("operators", __name__)


@blueprint.route("/operator", methods=["GET", "POST"])
@allow(Caller.PUBLIC)
def ask() -> ResponseReturnValue:
    form = AskForLink()
    if request.method == "POST" and form.validate():
        installation, email = current_installation(), form.data["email"]
        # An unknown address never takes the writer's lock, for which reports wait.
        with installation.reading() as tx:
            is_known = bool(operator_links.facilities_of(tx, email))
        if is_known:
            with installation.writing() as tx:
                operator_links.ask(tx, email)
        return redirect(url_for(".ask", asked=1), 303)
    return _asking(form, 422 if form.errors else 200)


@blueprint.get("/operator/r/<token>")
@allow(Caller.LINK)
def records(token: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        if not (opened := operator_links.opened_by(tx, token)):
            return _asking(AskForLink(), 404)
        facility, expires_at = opened
        kept = still_kept(tx, facility)
        return render_template(
            "pages/facilities/operator.html",
            facility=facility,
            expires_at=expires_at,
            token=token,
            kept=kept,
            by_others={each.release.id for each in kept if is_bystanders(tx, each.release)},
            now=tx.now,
        )


@blueprint.get("/operator/r/<token>/<reference>.pdf")
@allow(Caller.LINK)
def record(token: str, reference: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        facility, _ = _opened(tx, token)
        theirs = {each.release.reference: each.release for each in still_kept(tx, facility)}
        document = operators_copy(tx, theirs.get(reference) or abort(404))
    return document.response(current_installation())


@blueprint.get("/operator/r/<token>/records.zip")
@allow(Caller.LINK)
def all_records(token: str) -> ResponseReturnValue:
    installation = current_installation()
    with installation.reading() as tx:
        facility, _ = _opened(tx, token)
        copies = [operators_copy(tx, each.release) for each in still_kept(tx, facility)]
    if not copies:
        return redirect(url_for(".records", token=token), 303)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for document in copies:
            archive.writestr(document.filename, document.render(installation))
    return file_response(packed.getvalue(), "records.zip", "application/zip")


def _opened(tx: Transaction, token: str) -> tuple[Facility, datetime]:
    return operator_links.opened_by(tx, token) or abort(404)


def _asking(form: AskForLink, status: int) -> ResponseReturnValue:
    return render_template(
        "pages/facilities/ask.html",
        form=form,
        asked="asked" in request.args,
        is_dead=status == 404,
        life=operator_links.LIFE,
        per_day=limits.OPERATOR_LINKS_PER_ADDRESS_PER_DAY,
        can_send=operator_links.can_send(current_installation()),
    ), status
