"""Staff's side of paging: acknowledging for a body, calling an alert off, and drills."""

import sqlalchemy as sa
import wtforms
from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy.orm import selectinload

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.idempotency import Once
from service.core.journal.models import Record
from service.core.journal.records import town_record
from service.core.obligations.timers import timer_at
from service.core.outbox.queue import messages_of
from service.releases.alerts.models import Alert, Ending
from service.releases.complainants import is_withheld
from service.releases.lookup import releases_under
from service.releases.models import Release
from service.releases.responders import actions, drills
from service.releases.staff_pages.release_page import timeline_of
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, RESPONDERS, STAFF, actor, allow
from service.toolkit.web.edit_forms import EditForm, Values
from service.toolkit.web.forms import Choice, done, new_nonce
from workflows.common.text import one_line

blueprint = Blueprint("alerts", __name__, url_prefix="/staff")


class ScheduleForm(EditForm):
    day_of_month = Choice({str(day): day for day in range(1, 29)})
    at = wtforms.TimeField(validators=[wtforms.validators.Optional()])


def _scheduled(tx: Transaction) -> Values:
    planned = drills.schedule(tx)
    return {name: planned and getattr(planned, name) for name in ("day_of_month", "at")}


def _alert(tx: Transaction, reference: str) -> Alert:
    query = sa.select(Alert).join(Record).where(Record.reference == one_line(reference))
    return tx.session.scalar(query) or abort(404)


@blueprint.get("/alerts/<reference>")
@allow(*STAFF)
def show(reference: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        alert = _alert(tx, reference)
        if alert.record.kind == "release":
            return redirect(url_for("release.show", reference=reference))
        releases = releases_under(tx, alert.id)
        return render_template(
            "pages/staff/alert.html",
            alert=alert,
            releases=releases,
            is_withheld=is_withheld(tx, *(each.id for each in releases)),
            timeline=timeline_of(tx, alert.id),
            messages=messages_of(tx, alert.id),
        )


@blueprint.post("/alerts/<reference>/radio")
@allow(*RESPONDERS)
def by_radio(reference: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        alert, body = _alert(tx, reference), request.form.get("body", "")
        earlier = (page := alert.page_of(body)) and page.acknowledged_by
        actions.acknowledge_by_radio(tx, alert, body, actor())
    said = (
        say("follow_up.was_answered", by=earlier) if earlier else say("alert_actions.acknowledged")
    )
    return done(said, ".show", reference=reference)


@blueprint.post("/alerts/<reference>/call-off/<any(stood_down, no_release):ending>")
@allow(*RESPONDERS)
def call_off(reference: str, ending: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        alert = _alert(tx, reference)
        before = alert.record.journal_length
        actions.call_off(tx, alert, Ending(ending), actor())
        is_news = alert.record.journal_length > before
    said = say("alert_actions.called_off" if is_news else "follow_up.was_called_off")
    return done(said, ".show", reference=reference)


@blueprint.get("/alerts/<reference>/no-release")
@allow(*RESPONDERS)
def ask_no_release(reference: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        alert = _alert(tx, reference)
        release = tx.session.get(Release, alert.id)
        if not release or release.no_release_at:
            return redirect(url_for(".show", reference=reference))
        back_url = url_for("release.show", reference=release.reference)
        return render_template(
            "pages/no_release.html", release=release, alert=alert, back_url=back_url, for_staff=True
        )


@blueprint.post("/alerts/<reference>/no-release/undo")
@allow(*RESPONDERS)
def undo_no_release(reference: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        actions.undo_no_release(tx, _alert(tx, reference), actor())
    return done(say("alert_actions.undone"), ".show", reference=reference)


@blueprint.get("/drills")
@allow(*STAFF)
def list_drills(posted: ScheduleForm | None = None) -> ResponseReturnValue:
    query = sa.select(Alert).join(Record).where(Record.kind == drills.DRILL)
    query = query.options(selectinload(Alert.pages)).order_by(Alert.id.desc()).limit(24)
    with current_installation().reading() as tx:
        planned = drills.schedule(tx)
        return render_template(
            "pages/staff/drills.html",
            drills=tx.session.scalars(query).all(),
            next_at=planned and timer_at(tx, town_record(tx).id, drills.DRILL_DUE),
            form=posted or ScheduleForm.showing(_scheduled(tx)),
            nonce=new_nonce(),
        ), 422 if posted else 200


@blueprint.post("/drills")
@allow(*RESPONDERS)
def start_drill() -> ResponseReturnValue:
    nonce = request.form.get("nonce")
    with current_installation().writing() as tx:
        drills.start_drill(tx, actor(), Once.of("drill", nonce) if nonce else None)
    return done(say("alert_actions.drill_started"), ".list_drills")


@blueprint.post("/drills/schedule")
@allow(*DESK)
def schedule_drills() -> ResponseReturnValue:
    form = ScheduleForm()

    def save(tx: Transaction) -> None:
        form.catch_up(_scheduled(tx))
        day, at = form.day_of_month.data, form.at.data
        if day and at is None:
            raise Refusal("alert_actions.drill_time", field="at")
        drills.set_schedule(tx, (day, at) if day and at else None, actor())

    if not form.saves(save):
        return list_drills(form)
    return done(say("alert_actions.drill_scheduled"), ".list_drills")
