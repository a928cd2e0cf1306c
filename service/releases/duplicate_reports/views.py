"""The staff's actions on reports of one spill."""

from collections.abc import Callable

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


@blueprint.post("/link")
@allow(*DESK)
def link(reference: str) -> ResponseReturnValue:
    return _act(reference, groups.link, "duplicate_reports.linked")


@blueprint.post("/unlink")
@allow(*DESK)
def unlink(reference: str) -> ResponseReturnValue:
    return _act(reference, groups.unlink, "duplicate_reports.unlinked")


@blueprint.post("/dismiss")
@allow(*DESK)
def dismiss(reference: str) -> ResponseReturnValue:
    return _act(reference, groups.dismiss, "duplicate_reports.dismissed")


def _act(
    reference: str, action: Callable[[Transaction, Release, Release, str], None], done: str
) -> ResponseReturnValue:
    def save(tx: Transaction) -> str:
        release = release_or_404(tx, reference)
        other = _other(tx, release)
        action(tx, release, other, actor())
        return say(done, reference=other.reference)

    run_and_flash(save)
    return redirect(url_for("release.show", reference=reference), 303)


def _other(tx: Transaction, release: Release) -> Release:
    try:
        return release_or_404(tx, visible(request.form.get("other", "")[:100]))
    except NotFound as error:
        raise Refusal("duplicate_reports.no_such_report", reference=release.reference) from error
