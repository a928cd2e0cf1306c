"""The staff's actions on reports of one spill."""

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.releases.duplicate_reports import groups, sharing
from service.releases.lookup import release_or_404
from service.releases.models import Release
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, actor, allow
from service.toolkit.web.forms import done
from workflows.common.text import visible

blueprint = Blueprint("linking", __name__, url_prefix="/staff/releases/<reference>")


@blueprint.post("/<any(link, dismiss, 'share-confirmation', 'share-class'):verdict>")
@allow(*DESK)
def decide(reference: str, verdict: str) -> ResponseReturnValue:
    def save(tx: Transaction) -> str:
        release = release_or_404(tx, reference)
        other = _other(tx, release)
        if other is release and verdict != "share-class":
            raise Refusal("duplicate_reports.same_report")
        outcome = _decided(tx, release, other, verdict)
        offers = sharing.offers_in(tx, release, groups.group_of(tx, release))
        return say(outcome, reference=other.reference, other=other, offers=offers)

    try:
        with current_installation().writing() as tx:
            said = save(tx)
    except Refusal as refusal:
        flash(str(refusal), "error")
        typed = request.form.get("other", "")[:100] if verdict == "link" else None
        url = url_for("release.staff_page", reference=reference, page="same-spill", other=typed)
        return redirect(url, 303)
    return done(said, "release.show", reference=reference)


def _decided(tx: Transaction, release: Release, other: Release, verdict: str) -> str:
    """Returns the name of the sentence that says what came of it."""
    match verdict:
        case "link":
            is_new = groups.link(tx, release, other, actor())
            return "duplicate_reports.linked" if is_new else "duplicate_reports.was_linked"
        case "dismiss":
            groups.dismiss(tx, release, other, actor())
            return "duplicate_reports.dismissed"
        case "share-confirmation":
            sharing.share_confirmation(tx, release, other, actor())
            return "duplicate_reports.shared"
        case _:
            sharing.share_class(tx, other, request.form.get("hazard_class", ""), actor())
            return "duplicate_reports.raised"


def _other(tx: Transaction, release: Release) -> Release:
    try:
        return release_or_404(tx, visible(request.form.get("other", "")[:100]))
    except NotFound as error:
        raise Refusal("duplicate_reports.no_such_report", reference=release.reference) from error
