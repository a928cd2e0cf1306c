"""The public page that explains the exemptions, its forms, and each sender's private page."""

from datetime import timedelta

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service import limits
from service.core.installation import Transaction
from service.core.journal.private_links import find_link
from service.enforcement.exemptions import decisions, messages
from service.enforcement.exemptions.forms import ExemptionForm
from service.enforcement.exemptions.intake import take_exemption
from service.enforcement.exemptions.lookup import kind_or_404, rules_or_404
from service.enforcement.exemptions.models import Exemption
from service.releases.forms import TextsForm
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.errors import STORAGE_ERRORS, log_fault
from service.town.accounts import throttle
from workflows.enforcement.exemptions import FROM_THE_PUBLIC
from workflows.town.profile import Via

blueprint = Blueprint("exempt", __name__, url_prefix="/exemptions")


@blueprint.get("")
@allow(Caller.PUBLIC)
def index() -> ResponseReturnValue:
    return render_template("pages/exemptions/explained.html", rules=rules_or_404())


@blueprint.route("/<kind>", methods=["GET", "POST"])
@allow(Caller.PUBLIC)
def file(kind: str) -> ResponseReturnValue:
    if (chosen := kind_or_404(kind)) not in FROM_THE_PUBLIC:
        abort(404)
    form, status = ExemptionForm.of(chosen, by_staff=False), 200
    if request.method == "POST":
        status = 422
        try:
            with form.refusals():
                if form.validate():
                    return redirect(request.script_root + _take(form), 303)
        except STORAGE_ERRORS:
            log_fault()
            status = 503
    page = render_template(
        "pages/exemptions/send.html", form=form, rules=rules_or_404(), not_saved=status == 503
    )
    return page, status


def _take(form: ExemptionForm) -> str:
    """Returns the path of the sender's private page. Only what is filed counts as a try."""
    installation, address = current_installation(), request.remote_addr or "unknown"
    with installation.reading() as tx:
        once = form.once((address, tx.today))
        is_repeat = once.earlier_record_id(tx)
    name = f"exemptions {throttle.for_network(address).name}"
    allowances = [
        throttle.Allowance(name, limits.EXEMPTIONS_PER_NETWORK_PER_HOUR, timedelta(hours=1)),
        throttle.Allowance(
            f"daily {name}", limits.EXEMPTIONS_PER_NETWORK_PER_DAY, timedelta(days=1)
        ),
        throttle.Allowance("exemptions", limits.EXEMPTIONS_PER_DAY, timedelta(days=1)),
    ]
    given, counted = form.particulars(via=Via.WEB), [] if is_repeat else allowances
    with throttle.unless_refused(installation, counted), installation.writing() as tx:
        exemption = take_exemption(tx, rules_or_404(), given, messages.SENDER, once)
        return messages.private_path(tx, exemption)


@blueprint.get("/r/<token>")
@allow(Caller.LINK)
def status(token: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        exemption = _behind(tx, token)
        return render_template(
            "pages/exemptions/status.html",
            exemption=exemption,
            token=token,
            rules=rules_or_404(),
            may_take_back=decisions.may_take_back(tx, exemption),
            offers_texts=messages.offers_texts(exemption),
        )


@blueprint.get("/r/<token>/approval.pdf")
@allow(Caller.LINK)
def letter(token: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        document = decisions.approval_letter(tx, _behind(tx, token))
    return document.response(current_installation())


@blueprint.post("/r/<token>/withdraw")
@allow(Caller.LINK)
def withdraw(token: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        decisions.withdraw(tx, _behind(tx, token), "", messages.SENDER, by_sender=True)
    return redirect(url_for(".status", token=token), 303)


@blueprint.post("/r/<token>/stop")
@allow(Caller.LINK)
def stop(token: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        messages.mute(tx, _behind(tx, token))
    return redirect(url_for(".status", token=token), 303)


@blueprint.post("/r/<token>/texts")
@allow(Caller.LINK)
def texts(token: str) -> ResponseReturnValue:
    wants_texts = TextsForm().data["wants_texts"]
    with current_installation().writing() as tx:
        exemption = _behind(tx, token)
        if wants_texts:
            messages.agree_to_texts(tx, exemption)
    return redirect(url_for(".status", token=token, done="texts"), 303)


def _behind(tx: Transaction, token: str) -> Exemption:
    rules_or_404()
    link = find_link(tx, messages.LINK_PURPOSE, token) or abort(404)
    return tx.session.get_one(Exemption, link.record_id)
