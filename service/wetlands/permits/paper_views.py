"""A filing's PDFs. Each is drawn up inside a transaction and printed outside it."""

from typing import Any

from flask import Blueprint, Response, abort, render_template, request
from flask.typing import ResponseReturnValue

from service.core.installation import Transaction
from service.enforcement.event_log.display import EventWords
from service.enforcement.event_log.forms import EventForm, event_form
from service.toolkit.web import current_installation
from service.toolkit.web.access import COMMISSION, STAFF, actor, allow
from service.toolkit.web.files import file_response, takes_uploads
from service.wetlands.permits import drafts, papers
from service.wetlands.permits.lookup import permit_or_404, standing_of
from service.wetlands.permits.models import PermitFile
from workflows.common.event_log import Event
from workflows.wetlands.checks import events_open_to
from workflows.wetlands.status import FilingStatus

blueprint = Blueprint("permit_papers", __name__, url_prefix="/staff/permits/<reference>")


@blueprint.app_template_global()
def papers_of_permit(file: PermitFile, standing: FilingStatus) -> dict[str, Any]:
    with current_installation().reading() as tx:
        sitting = standing.hearing.next_sitting
        return {
            "listed": papers.papers_of(tx, file),
            "drafts": drafts.waiting(tx, file),
            "advertisement": sitting and papers.advertisement(tx, file, standing, sitting),
        }


@blueprint.app_template_global()
def is_signed_first(event_type: type[Event]) -> bool:
    return event_type in papers.DECIDED


@blueprint.get("/papers/<int:number>.pdf")
@allow(*STAFF)
def paper(reference: str, number: int) -> Response:
    installation = current_installation()
    with installation.reading() as tx:
        file = permit_or_404(tx, reference)
        printable = papers.printable(tx, file, _listed_or_404(tx, file, number))
    return file_response(printable.to_pdf(installation), printable.filename)


@blueprint.get("/papers/<int:number>/newspaper.pdf")
@allow(*STAFF)
def newspaper(reference: str, number: int) -> Response:
    installation = current_installation()
    with installation.reading() as tx:
        file = permit_or_404(tx, reference)
        item = _listed_or_404(tx, file, number).item
        script = papers.for_newspaper(tx, file, item.entry)
        if not script:
            abort(404, "That event has no notice for the newspaper.")
    return file_response(script.to_pdf(installation, item.voiding), script.filename)


@blueprint.get("/extension.pdf")
@allow(*STAFF)
def extension(reference: str) -> Response:
    installation = current_installation()
    with installation.reading() as tx:
        file = permit_or_404(tx, reference)
        if "extension_authorized" not in events_open_to(file.kind):
            abort(404, "A filing of this kind has no time to extend.")
        script = papers.extension_form(tx, file)
    return file_response(script.to_pdf(installation), script.filename)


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
            abort(404, "A filing of this kind has no such paper to sign.")
        standing = standing_of(tx, file)
        words = EventWords(installation.renderer, type, {"rules": file.rules})
        form = event_form(event_type, words, standing.log, standing.as_of)
    typed = _typed_into(form)
    if form.validate():
        with form.refusals():
            with installation.writing() as tx:
                script = drafts.draft(
                    tx, permit_or_404(tx, reference), form.event(), typed, actor()
                )
            return file_response(script.to_pdf(installation), script.filename)
    page = render_template(
        "pages/permits/draft_refused.html", reference=reference, type=type, form=form, typed=typed
    )
    return page, 422


def _listed_or_404(tx: Transaction, file: PermitFile, number: int) -> papers.Listed:
    listed = next((each for each in papers.papers_of(tx, file) if each.number == number), None)
    return listed or abort(404, "No event with that number has a paper.")


def _typed_into(form: EventForm) -> list[list[str]]:
    names = set(form.questions)
    for question in form.questions.values():
        names |= {cell.name for row in question.rows for cell in row} | {f"{question.name}-rows"}
    return [[name, value] for name, value in request.form.items(multi=True) if name in names]
