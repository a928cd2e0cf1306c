"""The public page that explains the three filings, and the form for each."""

import re
from contextlib import suppress

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.enforcement.event_log.attachments import FIELD, plans_of
from service.places.shapes.measuring import get_ready, has_parcels
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.errors import STORAGE_ERRORS, log_fault
from service.toolkit.web.files import takes_uploads
from service.wetlands.permits import actions, link_views, private_links, public_forms
from service.wetlands.permits.lookup import find_permit
from service.wetlands.permits.models import PermitFile
from service.wetlands.permits.parcel_lookup import resolve_parcels
from service.wetlands.permits.public_forms import ApplicationForm
from workflows.wetlands.rules import FilingKind

blueprint = Blueprint("apply", __name__)
blueprint.register_blueprint(link_views.blueprint)

_OUR_REFERENCE = re.compile(r"W-[0-9]{4}-[0-9]+", re.IGNORECASE)


@blueprint.get("/wetlands")
@allow(Caller.PUBLIC)
def index() -> ResponseReturnValue:
    rules = current_installation().town.wetlands or abort(404)
    return render_template("pages/applying/index.html", rules=rules)


@blueprint.route("/wetlands/file/<kind>", methods=["GET", "POST"])
@allow(Caller.PUBLIC)
@takes_uploads
def file(kind: str) -> ResponseReturnValue:
    rules = current_installation().town.wetlands
    if not rules or kind not in list(FilingKind):
        abort(404)
    form, status = ApplicationForm(FilingKind(kind), rules), 200
    try:
        with current_installation().reading() as tx:
            knows_parcels = has_parcels(tx)
        if request.method == "POST":
            status = 422
            with form.refusals():
                if form.validate():
                    return redirect(request.script_root + _take(form), 303)
    except STORAGE_ERRORS:
        log_fault()
        status, knows_parcels = 503, bool(form.parcels.data)
    if request.method == "GET":
        form.concerns.data = request.args.get("permit", "")
    shown = {"rules": rules, "knows_parcels": knows_parcels, "not_saved": status == 503}
    return render_template("pages/applying/form.html", form=form, **shown), status


def _take(form: ApplicationForm) -> str:
    """Returns the path of the private page."""
    installation, address = current_installation(), request.remote_addr or "unknown"
    papers = plans_of(request.files.getlist(FIELD))
    with installation.reading() as tx:
        once = form.once((address, tx.today, form.kind), papers)
        earlier = once.earlier_record_id(tx)
    if earlier:
        with installation.writing() as tx:
            filed = tx.session.get_one(PermitFile, earlier)
            # Posting the form again must not bring back a link that staff have revoked.
            if all(each.address for each in private_links.holders_of(tx, filed)):
                raise Refusal("apply_refusals.filed_already", reference=filed.reference)
            return private_links.private_path(tx, filed)
    with installation.reading() as tx:
        particulars = form.particulars(_parcels(tx, form))
        if _OUR_REFERENCE.fullmatch(number := particulars.concerns) and not find_permit(tx, number):
            raise Refusal("apply_refusals.no_such_permit", field="concerns")
    get_ready(installation)
    with public_forms.spending(public_forms.for_filing(), papers), installation.writing() as tx:
        filed = actions.file_application(
            tx, form.kind, particulars, private_links.APPLICANT, papers=papers, once=once
        )
        return private_links.private_path(tx, filed)


def _parcels(tx: Transaction, form: ApplicationForm) -> tuple[str, ...]:
    if not form.parcels.data and has_parcels(tx):
        # An address that is exactly one parcel's names it. Staff find any other.
        with suppress(Refusal):
            return resolve_parcels(tx, form.data["location"])
    try:
        return resolve_parcels(tx, form.data["parcels"])
    except Refusal as refusal:
        raise Refusal("apply_refusals.parcels", why=refusal, field=refusal.field) from refusal
