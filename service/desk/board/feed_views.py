"""How the desk reaches someone who is not signed in: the calendar feed and the morning digest."""

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from service.desk.board import calendar_feed, digest, record_kinds
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, Caller, allow
from service.toolkit.web.forms import Choice, Form
from service.town.accounts.models import User

blueprint = Blueprint("feed", __name__)


class DigestForm(Form):
    wanted = Choice({"yes": True, "no": False}, missing="Choose whether to get the digest.")


@blueprint.get(f"{calendar_feed.PATH}/<token>.ics")
@allow(Caller.LINK)
def deadlines(token: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        if not calendar_feed.is_live(tx, token):
            abort(404)
        return Response(calendar_feed.deadlines_as_ical(tx), mimetype="text/calendar")


@blueprint.post("/staff/me/feed")
@allow(*STAFF)
def issue() -> ResponseReturnValue:
    with current_installation().writing() as tx:
        user = tx.session.get_one(User, current_user.id)
        calendar_feed.issue(tx, user, replacing=request.form.get("replacing", ""))
    if user.feed_token:
        flash("Your calendar address is below. No earlier one works.")
    return redirect(url_for("calendar.show"), 303)


@blueprint.post("/staff/me/feed/revoke")
@allow(*STAFF)
def revoke() -> ResponseReturnValue:
    with current_installation().writing() as tx:
        calendar_feed.revoke(tx, tx.session.get_one(User, current_user.id))
    flash("Your calendar address no longer works.")
    return redirect(url_for("calendar.show"), 303)


@blueprint.route("/staff/me/digest", methods=["GET", "POST"])
@allow(*STAFF)
def choose_digest() -> ResponseReturnValue:
    if (form := DigestForm()).validate_on_submit():
        with current_installation().writing() as tx:
            digest.choose(tx, tx.session.get_one(User, current_user.id), wanted=form.data["wanted"])
        flash(f"Your morning digest is {'on' if form.data['wanted'] else 'off'}.")
        return redirect(url_for(".choose_digest"), 303)
    with current_installation().reading() as tx:
        user = tx.session.get_one(User, current_user.id)
        kinds = digest.kinds_for(user.role)
        return render_template(
            "pages/board/digest.html",
            form=form,
            is_on=digest.gets_digest(user),
            kinds=None
            if kinds is None
            else [kind for kind in record_kinds.choices() if kind in kinds],
            last=digest.last_digest(tx, user),
        ), 422 if form.errors else 200
