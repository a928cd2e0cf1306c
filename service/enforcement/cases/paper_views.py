"""A case's PDFs. Each is drawn up inside a transaction and printed outside it."""

from datetime import date

from flask import Blueprint, Response, abort, request

from service.core.errors import Refusal
from service.enforcement.cases import papers
from service.enforcement.cases.lookup import case_or_404, standing_of
from service.enforcement.cases.models import CaseFile
from service.enforcement.event_log import storage
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, STAFF, allow
from service.toolkit.web.files import file_response

blueprint = Blueprint("case_papers", __name__, url_prefix="/staff/cases/<reference>")


@blueprint.app_template_global()
def papers_of_case(file: CaseFile) -> list[papers.Listed]:
    with current_installation().reading() as tx:
        return papers.papers_of(tx, file)


@blueprint.get("/papers/<int:number>.pdf")
@allow(*STAFF)
def paper(reference: str, number: int) -> Response:
    installation = current_installation()
    with installation.reading() as tx:
        file = case_or_404(tx, reference)
        by_number = {each.item.entry.number: each for each in papers.papers_of(tx, file)}
        listed = by_number.get(number) or abort(404, "No event with that number has a paper.")
        printable = papers.printable(tx, file, listed)
    return file_response(printable.to_pdf(installation), printable.filename)


@blueprint.get("/drafts/<name>.pdf")
@allow(*DESK)
def draft(reference: str, name: str) -> Response:
    installation = current_installation()
    with installation.reading() as tx:
        file = case_or_404(tx, reference)
        if name not in (papers.COST_NOTICE, papers.LIEN, papers.LIEN_RELEASE):
            abort(404, "No such paper can be drafted.")
        if not file.rules.costs:
            abort(404, "This case's bylaw has no recovery of costs.")
        standing = standing_of(tx, file)
        bills = [each for each in standing.bills if each.work]
        if work := request.args.get("work"):
            bills = [each for each in bills if str(each.number) == work]
            if not bills:
                abort(404, "No work of the Town's has that number.")
        script = papers.draft(tx, file, name, standing, bills[-1] if bills else None)
    return file_response(script.to_pdf(installation), script.filename)


@blueprint.get("/statement.pdf")
@allow(*STAFF)
def statement(reference: str) -> Response:
    installation = current_installation()
    with installation.reading() as tx:
        file = case_or_404(tx, reference)
        typed = request.args.get("as_of", "").strip()
        try:
            as_of = date.fromisoformat(typed) if typed else tx.today
        except ValueError:
            raise Refusal("Enter the statement's date like 2027-10-18.", field="as_of") from None
        storage.check_day(tx, as_of, "as_of", may_be_ahead=True)
        script = papers.statement(tx, file, as_of)
    return file_response(script.to_pdf(installation), script.filename)
