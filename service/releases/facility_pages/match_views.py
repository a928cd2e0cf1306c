"""Staff matching a release to a facility in the register."""

from collections.abc import Callable

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.releases.facility_pages import actions
from service.releases.facility_pages.lookup import facility_or_404
from service.releases.lookup import release_or_404
from service.releases.models import Release
from service.toolkit.web.access import DESK, actor, allow
from service.toolkit.web.forms import run_and_flash

blueprint = Blueprint("matches", __name__, url_prefix="/staff/releases/<reference>")


@blueprint.post("/match")
@allow(*DESK)
def match(reference: str) -> ResponseReturnValue:
    def save(tx: Transaction, release: Release) -> str:
        facility = facility_or_404(tx, request.form.get("facility_id", type=int))
        actions.match(tx, release, facility, actor())
        return say("facility_pages.matched", reference=release.reference, name=facility.name)

    return _act(reference, save)


@blueprint.post("/unmatch")
@allow(*DESK)
def clear(reference: str) -> ResponseReturnValue:
    def save(tx: Transaction, release: Release) -> str:
        actions.clear_match(tx, release, actor())
        return say("facility_pages.ruled_out", reference=release.reference)

    return _act(reference, save)


def _act(reference: str, action: Callable[[Transaction, Release], str]) -> ResponseReturnValue:
    run_and_flash(lambda tx: action(tx, release_or_404(tx, reference)))
    if page := request.form.get("unmatched_page", type=int):
        return redirect(url_for("register.list_unmatched", page=page), 303)
    return redirect(url_for("release.show", reference=reference), 303)
