"""The staff's pages for wetlands filings: the list, one filing and its files."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from service.enforcement.event_log.attachments import plans_and_photos_of
from service.enforcement.event_log.forms import SearchForm
from service.enforcement.event_log.views import add_record_pages
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, allow
from service.toolkit.web.forms import Choice, LineInput, members
from service.toolkit.web.lists import page_of
from service.wetlands.permits import search
from service.wetlands.permits.actions import FILINGS
from service.wetlands.permits.event_forms import form_context, form_for
from service.wetlands.permits.intake_views import correct, new
from service.wetlands.permits.page import page_context
from workflows.wetlands.rules import FilingKind

blueprint = Blueprint("permits", __name__, url_prefix="/staff/permits")

blueprint.add_url_rule("/new", view_func=new, methods=["GET", "POST"])
blueprint.add_url_rule("/<reference>/correct", view_func=correct, methods=["GET", "POST"])
add_record_pages(
    blueprint,
    FILINGS,
    page_context=page_context,
    form_for=form_for,
    form_context=form_context,
    check_uploads=plans_and_photos_of,
)


class FilingSearchForm(SearchForm):
    parcel = LineInput()
    kind = Choice(members(*FilingKind))
    stage = Choice(members(*search.STATES))


@blueprint.get("")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    with current_installation().reading() as tx:
        form = FilingSearchForm(tx)
        page = page_of(tx, search.search(tx, **form.data)) if form.validate() else None
        return render_template(
            "pages/permits/index.html",
            form=form,
            page=page,
            now=tx.now,
            deadlines=search.next_deadlines(tx, page.rows if page else ()),
        ), 200 if page else 422
