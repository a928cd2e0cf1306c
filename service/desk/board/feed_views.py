"""How the desk reaches someone who is not signed in: the calendar feed and the morning digest."""

from flask import Blueprint, Response, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from service.core.glossary import say
from service.core.installation import Transaction
from service.desk.board import calendar_feed, digest, record_kinds
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, Caller, allow
from service.toolkit.web.forms import Choice, Form, done, form_page
from service.town.accounts.models import User

blueprint = Blueprint("feed", __name__)


class DigestForm(Form):
    wanted = Choice({"yes": True, "no": False}, missing=say("desk.ask_digest"))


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
        has_one = calendar_feed.issue(tx, _me(tx), replacing=request.form.get("replacing", ""))
    if has_one:
        flash(say("desk.feed_issued"))
    return redirect(url_for("calendar.show"), 303)


@blueprint.post("/staff/me/feed/revoke")
@allow(*STAFF)
def revoke() -> ResponseReturnValue:
    with current_installation().writing() as tx:
        calendar_feed.revoke(tx, _me(tx))
    return done(say("desk.feed_revoked"), "calendar.show")


@blueprint.route("/staff/me/digest", methods=["GET", "POST"])
@allow(*STAFF)
def choose_digest() -> ResponseReturnValue:
    form = DigestForm()
    if form.saves(lambda tx: digest.choose(tx, _me(tx), **form.data)):
        return done(say("desk.digest", is_on=form.wanted.data), ".choose_digest")
    with current_installation().reading() as tx:
        user = _me(tx)
        kinds = digest.kinds_for(user.role)
        return form_page(
            "pages/board/digest.html",
            form,
            is_on=digest.gets_digest(user),
            kinds=kinds and [kind for kind in record_kinds.choices() if kind in kinds],
            last=digest.last_digest(tx, user),
        )


def _me(tx: Transaction) -> User:
    return tx.session.get_one(User, current_user.id)
