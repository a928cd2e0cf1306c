"""The staff's pages for audits."""

from collections.abc import Callable

import sqlalchemy as sa
from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy.orm import selectinload

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.attachments import attachments_of
from service.core.obligations.timers import timer_at
from service.releases.retention import audit_reminders, audits, board_rows, findings, lookup, panels
from service.releases.retention.forms import InspectionForm, PaperAttestationForm
from service.releases.retention.holds import holds_over
from service.releases.retention.models import Audit, Disposal, Finding
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, STAFF, actor, allow
from service.toolkit.web.files import attachment_response, takes_uploads, uploaded_scan
from service.toolkit.web.forms import Form, ReasonForm, done, form_page, run_and_flash
from service.toolkit.web.lists import newest_first
from service.town.facilities.models import Facility

blueprint = Blueprint("retention", __name__, url_prefix="/staff")


@blueprint.get("/audits")
@allow(*STAFF)
def index() -> ResponseReturnValue:
    query = sa.select(Audit).options(selectinload(Audit.items))
    if waiting := request.args.get("show") == "waiting":
        query = query.where(Audit.id.in_(board_rows.OUTSTANDING))
    with current_installation().reading() as tx:
        found, older = newest_first(tx, query, Audit.id)
        return render_template(
            "pages/retention/index.html",
            flags=board_rows.flags(tx),
            most_flags=board_rows.MOST_FLAGS,
            audits=panels.with_states(tx, found),
            waiting=waiting,
            older=older,
        )


@blueprint.post("/audits")
@allow(*DESK)
def request_attestation() -> ResponseReturnValue:
    with current_installation().writing() as tx:
        audit = audits.request_attestation(tx, lookup.named_subject(tx), actor())
        is_new = audit.requested_at == tx.now
    if not is_new:
        flash(say("audit_pages.still_outstanding"))
    elif not audit.unreachable:
        flash(say("audit_pages.requested"))
    return redirect(url_for(".show_audit", reference=audit.reference), 303)


@blueprint.route("/inspection", methods=["GET", "POST"])
@allow(*DESK)
def inspect() -> ResponseReturnValue:
    installation = current_installation()
    with installation.reading() as tx:
        subject = lookup.named_subject(tx)
        form = InspectionForm.about(audits.kept_by(tx, subject), inspected_on=tx.today)
    if request.method == "POST" and form.validate():
        with form.refusals():
            with installation.writing() as tx:
                visited, day = lookup.named_subject(tx), form.data["inspected_on"]
                audit = findings.record_inspection(tx, visited, form.results, day, actor())
            return done(say("audit_pages.inspected"), ".show_audit", reference=audit.reference)
    facility = subject if isinstance(subject, Facility) else None
    return form_page("pages/retention/inspect.html", form, facility=facility, subject=subject)


@blueprint.get("/audits/<reference>")
@allow(*STAFF)
def show_audit(reference: str, posted: Form | None = None) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        audit = lookup.audit_or_404(tx, reference)
        live = [item.release for item in audit_reminders.live_items(tx, audit)]
        found = findings.findings_of(tx, Finding.audit_id == audit.id)
        blank = [
            PaperAttestationForm.about(live, None, received_on=tx.today),
            ReasonForm(None, prefix="waiver-"),
            *(ReasonForm(None, prefix=f"finding{each.id}-") for each in found),
        ]
        return render_template(
            "pages/retention/audit.html",
            audit=audit,
            now=tx.now,
            owed=audit_reminders.owed_of(tx, audit),
            live=live,
            findings=found,
            next_reminder=timer_at(tx, audit.id, audit_reminders.REMINDER),
            holds=holds_over(tx, audit.id),
            disposal=tx.session.get(Disposal, audit.id),
            files=attachments_of(tx, audit.id),
            messages=audit_reminders.messages_of(tx, audit),
            lines=entries.read(tx, audit.id),
            forms={form._prefix: form for form in (*blank, posted) if form},
            posted=posted,
        ), 422 if posted else 200


@blueprint.post("/audits/<reference>/remind")
@allow(*DESK)
def remind(reference: str) -> ResponseReturnValue:
    def send(tx: Transaction) -> str:
        audits.ask_again(tx, lookup.audit_or_404(tx, reference), actor())
        return say("audit_pages.reminded")

    run_and_flash(send)
    return redirect(url_for(".show_audit", reference=reference), 303)


@blueprint.post("/audits/<reference>/paper")
@allow(*DESK)
@takes_uploads
def record_paper(reference: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        items = audit_reminders.live_items(tx, lookup.audit_or_404(tx, reference))
        form = PaperAttestationForm.about(item.release for item in items)
    scan = uploaded_scan()

    def save(tx: Transaction, audit: Audit) -> None:
        signed_by, received_on = form.data["signed_by"], form.data["received_on"]
        audits.attest_on_paper(tx, audit, form.answers, signed_by, received_on, scan, actor())

    return _act(reference, form, save, "audit_pages.paper_recorded")


@blueprint.post("/audits/<reference>/waiver")
@allow(*DESK)
def waive(reference: str) -> ResponseReturnValue:
    form = ReasonForm(prefix="waiver-")

    def save(tx: Transaction, audit: Audit) -> None:
        audits.waive(tx, audit, form.data["reason"], actor())

    return _act(reference, form, save, "audit_pages.waived")


@blueprint.post("/audits/<reference>/findings/<int:finding_id>/clear")
@allow(*DESK)
def clear_finding(reference: str, finding_id: int) -> ResponseReturnValue:
    form = ReasonForm(prefix=f"finding{finding_id}-")

    def clear(tx: Transaction, audit: Audit) -> None:
        findings.clear(tx, _finding_of(tx, audit, finding_id), form.data["reason"], actor())

    return _act(reference, form, clear, "audit_pages.flag_cleared")


@blueprint.post("/audits/<reference>/take-back/<any(finding, answer, waiver):what>")
@allow(*DESK)
def take_back(reference: str, what: str) -> ResponseReturnValue:
    form, its_id = ReasonForm(), request.form.get("id", 0, type=int)

    def save(tx: Transaction) -> None:
        audit, reason = lookup.audit_or_404(tx, reference), form.data["reason"]
        if what == "finding":
            finding = _finding_of(tx, audit, its_id)
            if bool(finding.cleared_because) != (request.form.get("cleared") == "yes"):
                raise Refusal("edit_forms.changed_meanwhile")
            findings.take_back(tx, finding, reason, actor())
        elif what == "answer":
            audits.take_back_answer(tx, audit, its_id, reason, actor())
        else:
            audits.take_back_waiver(tx, audit, reason, actor())

    if form.saves(save):
        flash(say("audit_pages.taken_back"))
    else:
        flash(form.first_problem, "error")
    return redirect(url_for(".show_audit", reference=reference), 303)


@blueprint.get("/audits/<reference>/files/<int:file_id>")
@allow(*STAFF)
def file(reference: str, file_id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        return attachment_response(tx, lookup.audit_or_404(tx, reference).id, file_id)


def _finding_of(tx: Transaction, audit: Audit, finding_id: int) -> Finding:
    finding = lookup.row_or_404(tx, Finding, finding_id)
    if finding.audit_id != audit.id:
        raise Refusal("audit_pages.other_audit")
    return finding


def _act(
    reference: str, form: Form, action: Callable[[Transaction, Audit], None], sentence: str
) -> ResponseReturnValue:
    if not form.saves(lambda tx: action(tx, lookup.audit_or_404(tx, reference))):
        return show_audit(reference, form)
    return done(say(sentence), ".show_audit", reference=reference)
