"""Opening a case from a filing."""

from flask import Blueprint, abort, url_for
from flask.typing import ResponseReturnValue

from service.enforcement.cases.bylaws import rules_by_chapter
from service.enforcement.cases.forms import Known
from service.enforcement.cases.opening_views import Start, offer_opening
from service.toolkit.web import current_installation
from service.toolkit.web.access import COMMISSION, allow
from service.wetlands.permits.lookup import permit_or_404
from workflows.enforcement.rules import Chapter, Violation
from workflows.wetlands.rules import FilingKind

blueprint = Blueprint("wetland_cases", __name__, url_prefix="/staff/permits/<reference>")


@blueprint.route("/case", methods=["GET", "POST"])
@allow(*COMMISSION)
def open_case(reference: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        if Chapter.WETLANDS not in rules_by_chapter(tx.town):
            abort(404)
        file = permit_or_404(tx, reference)
        known = Known(file.location, file.applicant_id, file.owner_id or file.applicant_id)
        likely = Violation.PERMIT_VIOLATED if file.kind is FilingKind.PERMIT else None
        start = Start(file.record, known, Chapter.WETLANDS, likely)
    return offer_opening(url_for(".open_case", reference=start.source.reference), start)
