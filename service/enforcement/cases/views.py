"""The staff's pages for cases: the list, one case, its statement and its files."""

import sqlalchemy as sa
from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from service.enforcement.cases import opening_views, search
from service.enforcement.cases.actions import CASES
from service.enforcement.cases.bylaws import rules_by_chapter, sections_of
from service.enforcement.cases.event_forms import form_context, form_for
from service.enforcement.cases.forms import violations_on_offer
from service.enforcement.cases.lookup import case_or_404, standing_of
from service.enforcement.cases.models import CaseFile
from service.enforcement.cases.page import page_context
from service.enforcement.cases.signers import signer_of
from service.enforcement.event_log import storage
from service.enforcement.event_log.attachments import papers_of
from service.enforcement.event_log.fields import FieldShape
from service.enforcement.event_log.form_fields import Typed
from service.enforcement.event_log.forms import SearchForm
from service.enforcement.event_log.views import add_record_pages
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, allow
from service.toolkit.web.forms import Choice, Form, members
from service.toolkit.web.lists import page_of
from workflows.enforcement.rules import Chapter, Violation

blueprint = Blueprint("cases", __name__, url_prefix="/staff/cases")

for rule, view in (
    ("/new", opening_views.new),
    ("/suspend", opening_views.suspend),
    ("/<reference>/correct", opening_views.correct),
):
    blueprint.add_url_rule(rule, view_func=view, methods=["GET", "POST"])
add_record_pages(
    blueprint,
    CASES,
    page_context=page_context,
    form_for=form_for,
    form_context=form_context,
    check_uploads=papers_of,
    signer_of=signer_of,
)


class CaseSearchForm(SearchForm):
    bylaw = Choice(members(*Chapter))
    violation = Choice(members(*Violation))
    state = Choice(members(*search.STATES))

    def query(self) -> sa.Select[CaseFile]:
        filters = (self.party.data, self.violation.data, self.state.data, self.bylaw.data)
        return search.search(self.q.data or "", *filters)


@blueprint.get("")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    with current_installation().reading() as tx:
        form = CaseSearchForm(tx)
        page = page_of(tx, form.query()) if form.validate() else None
        return render_template(
            "pages/cases/index.html",
            form=form,
            page=page,
            violations=list(sections_of(tx.town) or Violation),
            bylaws=rules_by_chapter(tx.town),
            can_open=bool(violations_on_offer(tx)),
        ), 200 if page else 422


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
