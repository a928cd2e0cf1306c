"""The pages that list, record and end the mandates to sign."""

import re
from typing import Any

import sqlalchemy as sa
import wtforms
from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.records import town_record
from service.enforcement.signers import mandates
from service.enforcement.signers.bylaws import Bylaw, bylaws_of
from service.enforcement.signers.models import Mandate, MandateBasis
from service.enforcement.signers.signing import SignerRoster, mandates_under
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, Role, actor, allow
from service.toolkit.web.files import attachment_response, takes_uploads, uploaded_scan
from service.toolkit.web.forms import Day, Form, LineInput, OptionalDay, Ticks, done, form_page
from service.town.accounts.models import User


class AccountChoice(LineInput):
    """An account's id. The action checks that it is one that can sign."""

    def pre_validate(self, form: Any) -> None:
        if not re.fullmatch(r"[0-9]{1,9}", self.data or ""):
            raise wtforms.ValidationError(self.missing)


class TermForm(Form):
    user_id = AccountChoice(say("signers.ask_account"))
    name = LineInput(say("signers.ask_name"))
    title = LineInput(say("signers.ask_title"))
    from_on = Day()
    until_on = OptionalDay()

    def terms(self) -> dict[str, Any]:
        return self.entered | {"user_id": int(self.data["user_id"])}


class DelegationForm(TermForm):
    powers = Ticks()
    signed_by = LineInput(say("signers.ask_signed_by"))
    signed_on = Day()
    scan = wtforms.FileField()


class EndMandateForm(Form):
    reason = LineInput(say("signers.ask_reason"))


blueprint = Blueprint("authority", __name__, url_prefix="/staff/signers")


@blueprint.get("")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    with current_installation().reading() as tx:
        bylaws = bylaws_of(tx.town)
        rosters = [SignerRoster(each, mandates_under(tx, each.name), tx.today) for each in bylaws]
        return render_template("pages/signers/index.html", rosters=rosters)


@blueprint.route("/commissioner", methods=["GET", "POST"])
@allow(Role.ADMIN)
def appoint() -> ResponseReturnValue:
    bylaw = _asked_bylaw()
    form = TermForm(title=bylaw.member_title)

    def record(tx: Transaction) -> None:
        mandates.appoint_commissioner(tx, bylaw=bylaw.name, actor=actor(), **form.terms())

    if form.saves(record):
        return done(say("signers_saved.appointed", name=form.name.data), ".index")
    return _form_page(form, bylaw)


@blueprint.route("/delegation", methods=["GET", "POST"])
@allow(Role.ADMIN)
@takes_uploads
def delegate() -> ResponseReturnValue:
    bylaw, form, scan = _asked_bylaw(), DelegationForm(), uploaded_scan()

    def record(tx: Transaction) -> None:
        delegation = Mandate(bylaw=bylaw.name, basis=MandateBasis.DELEGATION, **form.terms())
        mandates.record_delegation(tx, delegation, scan, actor())

    if form.saves(record):
        return done(say("signers_saved.delegated", name=form.name.data), ".index")
    return _form_page(form, bylaw)


@blueprint.route("/<int:mandate_id>/end", methods=["GET", "POST"])
@allow(Role.ADMIN)
def end(mandate_id: int) -> ResponseReturnValue:
    def record(tx: Transaction) -> None:
        mandates.end_mandate(tx, _mandate_or_404(tx, mandate_id), form.data["reason"], actor())

    form = EndMandateForm()
    is_saved = form.saves(record)
    with current_installation().reading() as tx:
        mandate = _mandate_or_404(tx, mandate_id)
        if is_saved:
            return done(say(f"signers_saved.{mandate.basis}_ended", name=mandate.name), ".index")
        return form_page("pages/signers/end.html", form, mandate=mandate)


@blueprint.get("/<int:mandate_id>/scan")
@allow(*STAFF)
def scan(mandate_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        scan_id = _mandate_or_404(tx, mandate_id).scan_id or abort(404)
        return attachment_response(tx, town_record(tx).id, scan_id, mandates.SCAN)


def _asked_bylaw() -> Bylaw:
    bylaws, name = bylaws_of(current_installation().town), request.args.get("bylaw")
    return next((each for each in bylaws if name in (None, each.name)), None) or abort(404)


def _mandate_or_404(tx: Transaction, mandate_id: int) -> Mandate:
    return tx.find(Mandate, mandate_id) or abort(404)


def _form_page(form: TermForm, bylaw: Bylaw) -> ResponseReturnValue:
    query = sa.select(User).where(User.active, User.role.in_(bylaw.roles)).order_by(User.email)
    with current_installation().reading() as tx:
        accounts = {str(user.id): user.email for user in tx.session.scalars(query)}
        form.from_on.data = form.from_on.data or tx.today
    return form_page("pages/signers/add.html", form, bylaw=bylaw, accounts=accounts)
