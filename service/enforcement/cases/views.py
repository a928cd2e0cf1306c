"""The staff's pages for cases: the list, one case, its statement and its files."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from service.enforcement.cases import event_views, opening_views, search
from service.enforcement.cases.bylaws import rules_by_chapter, sections_of
from service.enforcement.cases.forms import violations_on_offer
from service.enforcement.cases.lookup import case_or_404, standing_of
from service.enforcement.cases.page import page_context
from service.enforcement.event_log import storage
from service.enforcement.event_log.fields import FieldShape
from service.enforcement.event_log.form_fields import Typed
from service.enforcement.parties.forms import known_parties
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, allow
from service.toolkit.web.files import attachment_response
from service.toolkit.web.forms import Choice, Form, LineInput, members
from service.toolkit.web.lists import page_of
from workflows.enforcement.rules import Chapter, Violation

blueprint = Blueprint("cases", __name__, url_prefix="/staff/cases")

for rule, view in (
    ("/new", opening_views.new),
    ("/suspend", opening_views.suspend),
    ("/<reference>/correct", opening_views.correct),
    ("/<reference>/enter/<type>", event_views.enter),
    ("/<reference>/events/<int:number>/void", event_views.void),
):
    blueprint.add_url_rule(rule, view_func=view, methods=["GET", "POST"])


@blueprint.get("")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    with current_installation().reading() as tx:
        parties = known_parties(tx)

        class SearchForm(Form):
            q = LineInput()
            party = Choice({str(party_id): party_id for party_id in parties})
            bylaw = Choice(members(*Chapter))
            violation = Choice(members(*Violation))
            state = Choice(members(*search.STATES))

        form, page = SearchForm(request.args), None
        if form.validate():
            query = search.search(
                form.q.data or "",
                form.party.data,
                form.violation.data,
                form.state.data,
                form.bylaw.data,
            )
            page = page_of(tx, query)
        return render_template(
            "pages/cases/index.html",
            form=form,
            page=page,
            args={name: value for name, value in form.data.items() if value},
            parties={str(party_id): line for party_id, line in parties.items()},
            violations=list(sections_of(tx.town) or Violation),
            bylaws=rules_by_chapter(tx.town),
            can_open=bool(violations_on_offer(tx)),
        ), 200 if page else 422


@blueprint.get("/<reference>")
@allow(*STAFF)
def show(reference: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        context = page_context(tx, case_or_404(tx, reference))
        return render_template("pages/cases/show.html", **context)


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
        return render_template(
            "pages/cases/statement.html",
            file=file,
            form=form,
            standing=standing,
            today=tx.today,
        ), 200 if standing else 422


@blueprint.get("/<reference>/files/<int:file_id>")
@allow(*STAFF)
def attachment(reference: str, file_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        return attachment_response(tx, case_or_404(tx, reference).id, file_id, storage.PAPER)
