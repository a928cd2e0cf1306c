"""The staff's pages for wetlands filings: listing, entering, showing and correcting them."""

from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.enforcement.cases.models import CaseFile
from service.enforcement.event_log.attachments import plans_and_photos_of
from service.enforcement.event_log.entering import Entering
from service.enforcement.event_log.forms import EventForm, SearchForm
from service.enforcement.event_log.views import add_record_pages, answered
from service.places.shapes.measuring import get_ready
from service.toolkit.web import current_installation
from service.toolkit.web.access import COMMISSION, STAFF, actor, allow
from service.toolkit.web.files import takes_uploads
from service.toolkit.web.forms import Choice, LineInput, done, form_page, members
from service.toolkit.web.lists import page_of
from service.wetlands.permits import actions, drafts, lookup, papers
from service.wetlands.permits.abutters.drawing_up import needs_list
from service.wetlands.permits.abutters.papers import summary
from service.wetlands.permits.lookup import permit_or_404, requests_for_certificate, standing_of
from service.wetlands.permits.models import PermitFile
from service.wetlands.permits.private_links import holders_of
from service.wetlands.permits.staff_forms import FilingParticularsForm, PaperFilingForm, form_for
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
        shown = {"page": page, "now": tx.now, "deadlines": deadlines}
        return form_page("pages/permits/index.html", form, **shown)


@blueprint.route("/new", methods=["GET", "POST"])
@allow(*COMMISSION)
@takes_uploads
def new() -> ResponseReturnValue:
    """With `concerns`, it opens as a request for that permit's certificate."""
    lookup.require_wetlands(say("filing_refusals.no_wetlands"))
    installation = current_installation()
    with installation.reading() as tx:
        if earlier := request.args.get("concerns"):
            permit = permit_or_404(tx, earlier)
            asked = {"concerns": permit.reference, "received_on": str(tx.today)}
            form = PaperFilingForm(tx, permit, kind=FilingKind.CERTIFICATE, **asked)
        else:
            form = PaperFilingForm(tx)
    if form.validate_on_submit():
        with form.refusals():
            plans = plans_and_photos_of(request.files.getlist("papers"))
            get_ready(installation)
            with installation.writing() as tx:
                kind, said = form.kind.data, form.particulars(tx)
                file = actions.file_application(
                    tx, kind, said, actor(), papers=plans, once=form.once()
                )
            return done(say("filing_gists.filed"), ".show", reference=file.reference)
    return answered("pages/permits/new.html", form=form, concerns=earlier)


@blueprint.route("/<reference>/correct", methods=["GET", "POST"])
@allow(*COMMISSION)
def correct(reference: str) -> ResponseReturnValue:
    lookup.require_wetlands(say("filing_refusals.no_wetlands"))
    installation = current_installation()
    with installation.reading() as tx:
        file = permit_or_404(tx, reference)
        form = FilingParticularsForm(tx, file)
        if not form.is_submitted():
            form.filled(form.values_of(file))
    if form.validate_on_submit():
        with form.refusals():
            get_ready(installation)
            with installation.writing() as tx:
                current = permit_or_404(tx, reference)
                form.catch_up(form.values_of(current))
                changed = actions.correct_application(tx, current, form.particulars(tx), actor())
            words = say("event_log.corrected" if changed else "filing_gists.unchanged")
            return done(words, ".show", reference=reference)
    return answered("pages/permits/correct.html", form=form, file=file)


def _cases_of(tx: Transaction, file: PermitFile) -> list[CaseFile]:
    """Those opened from it, and those opened from them in turn."""
    found: list[CaseFile] = []
    sources = [file.id]
    while sources:
        more = tx.session.scalars(sa.select(CaseFile).where(CaseFile.source_id.in_(sources))).all()
        found += more
        sources = [each.id for each in more]
    return sorted(found, key=lambda each: each.id)


def _page_context(tx: Transaction, file: PermitFile) -> dict[str, Any]:
    standing, by_type = standing_of(tx, file), defaultdict(list)
    for entry in standing.log.entries:
        by_type[entry.event.name()].append(entry)
    sitting, rules = standing.hearing.next_sitting, tx.town.wetlands
    return {
        "standing": standing,
        "by_type": by_type,
        "is_worker": g.role in actions.FILINGS.workers,
        "steps": next_steps(standing),
        "groups": grouped_steps(standing),
        "requests": requests_for_certificate(tx, file),
        "concerned": tx.session.get(PermitFile, file.concerns_id) if file.concerns_id else None,
        "papers": papers.papers_of(tx, file),
        "notice": rules and sitting and papers.advertisement(tx, file, standing, sitting),
        "abutters": rules and needs_list(file) and summary(tx, file),
        "its_cases": _cases_of(tx, file),
        "holders": holders_of(tx, file),
        "unchecked": [each for each in sent_in(standing.application) if each.awaits],
    }


def _form_context(tx: Transaction, file: PermitFile, form: EventForm) -> dict[str, Any]:
    has_paper = tx.town.wetlands and form.event_type in papers.DECIDED
    return {"standing": standing_of(tx, file), "has_paper": has_paper}


add_record_pages(
    blueprint,
    Entering(actions.FILINGS, papers.paper_to_issue, drafts.is_as_printed),
    page_context=_page_context,
    form_for=form_for,
    form_context=_form_context,
    check_uploads=plans_and_photos_of,
)
