"""Staff matching a release to a facility in the register."""

from collections.abc import Callable

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.releases.facility_pages import actions
from service.releases.facility_pages.forms import FacilityFields
from service.releases.facility_pages.lookup import facility_or_404, search
from service.releases.facility_pages.suggestions import FacilityIndex
from service.releases.lookup import release_or_404
from service.releases.models import Release
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, actor, allow
from service.toolkit.web.forms import done, form_page, run_and_flash
from service.toolkit.web.lists import asked, page_of
from service.town.facilities.changes import add_facility
from service.town.facilities.models import Facility
from workflows.releases.facility_matching import name_key

blueprint = Blueprint("matches", __name__, url_prefix="/staff/releases/<reference>")


@blueprint.get("/match")
@allow(*DESK)
def choose(reference: str, posted: FacilityFields | None = None) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        release = release_or_404(tx, reference)
        said = {
            "name": release.facility_name or release.party_name,
            "type": release.facility_type,
            "address": release.location,
        }
        return form_page(
            "pages/facilities/match.html",
            posted or FacilityFields(None, data=said),
            release=release,
            words=asked("q"),
            offers=FacilityIndex(tx).offers_for(release),
            page=page_of(tx, search(asked("q"))),
        )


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


@blueprint.post("/new-facility")
@allow(*DESK)
def register_new(reference: str) -> ResponseReturnValue:
    if (form := FacilityFields()).validate():
        with form.refusals():
            with current_installation().writing() as tx:
                release = release_or_404(tx, reference)
                made = _already_made(tx, release, form)
                facility = made or add_facility(tx, actor(), **form.data)
                actions.match(tx, release, facility, actor())
            names = {"name": facility.name, "reference": release.reference}
            said = say("facility_pages.registered_and_matched", **names)
            return done(said, "register.show", facility_id=facility.id)
    return choose(reference, form)


def _already_made(tx: Transaction, release: Release, form: FacilityFields) -> Facility | None:
    """By the first of two presses."""
    its = tx.find(Facility, release.facility_id)
    typed = name_key(form.data["name"]), form.data["address"]
    return its if its and (its.name_key, its.address) == typed else None


def _act(reference: str, action: Callable[[Transaction, Release], str]) -> ResponseReturnValue:
    run_and_flash(lambda tx: action(tx, release_or_404(tx, reference)))
    if page := request.form.get("unmatched_page", type=int):
        return redirect(url_for("register.list_unmatched", page=page), 303)
    return redirect(url_for("release.show", reference=reference), 303)
