"""The staff's finding on a release."""

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.enforcement.exemptions import findings, matching
from service.enforcement.exemptions.forms import ExemptionReasonForm, FindingForm
from service.enforcement.exemptions.lookup import rules_or_404
from service.releases.lookup import release_or_404
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, actor, allow
from service.toolkit.web.forms import done, form_page

blueprint = Blueprint("release", __name__, url_prefix="/releases/<reference>")


@blueprint.route("/finding", methods=["GET", "POST"])
@allow(*DESK)
def find(reference: str) -> ResponseReturnValue:
    rules = rules_or_404()
    asked = (each for each in rules.letters if each == request.args.get("letter"))
    letter = next(asked, None) or abort(404)
    count = len(rules.conditions_of(letter))
    form = FindingForm.with_conditions(count, rests_on=request.args.get("rests_on", ""))

    def record(tx: Transaction) -> None:
        release = release_or_404(tx, reference)
        findings.record_finding(tx, rules, release, actor(), letter=letter, **form.finding())

    if form.saves(record):
        return done(say("exemption_saved.finding"), "release.show", reference=reference)
    with current_installation().reading() as tx:
        release = release_or_404(tx, reference)
    panel, page = matching.exemptions_of_release(release), "pages/exemptions/finding.html"
    return form_page(page, form, rules=rules, letter=letter, release=release, panel=panel)


@blueprint.post("/finding/withdraw")
@allow(*DESK)
def withdraw(reference: str) -> ResponseReturnValue:
    rules_or_404()
    form = ExemptionReasonForm(prefix="exemption-")

    def take_back(tx: Transaction) -> None:
        findings.withdraw_finding(tx, release_or_404(tx, reference), form.data["reason"], actor())

    if form.saves(take_back):
        flash(say("exemption_saved.finding_withdrawn"))
    else:
        flash(say("exemption_saved.finding_kept", why=form.first_problem), "error")
    return redirect(url_for("release.show", reference=reference), 303)
