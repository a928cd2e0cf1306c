"""A case's PDFs. Each is drawn up inside a transaction and printed outside it."""

from datetime import date

import msgspec
from flask import Blueprint, Response, abort, request

from service.core.errors import Refusal
from service.core.glossary import say
from service.enforcement.cases import papers
from service.enforcement.cases.lookup import case_or_404, standing_of
from service.enforcement.cases.outdated import is_lien_outdated, keep_draft
from service.enforcement.event_log import storage
from service.enforcement.event_log.papers import paper_or_404, printable
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, STAFF, actor, allow
from workflows.common.event_log import Event
from workflows.enforcement import events

blueprint = Blueprint("case_papers", __name__, url_prefix="/staff/cases/<reference>")

_DRAFTS: dict[str, type[Event]] = {
    papers.COST_NOTICE: events.CostNoticeSent,
    papers.LIEN: events.LienCertified,
    papers.LIEN_RELEASE: events.LienReleased,
}


@blueprint.get("/papers/<int:number>.pdf")
@allow(*STAFF)
def paper(reference: str, number: int) -> Response:
    with current_installation().reading() as tx:
        file = case_or_404(tx, reference)
        listed = paper_or_404(papers.papers_of(tx, file), number)
        drawn = printable(tx, file, listed, papers.paper_for)
    return drawn.response()


@blueprint.get("/drafts/<name>.pdf")
@allow(*DESK)
def draft(reference: str, name: str) -> Response:
    """A paper that has to be sent before there is an event to enter. Its facts are kept."""
    with current_installation().writing() as tx:
        file = case_or_404(tx, reference)
        if name not in _DRAFTS:
            abort(404, say("case_refusals.no_such_draft"))
        if not file.rules.costs:
            abort(404, say("case_refusals.no_costs"))
        standing = standing_of(tx, file)
        bills = [each for each in standing.bills if each.work]
        if work := request.args.get("work"):
            bills = [each for each in bills if str(each.number) == work]
            if not bills:
                abort(404, say("case_refusals.no_such_work"))
        bill = bills[-1] if bills else None
        about: dict[str, object] = {}
        if bill and name == papers.COST_NOTICE:
            to = bill.untold[0] if len(bill.untold) == 1 else events.Whom.BOTH
            about = {"work": bill.number, "to": to}
        facts = {"event": None, "lien": standing.lien, "bill": bill, "to": about.get("to", "both")}
        facts["is_lien_outdated"] = is_lien_outdated(tx, file, standing)
        drawn = papers.draw_case_paper(tx, file, name, "draft", standing, **facts)
        # One under a banner is premature, and says that it is not to be signed.
        if not any(call == "banner" for call, _, _ in drawn.calls):
            event = msgspec.convert({"on": tx.today, **about}, _DRAFTS[name])
            keep_draft(tx, file, event, actor())
    return drawn.response()


@blueprint.get("/statement.pdf")
@allow(*STAFF)
def statement(reference: str) -> Response:
    with current_installation().reading() as tx:
        file = case_or_404(tx, reference)
        typed = request.args.get("as_of", "").strip()
        try:
            as_of = date.fromisoformat(typed) if typed else tx.today
        except ValueError:
            raise Refusal("case_refusals.statement_date", field="as_of") from None
        storage.check_day(tx, as_of, "as_of", may_be_ahead=True)
        standing = standing_of(tx, file, as_of)
        drawn = papers.draw_case_paper(tx, file, "statement", as_of, standing, today=tx.today)
    return drawn.response()
