"""The staff's page of a filing's abutters."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries
from service.enforcement.event_log.taking_back import take_back
from service.places.shapes.measuring import get_ready
from service.toolkit.web import current_installation
from service.toolkit.web.access import COMMISSION, STAFF, actor, allow
from service.toolkit.web.edit_forms import EditForm
from service.toolkit.web.forms import Form, LineInput
from service.wetlands.permits.abutters import drawing_up, papers
from service.wetlands.permits.abutters.drawing_up import needs_list, rows_of
from service.wetlands.permits.deadlines import sync_deadlines
from service.wetlands.permits.lookup import permit_or_404
from service.wetlands.permits.models import Abutter, PermitFile

blueprint = Blueprint("abutters", __name__, url_prefix="/staff/permits/<reference>/abutters")


class AbutterCorrectionForm(EditForm):
    owner = LineInput(say("abutter_refusals.owner"))
    address = LineInput(say("abutter_refusals.address"))
    reason = LineInput(say("abutter_refusals.reason"))


class AdditionForm(AbutterCorrectionForm):
    map_par_id = LineInput()
    site_address = LineInput()


class StrikeForm(Form):
    why_struck = LineInput(say("abutter_refusals.reason"))


@blueprint.get("")
@allow(*STAFF)
def show(reference: str) -> ResponseReturnValue:
    return _page(reference, AdditionForm())


@blueprint.get("/papers/<name>")
@allow(*STAFF)
def paper(reference: str, name: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        return papers.paper_response(tx, _file(tx, reference), name)


@blueprint.post("/redraw")
@allow(*COMMISSION)
def redraw(reference: str) -> ResponseReturnValue:
    installation = current_installation()
    get_ready(installation)
    try:
        with installation.writing() as tx:
            file = _file(tx, reference)
            came, went = drawing_up.redraw(tx, file, actor())
            sync_deadlines(tx, file)
    except Refusal as refusal:
        return _back(reference, "not_redrawn", "error", why=str(refusal))
    return _back(reference, "redrawn", came=came, went=went)


@blueprint.post("")
@allow(*COMMISSION)
def add(reference: str) -> ResponseReturnValue:
    form = AdditionForm()

    def save(tx: Transaction) -> None:
        file = _file(tx, reference)
        drawing_up.add(tx, file, Abutter(**form.data), actor())
        sync_deadlines(tx, file)

    if form.saves(save):
        return _back(reference, "added", owner=form.owner.data)
    return _page(reference, form), 422


@blueprint.route("/<int:abutter_id>", methods=["GET", "POST"])
@allow(*COMMISSION)
def correct(reference: str, abutter_id: int) -> ResponseReturnValue:
    if request.method != "POST":
        return _row_page(reference, abutter_id)
    form = AbutterCorrectionForm()

    def save(tx: Transaction) -> None:
        file, row = _row(tx, reference, abutter_id)
        form.catch_up(_correctable(row))
        drawing_up.correct(tx, file, row, **form.data, actor=actor())
        sync_deadlines(tx, file)

    if not form.saves(save):
        return _row_page(reference, abutter_id, correction=form), 422
    return _back(reference, "corrected", owner=form.owner.data, address=form.address.data)


@blueprint.post("/<int:abutter_id>/strike")
@allow(*COMMISSION)
def strike(reference: str, abutter_id: int) -> ResponseReturnValue:
    form = StrikeForm()
    if not form.validate():
        return _row_page(reference, abutter_id, striking=form), 422
    with current_installation().writing() as tx:
        file, row = _row(tx, reference, abutter_id)
        drawing_up.strike(tx, file, row, form.why_struck.data or "", actor())
        sync_deadlines(tx, file)
    return _back(reference, "struck")


@blueprint.post("/<int:abutter_id>/restore")
@allow(*COMMISSION)
def restore(reference: str, abutter_id: int) -> ResponseReturnValue:
    def save(tx: Transaction, reason: str) -> None:
        file, row = _row(tx, reference, abutter_id)
        drawing_up.restore(tx, file, row, reason, actor())
        sync_deadlines(tx, file)

    take_back(save, say("abutter_list.restored"))
    return redirect(url_for(".show", reference=reference), 303)


def _page(reference: str, form: AdditionForm) -> str:
    with current_installation().reading() as tx:
        file = _file(tx, reference)
        return render_template(
            "pages/permits/abutters.html",
            **papers.summary(tx, file),
            form=form,
            drawing=papers.map_of(tx, file),
            is_out_of_date=drawing_up.is_out_of_date(tx, file),
            changes=entries.read(tx, file.id, drawing_up.REDRAWN, *drawing_up.EDITS),
        )


def _row_page(reference: str, abutter_id: int, **refused: Form) -> str:
    with current_installation().reading() as tx:
        file, row = _row(tx, reference, abutter_id)
        forms = {
            "correction": AbutterCorrectionForm.showing(_correctable(row)),
            "striking": StrikeForm(None),
        }
        return render_template("pages/permits/abutter.html", file=file, row=row, **forms | refused)


def _file(tx: Transaction, reference: str) -> PermitFile:
    file = permit_or_404(tx, reference)
    if not needs_list(file) or not tx.town.wetlands:
        abort(404, say("abutter_refusals.no_list"))
    return file


def _row(tx: Transaction, reference: str, abutter_id: int) -> tuple[PermitFile, Abutter]:
    file = _file(tx, reference)
    row = next((row for row in rows_of(tx, file) if row.id == abutter_id), None)
    return file, row or abort(404, say("abutter_refusals.not_listed"))


def _back(
    reference: str, said: str, category: str = "message", **context: object
) -> ResponseReturnValue:
    flash(current_installation().renderer.phrase("abutter_list", said, **context), category)
    return redirect(url_for(".show", reference=reference), 303)


def _correctable(row: Abutter) -> dict[str, str]:
    return {"owner": row.owner, "address": row.address}
