"""The staff's finding on a release."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.enforcement.exemptions import findings, panels
from service.enforcement.exemptions.forms import ExemptionReasonForm, FindingForm
from service.enforcement.exemptions.lookup import rules_or_404
from service.releases.lookup import release_or_404
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, actor, allow

blueprint = Blueprint("release", __name__, url_prefix="/releases/<reference>")


@blueprint.route("/finding", methods=["GET", "POST"])
@allow(*DESK)
def find(reference: str) -> ResponseReturnValue:
    rules, installation = rules_or_404(), current_installation()
    letter = next((each for each in rules.letters if each == request.args.get("letter")), None)
    if not letter:
        abort(404, "No exemption has that letter.")
    count = len(rules.conditions_of(letter))
    form = FindingForm.with_conditions(count, rests_on=request.args.get("rests_on", ""))
    if request.method == "POST" and form.validate():
        with form.refusals():
            with installation.writing() as tx:
                findings.record_finding(
                    tx,
                    rules,
                    release_or_404(tx, reference),
                    actor(),
                    letter=letter,
                    met=form.met,
                    significant_contributor=form.data["significant_contributor"],
                    rests_on=form.data["rests_on"] or "",
                    note=form.data["note"] or "",
                )
            flash("The finding is recorded. The class, notices and deadlines are unchanged.")
            return _to_release(reference)
    with installation.reading() as tx:
        release = release_or_404(tx, reference)
    page = render_template(
        "pages/exemptions/finding.html",
        form=form,
        rules=rules,
        letter=letter,
        release=release,
        panel=panels.exemptions_of_release(release),
    )
    return page, 422 if form.errors else 200


@blueprint.post("/finding/withdraw")
@allow(*DESK)
def withdraw(reference: str) -> ResponseReturnValue:
    rules_or_404()
    form = ExemptionReasonForm(prefix="exemption-")
    if form.validate():
        with current_installation().writing() as tx:
            findings.withdraw_finding(
                tx, release_or_404(tx, reference), form.data["reason"], actor()
            )
        flash("The finding is withdrawn.")
    else:
        flash(f"The finding was not withdrawn. {form['reason'].errors[0]}", "error")
    return _to_release(reference)


def _to_release(reference: str) -> ResponseReturnValue:
    return redirect(url_for("release.show", reference=reference), 303)
