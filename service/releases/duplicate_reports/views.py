"""The staff's actions on reports of one spill, and what their pages show of them."""

from collections.abc import Callable, Iterable

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.releases.duplicate_reports import groups, suggestions
from service.releases.lookup import release_or_404
from service.releases.models import Release
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, actor, allow
from workflows.common.text import visible

blueprint = Blueprint("linking", __name__, url_prefix="/staff/releases/<reference>")


@blueprint.app_template_global()
def same_spill(release: Release) -> tuple[list[Release], list[suggestions.DuplicateSuggestion]]:
    """Its group, and the reports that might belong in it."""
    with current_installation().reading() as tx:
        return groups.group_of(tx, release), suggestions.offers_for(tx, release)


@blueprint.app_template_global()
def looks_like_another(release_ids: Iterable[int]) -> set[int]:
    if not (ids := set(release_ids)):
        return set()
    with current_installation().reading() as tx:
        return suggestions.with_offers(tx, ids)


@blueprint.post("/link")
@allow(*DESK)
def link(reference: str) -> ResponseReturnValue:
    return _act(reference, groups.link, "Linked to {}. Each keeps its own alerts and deadlines.")


@blueprint.post("/unlink")
@allow(*DESK)
def unlink(reference: str) -> ResponseReturnValue:
    return _act(reference, groups.unlink, "{} is unlinked.")


@blueprint.post("/dismiss")
@allow(*DESK)
def dismiss(reference: str) -> ResponseReturnValue:
    return _act(reference, groups.dismiss, "{} is marked as a different spill.")


def _act(
    reference: str, action: Callable[[Transaction, Release, Release, str], None], done: str
) -> ResponseReturnValue:
    try:
        with current_installation().writing() as tx:
            release = release_or_404(tx, reference)
            other = _other(tx, release)
            action(tx, release, other, actor())
        flash(done.format(other.reference))
    except Refusal as refusal:
        flash(str(refusal), "error")
    return redirect(url_for("release.show", reference=reference), 303)


def _other(tx: Transaction, release: Release) -> Release:
    try:
        return release_or_404(tx, visible(request.form.get("other", "")[:100]))
    except NotFound as error:
        raise Refusal(
            f"No report has that reference. Enter one in the form {release.reference}."
        ) from error
