"""Staff's page for changing a facility's pre-plan."""

from flask import Blueprint
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.releases.facility_pages.forms import PreplanFields
from service.releases.facility_pages.lookup import stored_or_404
from service.releases.preplans import plans
from service.toolkit.web import current_installation
from service.toolkit.web.access import RESPONDERS, actor, allow
from service.toolkit.web.forms import done, form_page
from service.town.facilities.lookup import surviving

blueprint = Blueprint("preplan", __name__)


@blueprint.route("/<int:facility_id>/preplan", methods=["GET", "POST"])
@allow(*RESPONDERS)
def edit(facility_id: int) -> ResponseReturnValue:
    """A form that was opened before a merge goes to the facility that stayed."""

    def save(tx: Transaction) -> None:
        form.save(tx, surviving(tx, stored_or_404(tx, facility_id)), actor())

    if (form := PreplanFields()).saves(save):
        return done(
            say("preplans.saved"), "register.show", facility_id=facility_id, _anchor="preplan"
        )
    with current_installation().reading() as tx:
        facility = surviving(tx, stored_or_404(tx, facility_id))
        plan = plans.plan_of(tx, facility)
        shown = form if form.errors else form.filled(plan.words)
        return form_page("pages/preplans/edit.html", shown, facility=facility, plan=plan)
