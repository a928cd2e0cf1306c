"""Staff's pages for a facility's responsible people, and their links."""

from collections.abc import Callable

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.releases.facility_pages import operator_links
from service.releases.facility_pages.forms import PersonFields
from service.releases.facility_pages.lookup import facility_or_404
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, actor, allow
from service.town.facilities import changes
from service.town.facilities.models import FacilityPerson

blueprint = Blueprint("people", __name__, url_prefix="/<int:facility_id>/people")


@blueprint.route("/new", methods=["GET", "POST"])
@allow(*DESK)
def add(facility_id: int) -> ResponseReturnValue:
    form = PersonFields()
    if request.method == "POST" and form.validate():
        with form.refusals():
            with current_installation().writing() as tx:
                changes.add_person(tx, facility_or_404(tx, facility_id), actor(), **form.data)
            return _back(facility_id, f"{form.name.data} is added.")
    with current_installation().reading() as tx:
        facility = facility_or_404(tx, facility_id)
        page = render_template("pages/facilities/person.html", facility=facility, form=form)
    return page, 422 if form.errors else 200


@blueprint.route("/<int:person_id>", methods=["GET", "POST"])
@allow(*DESK)
def edit(facility_id: int, person_id: int) -> ResponseReturnValue:
    form = PersonFields()
    if request.method == "POST" and form.validate():
        with form.refusals():
            with current_installation().writing() as tx:
                changes.change_person(tx, _person(tx, facility_id, person_id), actor(), **form.data)
            return _back(facility_id, f"{form.name.data} is saved.")
    with current_installation().reading() as tx:
        person = _person(tx, facility_id, person_id)
        return render_template(
            "pages/facilities/person.html",
            facility=person.facility,
            person=person,
            form=form if form.errors else PersonFields(None, obj=person),
        ), 422 if form.errors else 200


@blueprint.post("/<int:person_id>/remove")
@allow(*DESK)
def remove(facility_id: int, person_id: int) -> ResponseReturnValue:
    done = "The person is removed, and any link of theirs has stopped working."
    return _act(facility_id, person_id, changes.remove_person, done)


@blueprint.post("/<int:person_id>/link")
@allow(*DESK)
def send_link(facility_id: int, person_id: int) -> ResponseReturnValue:
    return _act(facility_id, person_id, operator_links.send, "The e-mail with the link is queued.")


@blueprint.post("/<int:person_id>/revoke")
@allow(*DESK)
def revoke_link(facility_id: int, person_id: int) -> ResponseReturnValue:
    return _act(facility_id, person_id, operator_links.revoke, "The link has stopped working.")


def _act(
    facility_id: int,
    person_id: int,
    action: Callable[[Transaction, FacilityPerson, str], None],
    done: str,
) -> ResponseReturnValue:
    try:
        with current_installation().writing() as tx:
            if not (person := _listed(tx, facility_id, person_id)):
                raise Refusal("That person is no longer listed here.")
            action(tx, person, actor())
    except Refusal as refusal:
        return _back(facility_id, str(refusal), "error")
    return _back(facility_id, done)


def _listed(tx: Transaction, facility_id: int, person_id: int) -> FacilityPerson | None:
    return next((p for p in facility_or_404(tx, facility_id).people if p.id == person_id), None)


def _person(tx: Transaction, facility_id: int, person_id: int) -> FacilityPerson:
    return _listed(tx, facility_id, person_id) or abort(404)


def _back(facility_id: int, message: str, category: str = "message") -> ResponseReturnValue:
    flash(message, category)
    return redirect(url_for("register.show", facility_id=facility_id), 303)
