"""The staff's actions on reports of one spill, and what their pages show of them."""

from collections.abc import Callable, Iterable

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from service.errors import Refusal
from service.linking import groups, offers
from service.releases.lookup import release_or_404
from service.releases.models import Release
from service.site import Transaction
from service.web import current_site
from service.web.access import DESK, actor, allow
from workflows.text import visible

blueprint = Blueprint("linking", __name__, url_prefix="/staff/releases/<reference>")


@blueprint.app_template_global()
def same_spill(release: Release) -> tuple[list[Release], list[offers.Offer]]:
    """Its group, and the reports that might belong in it."""
    with current_site().reading() as tx:
        return groups.group_of(tx, release), offers.offers_for(tx, release)


@blueprint.app_template_global()
def looks_like_another(release_ids: Iterable[int]) -> set[int]:
    if not (ids := set(release_ids)):
        return set()
    with current_site().reading() as tx:
        return offers.with_offers(tx, ids)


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
        with current_site().writing() as tx:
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
