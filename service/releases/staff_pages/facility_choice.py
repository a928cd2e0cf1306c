"""The one form that says at which facility a release happened."""

from typing import Any

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.releases import corrections
from service.releases.facility_pages import actions
from service.releases.facility_pages.lookup import facility_or_404, search
from service.releases.facility_pages.suggestions import FacilityIndex, MatchStatus, match_status
from service.releases.models import Release
from service.toolkit.web.edit_forms import EditForm
from service.toolkit.web.forms import Choice, LineInput, members
from service.toolkit.web.lists import ListPage, asked, page_of
from service.town.facilities.changes import add_facility
from service.town.facilities.models import Facility
from workflows.releases.facility_matching import name_key
from workflows.town.profile import FacilityType

NEW, NONE = "new", "none"


class FacilityChoice(Choice):
    """The id of any facility, since a search can offer any."""

    def __init__(self, **options: Any) -> None:
        super().__init__(members(NEW, NONE), **options)

    def process_formdata(self, valuelist: list[Any]) -> None:
        self.values |= members(*(key for key in valuelist if key.isdecimal() and len(key) < 10))
        super().process_formdata(valuelist)

    def is_chosen(self, key: str) -> bool:
        return bool(key == self.data)


class FacilityForm(EditForm):
    facility = FacilityChoice()
    facility_name = LineInput()
    facility_type = Choice(members(*FacilityType))
    address = LineInput()

    @staticmethod
    def values_of(release: Release, match: MatchStatus) -> dict[str, Any]:
        unmatched = NONE if match.is_ruled_out else None
        return {
            "facility": str(match.facility.id) if match.facility else unmatched,
            "facility_name": release.facility_name,
            "facility_type": release.facility_type,
        }


def facilities_shown(tx: Transaction, release: Release) -> dict[str, Any]:
    """Its own, then those that were searched for or else the likely ones, each with its grounds."""
    words = asked("q")
    found = page_of(tx, search(words)) if words else ListPage[Facility](1, [], False)
    likely = [] if words else FacilityIndex(tx).offers_for(release)
    own = filter(None, [tx.find(Facility, release.facility_id)])
    grounds = dict.fromkeys([*own, *found.rows], ()) | {e.facility: e.grounds for e in likely}
    return {"words": words, "found": found, "facilities": grounds.items()}


def save(tx: Transaction, release: Release, form: FacilityForm, actor: str) -> str:
    """Returns what came of it."""
    match = match_status(tx, release)
    if form.data["facility"] == NEW and _is_as_typed(match.facility, form):
        return say("release_done.nothing_corrected")
    stored = form.values_of(release, match)
    form.facility.data = form.facility.data or stored["facility"]
    form.facility.values |= members(*filter(None, [stored["facility"]]))
    if not (edited := form.catch_up(stored)):
        return say("release_done.nothing_corrected")
    choice, name, type = (form.data[each] for each in stored)
    if choice == NEW:
        return _register(tx, release, form, actor)

    chosen = facility_or_404(tx, int(choice)) if choice and choice != NONE else None
    if "facility" in edited and chosen:
        actions.match(tx, release, chosen, actor)
    elif "facility" in edited:
        actions.clear_match(tx, release, actor)
    if edited == ["facility"]:
        outcome = "facility_pages.matched" if chosen else "facility_pages.ruled_out"
        return say(outcome, reference=release.reference, name=chosen and chosen.name)
    if not (type := type if "facility_type" in edited else release.facility_type):
        raise Refusal("release_forms.facility_type", field="facility_type")
    corrections.set_facility(tx, release, name, type, actor)
    return say("release_done.facility_saved")


def _is_as_typed(facility: Facility | None, form: FacilityForm) -> bool:
    """As the first of two presses left it."""
    typed = name_key(form.data["facility_name"]), form.data["address"]
    return facility is not None and (facility.name_key, facility.address) == typed


def _register(tx: Transaction, release: Release, form: FacilityForm, actor: str) -> str:
    if not (name := form.data["facility_name"]):
        raise Refusal("facility_pages.enter_name", field="facility_name")
    type, address = form.data["facility_type"], form.data["address"]
    actions.match(
        tx, release, add_facility(tx, actor, name=name, type=type, address=address), actor
    )
    return say("facility_pages.registered_and_matched", name=name, reference=release.reference)
