"""Everything that one case's page shows."""

from typing import Any

from service.core.installation import Transaction
from service.drawings.maps import Mark
from service.enforcement.cases import search
from service.enforcement.cases.lookup import standing_of
from service.enforcement.cases.models import CaseFile
from service.enforcement.cases.papers import papers_of
from service.enforcement.cases.roles import may_work
from service.enforcement.cases.signers import may_issue
from service.enforcement.parties.matching import namesakes
from service.enforcement.parties.models import Party
from service.places.locating import place_of
from service.places.mapping import town_map
from workflows.enforcement.events import EVENTS
from workflows.enforcement.steps import grouped_steps, next_steps

_MOST_OTHER_CASES = 20


def page_context(tx: Transaction, file: CaseFile) -> dict[str, Any]:
    standing, bylaw = standing_of(tx, file), file.rules.bylaw
    parties = {party.id: party for party in (file.violator, file.owner) if party}
    return {
        "standing": standing,
        "is_worker": may_work(file.violation),
        "steps": next_steps(standing),
        "groups": grouped_steps(standing),
        "unsignable": [name for name, each in EVENTS.items() if not may_issue(tx, bylaw, each)],
        "histories": [_history(tx, file, party) for party in parties.values()],
        "papers": papers_of(tx, file),
        **_whereabouts(tx, file),
    }


def _history(tx: Transaction, file: CaseFile, party: Party) -> dict[str, Any]:
    others = search.search(party_id=party.id).where(CaseFile.id != file.id)
    found = list(tx.session.scalars(others.limit(_MOST_OTHER_CASES + 1)))
    return {
        "party": party,
        "cases": found[:_MOST_OTHER_CASES],
        "has_more": len(found) > _MOST_OTHER_CASES,
        "namesakes": namesakes(tx, party),
    }


def _whereabouts(tx: Transaction, file: CaseFile) -> dict[str, Any]:
    place = place_of(tx, file.id)
    if not place or place.latitude is None or place.longitude is None:
        return {"place": place, "drawing": None}
    mark = Mark(place.latitude, place.longitude, "focus", file.reference)
    description = tx.phrase("case_gists", "map", file=file)
    return {"place": place, "drawing": town_map(tx, [mark], description, around=mark)}
