"""The pages that list, record and end the mandates to sign."""

import sqlalchemy as sa
from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.db import LARGEST_ID
from service.core.installation import Transaction
from service.core.journal.records import town_record
from service.enforcement.signers import mandates
from service.enforcement.signers.bylaws import Bylaw, bylaws_of
from service.enforcement.signers.forms import DelegationForm, EndMandateForm, TermForm
from service.enforcement.signers.models import Mandate
from service.enforcement.signers.roster import rosters
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, Role, actor, allow
from service.toolkit.web.files import attachment_response, takes_uploads, uploaded_scan
from service.town.accounts.models import User

blueprint = Blueprint("authority", __name__, url_prefix="/staff/signers")

_MANDATE = f"/<int(max={LARGEST_ID}):mandate_id>"


@blueprint.get("")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    with current_installation().reading() as tx:
        return render_template("pages/signers/index.html", rosters=rosters(tx))


@blueprint.route("/commissioner", methods=["GET", "POST"])
@allow(Role.ADMIN)
def appoint() -> ResponseReturnValue:
    bylaw = _asked_bylaw()
    form = TermForm(title=bylaw.member_title)
    if request.method == "POST" and form.validate():
        with form.refusals():
            with current_installation().writing() as tx:
                terms = form.data | {"user_id": int(form.data["user_id"])}
                mandates.appoint_commissioner(tx, bylaw=bylaw.name, actor=actor(), **terms)
            return _done("appointed", form.data["name"])
    return _form_page(form, bylaw)


@blueprint.route("/delegation", methods=["GET", "POST"])
@allow(Role.ADMIN)
@takes_uploads
def delegate() -> ResponseReturnValue:
    bylaw, form = _asked_bylaw(), DelegationForm()
    if request.method == "POST" and form.validate():
        scan = uploaded_scan()
        with form.refusals():
            with current_installation().writing() as tx:
                terms = form.data | {"user_id": int(form.data["user_id"]), "scan": scan}
                mandates.record_delegation(tx, bylaw=bylaw.name, actor=actor(), **terms)
            return _done("delegated", form.data["name"])
    return _form_page(form, bylaw)


@blueprint.route(f"{_MANDATE}/end", methods=["GET", "POST"])
@allow(Role.ADMIN)
def end(mandate_id: int) -> ResponseReturnValue:
    installation, form = current_installation(), EndMandateForm()
    if request.method == "POST" and form.validate():
        with form.refusals():
            with installation.writing() as tx:
                mandate = _mandate_or_404(tx, mandate_id)
                mandates.end_mandate(tx, mandate, form.data["reason"], actor())
            return _done(f"{mandate.basis}_ended", mandate.name)
    with installation.reading() as tx:
        mandate = _mandate_or_404(tx, mandate_id)
        page = render_template("pages/signers/end.html", form=form, mandate=mandate)
    return page, 422 if form.errors else 200


@blueprint.get(f"{_MANDATE}/scan")
@allow(*STAFF)
def scan(mandate_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        scan_id = _mandate_or_404(tx, mandate_id).scan_id or abort(404)
        return attachment_response(tx, town_record(tx).id, scan_id, mandates.SCAN)


def _asked_bylaw() -> Bylaw:
    bylaws, name = bylaws_of(current_installation().town), request.args.get("bylaw")
    found = next((each for each in bylaws if name in (None, each.name)), None)
    return found or abort(404, "The town's profile has no such bylaw.")


def _mandate_or_404(tx: Transaction, mandate_id: int) -> Mandate:
    return tx.session.get(Mandate, mandate_id) or abort(404, "No signer has that number.")


def _form_page(form: TermForm, bylaw: Bylaw) -> ResponseReturnValue:
    query = sa.select(User).where(User.active, User.role.in_(bylaw.roles)).order_by(User.email)
    with current_installation().reading() as tx:
        accounts = {str(user.id): user.email for user in tx.session.scalars(query)}
        form.from_on.data = form.from_on.data or tx.today
    page = render_template("pages/signers/add.html", form=form, bylaw=bylaw, accounts=accounts)
    return page, 422 if form.errors else 200


def _done(what: str, name: str) -> ResponseReturnValue:
    flash(current_installation().renderer.phrase("signers_saved", what, name=name))
    return redirect(url_for(".index"), 303)
