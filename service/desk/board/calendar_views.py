"""The deadlines ahead, and the days on which no business-day clock runs."""

from datetime import timedelta

import sqlalchemy as sa
from flask import Blueprint, flash, redirect, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from service.core.glossary import say
from service.core.obligations.models import Closure
from service.desk.board import calendar_feed, record_kinds, recounts
from service.desk.board.open_deadlines import When, open_deadlines
from service.releases import deadlines
from service.toolkit.web import current_installation
from service.toolkit.web.access import DESK, STAFF, actor, allow
from service.toolkit.web.forms import Day, Form, LineInput, done, form_page, reason_if_given
from service.town.accounts.models import User
from workflows.releases.statistics import next_report_due

blueprint = Blueprint("calendar", __name__, url_prefix="/staff/calendar")

_NEXT = slice(0, 10)


class DayForm(Form):
    day = Day()


class ClosureForm(DayForm):
    reason = LineInput(missing=say("desk.ask_closure_reason"))


@blueprint.get("")
@allow(*STAFF)
def show(posted: ClosureForm | None = None) -> ResponseReturnValue:
    calendar_feed.keep_current(current_installation(), current_user)
    with current_installation().reading() as tx:
        calendar = tx.town.calendar()
        holidays = calendar.holidays(tx.today.year) | calendar.holidays(tx.today.year + 1)
        ahead = tx.today + timedelta(days=365)
        upcoming = open_deadlines(tx, None, _NEXT, When.TODAY, When.SOON, When.LATER)
        user = tx.session.get_one(User, current_user.id)
        return form_page(
            "pages/board/calendar.html",
            posted or ClosureForm(None, day=tx.today),
            upcoming=upcoming,
            gists=record_kinds.gists(tx, (owed.record for owed in upcoming.rows)),
            report_due=next_report_due(tx.today, tx.town.reporting),
            feed_url=calendar_feed.address_of(tx, user),
            feed_edition=calendar_feed.edition(tx, user),
            holidays=sorted(each for each in holidays.items() if tx.today <= each[0] <= ahead),
            closures=tx.session.scalars(sa.select(Closure).order_by(Closure.day.desc())).all(),
        )


@blueprint.post("")
@allow(*DESK)
def add() -> ResponseReturnValue:
    form = ClosureForm()
    if form.saves(lambda tx: deadlines.add_closure(tx, actor=actor(), **form.data)):
        return done(recounts.finish(current_installation(), "desk.closure_added"), ".show")
    return show(form)


@blueprint.post("/remove")
@allow(*DESK)
def remove() -> ResponseReturnValue:
    form, reason = DayForm(), reason_if_given()
    if form.saves(lambda tx: deadlines.remove_closure(tx, form.data["day"], actor(), reason)):
        flash(recounts.finish(current_installation(), "desk.closure_removed"))
    else:
        flash(form.first_problem, "error")
    return redirect(url_for(".show"), 303)
