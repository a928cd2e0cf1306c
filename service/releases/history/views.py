"""Correcting an imported row, and withdrawing an import."""

from datetime import date

from flask import Blueprint, abort, redirect, url_for
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.releases.complainants import may_know_complainants
from service.releases.history import withdrawing
from service.releases.history.correcting import ImportedRowForm, correct
from service.releases.lookup import kept_on_site_until, release_or_404
from service.releases.models import Release
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, actor, allow
from service.toolkit.web.forms import Choice, ReasonForm, done, form_page

blueprint = Blueprint("history", __name__, url_prefix="/staff")
blueprint.add_app_template_global(may_know_complainants)


class WithdrawalForm(ReasonForm):
    worked_on_too = Choice({"no": False, "yes": True})


@blueprint.app_template_global()
def on_site_until(imported: Release) -> date | None:
    return kept_on_site_until(current_installation().town, imported)


@blueprint.route("/releases/<reference>/correct-imported", methods=["GET", "POST"])
@allow(*DESK)
def correct_row(reference: str) -> ResponseReturnValue:
    installation, form = current_installation(), ImportedRowForm()
    if form.validate_on_submit():
        with form.refusals():
            with installation.writing() as tx:
                is_changed = correct(tx, _imported_or_404(tx, reference), form, actor())
            said = say("history.corrected" if is_changed else "release_done.nothing_corrected")
            return done(said, "release.show", reference=reference)
    with installation.reading() as tx:
        if (release := _imported_or_404(tx, reference)).disposed_at:
            return redirect(url_for("release.show", reference=reference), 303)
        if not form.errors:
            form = form.showing(form.values_of(release, tx.town.zone))
        return form_page("pages/history/correct.html", form, release=release)


def _imported_or_404(tx: Transaction, reference: str) -> Release:
    release = release_or_404(tx, reference)
    return release if release.is_imported else abort(404)


@blueprint.route("/history/<int:number>/withdraw", methods=["GET", "POST"])
@allow(*DESK)
def withdraw(number: int) -> ResponseReturnValue:
    installation, form = current_installation(), WithdrawalForm(worked_on_too=False)
    if form.validate_on_submit():
        with form.refusals():
            reason, also = form.data["reason"], bool(form.data["worked_on_too"])
            said = withdrawing.withdraw(installation, number, reason, actor(), worked_on_too=also)
            return done(said, "uploads.index", kind="releases")
    with installation.reading() as tx:
        try:
            log = withdrawing.import_or_refuse(tx, number)
        except Refusal:
            abort(404)
        rows = withdrawing.references_by_reason(tx, log)
        return form_page("pages/history/withdraw.html", form, log=log, rows=rows)
