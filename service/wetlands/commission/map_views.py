"""Checking a place for resource areas, and the panels that do so for a filing and a release."""

import logging
from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.outbox.models import Status
from service.places.locating import place_of
from service.releases.models import Release
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, allow
from service.toolkit.web.forms import Form, LineInput, form_page
from service.town.contacts import directory
from service.wetlands.commission import resource_checks, spills_near_wetlands
from service.wetlands.commission.resource_checks import Survey, Unchecked, mapped
from service.wetlands.permits.lookup import require_wetlands, wetlands_rules
from service.wetlands.permits.models import PermitFile

log = logging.getLogger(__name__)
blueprint = Blueprint("wetland_maps", __name__)


class PlaceForm(Form):
    place = LineInput(say("place_check.ask_place"))


@blueprint.get("/staff/wetlands/check")
@allow(*STAFF)
def check() -> ResponseReturnValue:
    require_wetlands()
    form = PlaceForm(request.args)
    found: dict[str, Any] = {"found": None, "lots": []}
    if "place" in request.args and form.validate():
        with form.refusals(), current_installation().reading() as tx:
            survey, lots = resource_checks.survey_words(tx, form.place.data or "")
            found = {"found": survey and mapped(tx, survey), "lots": lots}
    return form_page("pages/commission/check.html", form, name_of=resource_checks.name_of, **found)


@blueprint.app_template_global()
def wetlands_near_filing(file: PermitFile) -> Survey:
    with current_installation().reading() as tx:
        return mapped(tx, resource_checks.survey_filing(tx, file))


@blueprint.app_template_global()
def wetlands_near_release(release: Release) -> dict[str, Any]:
    with current_installation().reading() as tx:
        desk, messages = wetlands_rules(tx).desk, spills_near_wetlands.messages_to_desk(tx, release)
        return {
            "knew": desk in release.already_told,
            "told_at": min((each.told_at for each in messages if each.told_at), default=None),
            "is_on_its_way": any(each.is_live for each in messages),
            "is_held": any(each.status is Status.HELD for each in messages),
            "was_tried": bool(messages),
            "is_unreachable": bool(directory.unreachable(tx, [desk])),
            "found": _near_release(tx, release),
        }


def _near_release(tx: Transaction, release: Release) -> Survey:
    try:
        survey = resource_checks.survey_place(tx, place_of(tx, release.id))
        return survey if survey.unchecked else mapped(tx, survey)
    except Exception:
        # Responders work from this page, so no fault in a map may take it down.
        log.exception("%s could not be checked for resource areas.", release.reference)
        return Survey(wetlands_rules(tx).buffer_feet, None, "", (), unchecked=Unchecked.UNREADABLE)
