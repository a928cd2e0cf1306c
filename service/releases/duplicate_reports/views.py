"""The staff's actions on reports of one spill."""

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.releases.duplicate_reports import groups
from service.releases.forms import run_and_flash
from service.releases.lookup import release_or_404
from service.releases.models import Release
from service.toolkit.web.access import DESK, actor, allow
from workflows.common.text import visible

blueprint = Blueprint("linking", __name__, url_prefix="/staff/releases/<reference>")

#: What each verdict does, and the sentence that says so.
_VERDICTS = {
    "link": (groups.link, "duplicate_reports.linked"),
    "unlink": (groups.unlink, "duplicate_reports.unlinked"),
    "dismiss": (groups.dismiss, "duplicate_reports.dismissed"),
}


@blueprint.post("/<any(link, unlink, dismiss):verdict>")
@allow(*DESK)
def decide(reference: str, verdict: str) -> ResponseReturnValue:
    action, sentence = _VERDICTS[verdict]

    def save(tx: Transaction) -> str:
        release = release_or_404(tx, reference)
        other = _other(tx, release)
        if other is release:
            raise Refusal("duplicate_reports.same_report")
        action(tx, release, other, actor())
        return say(sentence, reference=other.reference)

    run_and_flash(save)
    return redirect(url_for("release.show", reference=reference), 303)


def _other(tx: Transaction, release: Release) -> Release:
    try:
        return release_or_404(tx, visible(request.form.get("other", "")[:100]))
    except NotFound as error:
        raise Refusal("duplicate_reports.no_such_report", reference=release.reference) from error
