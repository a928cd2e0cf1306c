"""The short form by which staff open a case from a record, and the panel that offers it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.idempotency import Once
from service.core.journal.models import Record
from service.enforcement.cases.lookup import case_or_404
from service.enforcement.complaints import case_grounds, open_case
from service.enforcement.complaints.case_grounds import Lead
from service.enforcement.complaints.lookup import cases_from, complaint_behind, complaint_or_404
from service.enforcement.complaints.open_case_forms import CaseFromRecordForm
from service.releases.lookup import release_or_404
from service.releases.models import Release
from service.releases.retention.findings import open_findings
from service.releases.retention.models import Finding
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, actor, allow
from service.toolkit.web.forms import done, form_page
from service.town.accounts.unsent.keeping import PLUMBING
from workflows.enforcement.rules import Violation

blueprint = Blueprint("complaints", __name__, url_prefix="/staff")

_FORM = ["GET", "POST"]


@blueprint.app_template_global()
def enforcement_of(release: Release) -> dict[str, Any]:
    with current_installation().reading() as tx:
        cases, missed = cases_from(tx, [release.id]), None
        if not any(each.violation is Violation.FAILURE_TO_CONFIRM for each in cases):
            with suppress(Refusal):
                missed = case_grounds.from_confirmation(tx, release)
        unreferred = Finding.release_id == release.id, Finding.referred_to.is_(None)
        return {
            "cases": cases,
            "complaint": complaint_behind(tx, release.id),
            "missed": missed,
            "findings": open_findings(tx, *unreferred),
        }


@blueprint.app_template_global()
def case_for(finding: Finding) -> str:
    with current_installation().reading() as tx:
        return tx.session.get_one(Record, finding.referred_to).reference


@blueprint.route("/releases/<reference>/case", methods=_FORM)
@allow(*DESK)
def from_release(reference: str) -> ResponseReturnValue:
    return _offer(lambda tx: case_grounds.from_release(tx, release_or_404(tx, reference)))


@blueprint.route("/releases/<reference>/confirmation-case", methods=_FORM)
@allow(*DESK)
def from_confirmation(reference: str) -> ResponseReturnValue:
    return _offer(lambda tx: case_grounds.from_confirmation(tx, release_or_404(tx, reference)))


@blueprint.route("/findings/<int:finding_id>/case", methods=_FORM)
@allow(*DESK)
def from_finding(finding_id: int) -> ResponseReturnValue:
    return _offer(lambda tx: case_grounds.from_finding(tx, _finding_or_404(tx, finding_id)))


@blueprint.post("/findings/<int:finding_id>/join")
@allow(*DESK)
def add_finding(finding_id: int) -> ResponseReturnValue:
    reference = request.form.get("case", "")
    once = Once.of(request.path, reference)
    try:
        with current_installation().writing() as tx:
            finding = _finding_or_404(tx, finding_id)
            if not once.earlier_record_id(tx):
                lead = case_grounds.from_finding(tx, finding)
                once.remember(tx, open_case.add_finding(tx, lead, reference, actor()).id)
    except Refusal as refusal:
        return _no_ground(refusal)
    return done(say("leads.joined", reference=reference), "cases.show", reference=reference)


@blueprint.route("/complaints/<reference>/case", methods=_FORM)
@allow(*DESK)
def from_complaint(reference: str) -> ResponseReturnValue:
    return _offer(lambda tx: case_grounds.from_complaint(tx, complaint_or_404(tx, reference)))


@blueprint.route("/inspections/new", methods=_FORM)
@allow(*DESK)
def from_inspection() -> ResponseReturnValue:
    return _offer(case_grounds.from_inspection)


@blueprint.route("/cases/<reference>/order-case", methods=_FORM)
@allow(*DESK)
def from_order(reference: str) -> ResponseReturnValue:
    number = request.args.get("order", 0, type=int) if "order" in request.args else None
    return _offer(lambda tx: case_grounds.from_order(tx, case_or_404(tx, reference), number))


def _offer(find: Callable[[Transaction], Lead]) -> ResponseReturnValue:
    installation = current_installation()
    # Known by what was posted, since the first post may have used the lead up.
    posted = {name: value for name, value in request.form.items() if name not in PLUMBING}
    once = Once.of(request.path, posted)

    def open_once(tx: Transaction) -> None:
        if not once.earlier_record_id(tx):
            lead = find(tx)
            open_case.open_from(tx, lead, form.confirmed(tx, lead), actor(), once)

    try:
        with installation.reading() as tx:
            if case_id := once.earlier_record_id(tx):
                return _opened(tx, case_id)
            form = CaseFromRecordForm.about(tx, find(tx), actor())
        form.saves(open_once)
        with installation.reading() as tx:
            if case_id := once.earlier_record_id(tx):
                return _opened(tx, case_id)
            lead, page = find(tx), "pages/complaints/open_case.html"
            to_join = open_case.cases_to_join(lead)
            return form_page(page, form, lead=lead, to_join=to_join)
    except Refusal as refusal:
        return _no_ground(refusal)


def _opened(tx: Transaction, case_id: int) -> ResponseReturnValue:
    reference = tx.session.get_one(Record, case_id).reference
    return done(say("leads.opened", reference=reference), "cases.show", reference=reference)


def _no_ground(refusal: Refusal) -> ResponseReturnValue:
    return render_template("pages/complaints/no_ground.html", why=str(refusal)), 422


def _finding_or_404(tx: Transaction, finding_id: int) -> Finding:
    return tx.find(Finding, finding_id) or abort(404)
