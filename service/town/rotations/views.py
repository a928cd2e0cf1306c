"""The staff's pages for on-call rotations, and each rotation's calendar."""

import sqlalchemy as sa
from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.records import town_record
from service.toolkit.web import current_installation
from service.toolkit.web.access import RESPONDERS, STAFF, Caller, actor, allow
from service.toolkit.web.forms import Form, done, form_page, reason_if_given, run_and_flash
from service.town.contacts import directory
from service.town.contacts.models import StoredRotation
from service.town.contacts.schedules import Schedule, schedule_of, schedules, warnings_of
from service.town.rotations import changes, feeds, forms
from service.town.rotations.forms import CoverForm, ExchangeForm, RotationForm

blueprint = Blueprint("rotations", __name__)

_ALL = "/staff/rotations"
_ONE = f"{_ALL}/<int:rotation_id>"
_CHANGES_SHOWN = 30


@blueprint.get(_ALL)
@allow(*STAFF)
def index() -> ResponseReturnValue:
    ended = sa.select(StoredRotation).where(StoredRotation.ended_at.is_not(None))
    with current_installation().reading() as tx:
        return render_template(
            "pages/rotations/index.html",
            running=[(each, warnings_of(tx, each)) for each in schedules(tx)],
            ended=tx.session.scalars(ended.order_by(StoredRotation.ended_at.desc())).all(),
        )


@blueprint.route(f"{_ALL}/new/<body>", methods=["GET", "POST"])
@allow(*RESPONDERS)
def add(body: str) -> ResponseReturnValue:
    if body not in current_installation().town.bodies:
        abort(404)
    form = RotationForm()
    if form.validate_on_submit():
        with form.refusals():
            with current_installation().writing() as tx:
                row = changes.start_rotation(tx, body, form.details(), actor())
                said = _who_is_on(tx, row)
            return done(said, ".show", rotation_id=row.id)
    with current_installation().reading() as tx:
        own = [each for each in directory.roster(tx, body).contacts.values() if each.body == body]
        if not form.is_submitted():
            taken = {each.row.step for each in schedules(tx, body)}
            form.filled(form.values_of(forms.suggested(tx, own, taken)))
            form.shown.data = ""  # It is a suggestion, and there is nothing stored to undo.
        return form_page("pages/rotations/add.html", form, body=body, eligible=own)


@blueprint.get(_ONE)
@allow(*STAFF)
def show(rotation_id: int, refused: Form | None = None) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        schedule = _schedule_or_404(tx, rotation_id)
        editing = RotationForm.showing(RotationForm.values_of(changes.details_of(schedule)))
        shown = (editing, ExchangeForm(None), CoverForm(None), refused)
        lines = entries.read(tx, town_record(tx).id, *changes.KINDS)
        history = [line for line in lines if line.details.get("rotation_id") == rotation_id]
        return render_template(
            "pages/rotations/show.html",
            schedule=schedule,
            turns=forms.coming_turns(schedule),
            swaps=changes.swaps_not_over(schedule),
            warnings=warnings_of(tx, schedule),
            addresses=feeds.addresses(tx, schedule.row),
            history=history[::-1][:_CHANGES_SHOWN],
            forms={type(form).__name__: form for form in shown},
            is_refused=bool(refused),
        ), 422 if refused else 200


@blueprint.post(_ONE)
@allow(*RESPONDERS)
def save(rotation_id: int) -> ResponseReturnValue:
    form, said = RotationForm(), []

    def change(tx: Transaction) -> None:
        schedule = _running(tx, rotation_id)
        form.catch_up(form.values_of(changes.details_of(schedule)))
        hands_over = bool(form.hands_over.data)
        changes.change_rotation(tx, schedule.row, form.details(), actor(), hands_over=hands_over)
        said.append(_who_is_on(tx, schedule.row))

    if form.saves(change):
        return done(said[0], ".show", rotation_id=rotation_id)
    return show(rotation_id, form)


@blueprint.post(f"{_ONE}/<any(exchange, cover):kind>")
@allow(*RESPONDERS)
def swap(rotation_id: int, kind: str) -> ResponseReturnValue:
    form, said = ExchangeForm() if kind == "exchange" else CoverForm(), []

    def enter(tx: Transaction) -> None:
        schedule = _running(tx, rotation_id)
        if all(each.key != form.key for each in schedule.rule.swaps):
            changes.add_swap(tx, schedule.row, form.parts(tx, schedule), actor())
        said.append(_who_is_on(tx, schedule.row))

    if form.saves(enter):
        return done(said[0], ".show", rotation_id=rotation_id)
    return show(rotation_id, form)


@blueprint.post(f"{_ONE}/swaps/<key>/take-back")
@allow(*RESPONDERS)
def take_back(rotation_id: int, key: str) -> ResponseReturnValue:
    def action(tx: Transaction) -> str:
        row = _running(tx, rotation_id).row
        changes.take_back_swap(tx, row, key, actor(), reason_if_given())
        return _who_is_on(tx, row)

    run_and_flash(action)
    return redirect(url_for(".show", rotation_id=rotation_id), 303)


@blueprint.post(f"{_ONE}/end")
@allow(*RESPONDERS)
def end(rotation_id: int) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        changes.end_rotation(tx, _schedule_or_404(tx, rotation_id).row, actor(), reason_if_given())
    return done(say("rotations.ended"), ".show", rotation_id=rotation_id)


@blueprint.post(f"{_ONE}/resume")
@allow(*RESPONDERS)
def resume(rotation_id: int) -> ResponseReturnValue:
    def action(tx: Transaction) -> str:
        row = _schedule_or_404(tx, rotation_id).row
        changes.resume_rotation(tx, row, actor(), reason_if_given())
        return _who_is_on(tx, row)

    run_and_flash(action)
    return redirect(url_for(".show", rotation_id=rotation_id), 303)


@blueprint.post(f"{_ONE}/addresses")
@allow(*RESPONDERS)
def make_address(rotation_id: int) -> ResponseReturnValue:
    def action(tx: Transaction) -> str:
        whose = request.form.get("whose", "")
        feeds.make_address(tx, _schedule_or_404(tx, rotation_id), whose, actor())
        return say("rotations.address_made")

    run_and_flash(action)
    return redirect(url_for(".show", rotation_id=rotation_id, _anchor="calendars"), 303)


@blueprint.post(f"{_ONE}/addresses/<handle>/revoke")
@allow(*RESPONDERS)
def revoke_address(rotation_id: int, handle: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        feeds.revoke_address(tx, _schedule_or_404(tx, rotation_id), handle, actor())
    return done(say("rotations.address_revoked"), ".show", rotation_id=rotation_id)


@blueprint.get("/on-call/p/<token>.ics")
@allow(Caller.LINK)
def calendar(token: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        return Response(feeds.calendar_at(tx, token) or abort(404), mimetype="text/calendar")


def _who_is_on(tx: Transaction, row: StoredRotation) -> str:
    return tx.phrase("rotations", "saved", schedule=schedule_of(tx, row))


def _schedule_or_404(tx: Transaction, rotation_id: int) -> Schedule:
    return schedule_of(tx, tx.find(StoredRotation, rotation_id) or abort(404))


def _running(tx: Transaction, rotation_id: int) -> Schedule:
    if (schedule := _schedule_or_404(tx, rotation_id)).row.ended_at:
        abort(422, say("rotations.has_ended"))
    return schedule
