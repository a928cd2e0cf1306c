"""Staff's pages for a facility's responsible people, and their links."""

from flask import Blueprint, abort, redirect, url_for
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.releases.facility_pages import operator_links
from service.releases.facility_pages.forms import PersonFields
from service.releases.facility_pages.lookup import facility_or_404
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, actor, allow
from service.toolkit.web.forms import done, form_page, reason_if_given, run_and_flash
from service.town.facilities import changes
from service.town.facilities.models import FacilityPerson

blueprint = Blueprint("people", __name__, url_prefix="/<int:facility_id>/people")


@blueprint.route("/new", methods=["GET", "POST"], endpoint="add")
@blueprint.route("/<int:person_id>", methods=["GET", "POST"])
@allow(*DESK)
def edit(facility_id: int, person_id: int | None = None) -> ResponseReturnValue:
    def save(tx: Transaction) -> None:
        if person := _person(tx, facility_id, person_id):
            form.catch_up(form.stored_in(person))
            changes.change_person(tx, person, actor(), **form.data)
        else:
            changes.add_person(tx, facility_or_404(tx, facility_id), actor(), **form.data)

    if (form := PersonFields()).saves(save):
        sentence = "facility_pages.saved" if person_id else "facility_pages.person_added"
        return done(say(sentence, name=form.name.data), "register.show", facility_id=facility_id)
    with current_installation().reading() as tx:
        facility, person = facility_or_404(tx, facility_id), _person(tx, facility_id, person_id)
        shown = form if form.errors or not person else form.filled(form.stored_in(person))
        return form_page("pages/facilities/person.html", shown, facility=facility, person=person)


def _remove(tx: Transaction, person: FacilityPerson, actor: str) -> None:
    changes.remove_person(tx, person, actor, reason_if_given())


#: What each button does, and the sentence that says so.
_ACTIONS = {
    "remove": (_remove, "facility_pages.person_removed"),
    "link": (operator_links.send, "facility_pages.link_queued"),
    "revoke": (operator_links.revoke, "facility_pages.link_revoked"),
}


@blueprint.post("/<int:person_id>/<any(remove, link, revoke):person_action>")
@allow(*DESK)
def act(facility_id: int, person_id: int, person_action: str) -> ResponseReturnValue:
    action, sentence = _ACTIONS[person_action]

    def save(tx: Transaction) -> str:
        if not (person := _listed(tx, facility_id, person_id)):
            raise Refusal("facility_pages.person_gone")
        action(tx, person, actor())
        return say(sentence)

    run_and_flash(save)
    return redirect(url_for("register.show", facility_id=facility_id), 303)


def _listed(tx: Transaction, facility_id: int, person_id: int) -> FacilityPerson | None:
    return next((p for p in facility_or_404(tx, facility_id).people if p.id == person_id), None)


def _person(tx: Transaction, facility_id: int, person_id: int | None) -> FacilityPerson | None:
    return None if person_id is None else _listed(tx, facility_id, person_id) or abort(404)
