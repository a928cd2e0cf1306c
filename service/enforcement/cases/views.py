"""The staff's pages for cases: the list, one case and its statement."""

from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from service.core.installation import Transaction
from service.drawings.maps import Mark
from service.enforcement.cases import lookup
from service.enforcement.cases.bylaws import may_work, rules_by_chapter, sections_of
from service.enforcement.cases.event_forms import form_context, form_for
from service.enforcement.cases.forms import violations_on_offer
from service.enforcement.cases.lookup import case_or_404, standing_of
from service.enforcement.cases.models import CaseFile
from service.enforcement.cases.opening_views import ENTERING, correct, new, suspend
from service.enforcement.cases.outdated import is_lien_outdated
from service.enforcement.cases.papers import papers_of
from service.enforcement.cases.signers import may_issue
from service.enforcement.event_log import attachments, storage
from service.enforcement.event_log.fields import FieldShape
from service.enforcement.event_log.forms import SearchForm, Typed
from service.enforcement.event_log.views import add_record_pages
from service.enforcement.exemptions.matching import exemptions_of_case
from service.enforcement.parties.matching import namesakes
from service.enforcement.parties.models import Party
from service.places.locating import place_of
from service.places.mapping import town_map
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, allow
from service.toolkit.web.forms import Choice, Form, form_page, members
from service.toolkit.web.lists import page_of
from workflows.enforcement.events import EVENTS
from workflows.enforcement.rules import Chapter, Violation
from workflows.enforcement.steps import grouped_steps, next_steps

blueprint = Blueprint("cases", __name__, url_prefix="/staff/cases")

_MOST_OTHER_CASES = 20


class CaseSearchForm(SearchForm):
    bylaw = Choice(members(*Chapter))
    violation = Choice(members(*Violation))
    state = Choice(members(*lookup.STATES))


@blueprint.get("")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    with current_installation().reading() as tx:
        form = CaseSearchForm(tx)
        filters = (form.party.data, form.violation.data, form.state.data, form.bylaw.data)
        page = page_of(tx, lookup.search(form.q.data or "", *filters)) if form.validate() else None
        return form_page(
            "pages/cases/index.html",
            form,
            page=page,
            violations=list(sections_of(tx.town) or Violation),
            bylaws=rules_by_chapter(tx.town),
            can_open=bool(violations_on_offer(tx)),
        )


class StatementForm(Form):
    as_of = Typed(FieldShape.DAY)


@blueprint.get("/<reference>/statement")
@allow(*STAFF)
def statement(reference: str) -> ResponseReturnValue:
    form, standing = StatementForm(request.args), None
    with current_installation().reading() as tx:
        file = case_or_404(tx, reference)
        if form.validate():
            with form.refusals():
                as_of = form.as_of.value or tx.today
                storage.check_day(tx, as_of, "as_of", may_be_ahead=True)
                standing, form.as_of.data = standing_of(tx, file, as_of), str(as_of)
        shown = {"file": file, "standing": standing, "today": tx.today}
        return form_page("pages/cases/statement.html", form, **shown)


def _page_context(tx: Transaction, file: CaseFile) -> dict[str, Any]:
    standing, bylaw = standing_of(tx, file), file.rules.bylaw
    parties = {party.id: party for party in (file.violator, file.owner) if party}
    place, drawing = place_of(tx, file.id), None
    if place and place.latitude is not None and place.longitude is not None:
        mark = Mark(place.latitude, place.longitude, "focus", file.reference)
        drawing = town_map(tx, [mark], tx.phrase("case_gists", "map", file=file), around=mark)
    return {
        "standing": standing,
        "is_worker": may_work(file.violation),
        "steps": next_steps(standing),
        "groups": grouped_steps(standing),
        "unsignable": [name for name, each in EVENTS.items() if not may_issue(tx, bylaw, each)],
        "histories": [_history(tx, file, party) for party in parties.values()],
        "papers": papers_of(tx, file),
        "is_lien_outdated": is_lien_outdated(tx, file, standing),
        "place": place,
        "drawing": drawing,
        "exemptions": exemptions_of_case(tx, file.record, file.location, standing),
    }


def _history(tx: Transaction, file: CaseFile, party: Party) -> dict[str, Any]:
    others = lookup.search(party_id=party.id).where(CaseFile.id != file.id)
    found = list(tx.session.scalars(others.limit(_MOST_OTHER_CASES + 1)))
    return {
        "party": party,
        "cases": found[:_MOST_OTHER_CASES],
        "has_more": len(found) > _MOST_OTHER_CASES,
        "namesakes": namesakes(tx, party),
    }


blueprint.add_url_rule("/new", view_func=new, methods=["GET", "POST"])
blueprint.add_url_rule("/suspend", view_func=suspend, methods=["GET", "POST"])
blueprint.add_url_rule("/<reference>/correct", view_func=correct, methods=["GET", "POST"])
add_record_pages(
    blueprint,
    ENTERING,
    page_context=_page_context,
    form_for=form_for,
    form_context=form_context,
    check_uploads=attachments.papers_of,
)
