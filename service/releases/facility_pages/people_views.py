"""Staff's pages for a facility's responsible people, and their links."""

from collections.abc import Callable

from flask import Blueprint, abort, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.releases.facility_pages import operator_links
from service.releases.facility_pages.forms import PersonFields
from service.releases.facility_pages.lookup import facility_or_404
from service.releases.forms import run_and_flash
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, actor, allow
from service.town.facilities import changes
from service.town.facilities.models import FacilityPerson

blueprint = Blueprint("people", __name__, url_prefix="/<int:facility_id>/people")


@blueprint.route("/new", methods=["GET", "POST"], endpoint="add")
@blueprint.route("/<int:person_id>", methods=["GET", "POST"])
@allow(*DESK)
def edit(facility_id: int, person_id: int | None = None) -> ResponseReturnValue:
    def save(tx: Transaction) -> None:
        if person := _person(tx, facility_id, person_id):
            changes.change_person(tx, person, actor(), **form.data)
        else:
            changes.add_person(tx, facility_or_404(tx, facility_id), actor(), **form.data)

    if (form := PersonFields()).saves(save):
        flash(
            say("facility_pages.saved", name=form.name.data)
            if person_id
            else say("facility_pages.person_added", name=form.name.data)
        )
        return _back(facility_id)
    with current_installation().reading() as tx:
        person = _person(tx, facility_id, person_id)
        return render_template(
            "pages/facilities/person.html",
            facility=facility_or_404(tx, facility_id),
            person=person,
            form=form if form.errors else PersonFields(None, obj=person),
        ), 422 if form.errors else 200


@blueprint.post("/<int:person_id>/remove")
@allow(*DESK)
def remove(facility_id: int, person_id: int) -> ResponseReturnValue:
    done = say("facility_pages.person_removed")
    return _act(facility_id, person_id, changes.remove_person, done)


@blueprint.post("/<int:person_id>/link")
@allow(*DESK)
def send_link(facility_id: int, person_id: int) -> ResponseReturnValue:
    return _act(facility_id, person_id, operator_links.send, say("facility_pages.link_queued"))


@blueprint.post("/<int:person_id>/revoke")
@allow(*DESK)
def revoke_link(facility_id: int, person_id: int) -> ResponseReturnValue:
    return _act(facility_id, person_id, operator_links.revoke, say("facility_pages.link_revoked"))


def _act(
    facility_id: int,
    person_id: int,
    action: Callable[[Transaction, FacilityPerson, str], None],
    done: str,
) -> ResponseReturnValue:
    def save(tx: Transaction) -> str:
        if not (person := _listed(tx, facility_id, person_id)):
            raise Refusal("facility_pages.person_gone")
        action(tx, person, actor())
        return done

    run_and_flash(save)
    return _back(facility_id)


def _listed(tx: Transaction, facility_id: int, person_id: int) -> FacilityPerson | None:
    return next((p for p in facility_or_404(tx, facility_id).people if p.id == person_id), None)


def _person(tx: Transaction, facility_id: int, person_id: int | None) -> FacilityPerson | None:
    return None if person_id is None else _listed(tx, facility_id, person_id) or abort(404)


def _back(facility_id: int) -> ResponseReturnValue:
    return redirect(url_for("register.show", facility_id=facility_id), 303)
