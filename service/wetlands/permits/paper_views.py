"""A filing's PDFs. Each is drawn up inside a transaction and printed outside it."""

from dataclasses import replace

from flask import Blueprint, Response, abort, request
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.enforcement.event_log.fields import EventWords
from service.enforcement.event_log.forms import EventForm, event_form
from service.enforcement.event_log.papers import paper_or_404, printable
from service.toolkit.web import current_installation
from service.toolkit.web.access import COMMISSION, STAFF, actor, allow
from service.toolkit.web.files import takes_uploads
from service.toolkit.web.forms import form_page
from service.wetlands.permits import drafts, papers
from service.wetlands.permits.lookup import permit_or_404, standing_of
from workflows.wetlands.checks import events_open_to

blueprint = Blueprint("permit_papers", __name__, url_prefix="/staff/permits/<reference>")


@blueprint.get("/papers/<int:number>.pdf")
@allow(*STAFF)
def paper(reference: str, number: int) -> Response:
    with current_installation().reading() as tx:
        file = permit_or_404(tx, reference)
        listed = paper_or_404(papers.papers_of(tx, file), number)
        drawn = printable(tx, file, listed, papers.paper_for)
    return drawn.response()


@blueprint.get("/papers/<int:number>/newspaper.pdf")
@allow(*STAFF)
def newspaper(reference: str, number: int) -> Response:
    with current_installation().reading() as tx:
        file = permit_or_404(tx, reference)
        item = paper_or_404(papers.papers_of(tx, file), number).item
        drawn = papers.for_newspaper(tx, file, item.entry)
        if not drawn:
            abort(404, say("filing_refusals.no_newspaper"))
    return replace(drawn, voiding=item.voiding).response()


@blueprint.get("/extension.pdf")
@allow(*STAFF)
def extension(reference: str) -> Response:
    with current_installation().reading() as tx:
        file = permit_or_404(tx, reference)
        if "extension_authorized" not in events_open_to(file.kind):
            abort(404, say("filing_refusals.no_extension"))
        drawn = papers.extension_form(tx, file)
    return drawn.response()


@blueprint.post("/drafts/<type>.pdf")
@allow(*COMMISSION)
@takes_uploads
def draft(reference: str, type: str) -> ResponseReturnValue:
    """The event's own form posts here. Its files are left for when the event is entered."""
    installation = current_installation()
    with installation.reading() as tx:
        file = permit_or_404(tx, reference)
        event_type = events_open_to(file.kind).get(type)
        if event_type not in papers.DECIDED or not event_type:
            abort(404, say("filing_refusals.no_such_draft"))
        standing = standing_of(tx, file)
        words = EventWords(installation.renderer, type, {"rules": file.rules})
        form = event_form(event_type, words, standing.log, standing.as_of)
    typed = _typed_into(form)
    if form.validate():
        with form.refusals():
            with installation.writing() as tx:
                drawn = drafts.draft(tx, permit_or_404(tx, reference), form.event(), typed, actor())
            return drawn.response()
    refused = "pages/permits/draft_refused.html"
    return form_page(refused, form, reference=reference, type=type, typed=typed)


def _typed_into(form: EventForm) -> list[list[str]]:
    names = set(form.questions)
    for question in form.questions.values():
        names |= {cell.name for row in question.rows for cell in row} | {f"{question.name}-rows"}
    return [[name, value] for name, value in request.form.items(multi=True) if name in names]
