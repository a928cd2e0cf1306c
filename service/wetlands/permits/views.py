"""The staff's pages for wetlands filings: the list and one filing."""

from collections import defaultdict
from typing import Any

from flask import Blueprint
from flask.typing import ResponseReturnValue

from service.core.installation import Transaction
from service.enforcement.event_log.attachments import plans_and_photos_of
from service.enforcement.event_log.forms import SearchForm
from service.enforcement.event_log.views import add_record_pages
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, allow
from service.toolkit.web.forms import Choice, LineInput, form_page, members
from service.toolkit.web.lists import page_of
from service.wetlands.permits import lookup, papers
from service.wetlands.permits.abutters.drawing_up import needs_list
from service.wetlands.permits.abutters.papers import summary
from service.wetlands.permits.actions import FILINGS
from service.wetlands.permits.intake_views import correct, new
from service.wetlands.permits.lookup import requests_for_certificate, standing_of
from service.wetlands.permits.models import PermitFile
from service.wetlands.permits.private_links import holders_of
from service.wetlands.permits.staff_forms import form_context, form_for
from workflows.wetlands.rules import FilingKind
from workflows.wetlands.steps import grouped_steps, next_steps
from workflows.wetlands.submissions import sent_in

blueprint = Blueprint("permits", __name__, url_prefix="/staff/permits")


class FilingSearchForm(SearchForm):
    parcel = LineInput()
    kind = Choice(members(*FilingKind))
    stage = Choice(members(*lookup.STATES))


@blueprint.get("")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    with current_installation().reading() as tx:
        form = FilingSearchForm(tx)
        page = page_of(tx, lookup.search(tx, **form.data)) if form.validate() else None
        deadlines = lookup.next_deadlines(tx, page.rows if page else ())
        return form_page(
            "pages/permits/index.html", form, page=page, now=tx.now, deadlines=deadlines
        )


def _page_context(tx: Transaction, file: PermitFile) -> dict[str, Any]:
    standing, by_type = standing_of(tx, file), defaultdict(list)
    for entry in standing.log.entries:
        by_type[entry.event.name()].append(entry)
    sitting, rules = standing.hearing.next_sitting, tx.town.wetlands
    return {
        "standing": standing,
        "by_type": by_type,
        "steps": next_steps(standing),
        "groups": grouped_steps(standing),
        "requests": requests_for_certificate(tx, file),
        "concerned": tx.session.get(PermitFile, file.concerns_id) if file.concerns_id else None,
        "papers": papers.papers_of(tx, file),
        "drafts": papers.waiting(tx, file),
        "notice": rules and sitting and papers.advertisement(tx, file, standing, sitting),
        "abutters": rules and needs_list(file) and summary(tx, file),
        "holders": holders_of(tx, file),
        "unchecked": [each for each in sent_in(standing.application) if each.awaits],
    }


blueprint.add_url_rule("/new", view_func=new, methods=["GET", "POST"])
blueprint.add_url_rule("/<reference>/correct", view_func=correct, methods=["GET", "POST"])
add_record_pages(
    blueprint,
    FILINGS,
    page_context=_page_context,
    form_for=form_for,
    form_context=form_context,
    check_uploads=plans_and_photos_of,
)
