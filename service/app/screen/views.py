"""The screen's pages, which only read, and the staff's page for making and revoking screens.

A screen has a link of its own and no account, so it never signs out, and whoever walks up to it
can do nothing with it.
"""

from flask import Blueprint, abort, redirect, render_template, session, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user
from flask_security import logout_user

from service.app.screen.picture import map_of, picture_of
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries, private_links
from service.core.journal.records import town_record
from service.toolkit.web import current_installation
from service.toolkit.web.access import RESPONDERS, Caller, actor, allow
from service.toolkit.web.forms import Form, LineInput, done, form_page
from service.town import standing_links

blueprint = Blueprint("screen", __name__)

_PURPOSE = "screen"


class ScreenForm(Form):
    name = LineInput(say("screen.ask_name"))


def make_screen(tx: Transaction, name: str, actor: str) -> None:
    if standing_links.make(tx, _PURPOSE, name):
        entries.append(tx, town_record(tx).id, "screen_made", actor, name=name)


@blueprint.route("/staff/screens", methods=["GET", "POST"])
@allow(*RESPONDERS)
def index() -> ResponseReturnValue:
    form = ScreenForm()
    if form.saves(lambda tx: make_screen(tx, form.data["name"], actor())):
        return done(say("screen.made", name=form.name.data), ".index")
    with current_installation().reading() as tx:
        screens = standing_links.listed(tx, _PURPOSE)
        return form_page("pages/screen/index.html", form, screens=screens)


@blueprint.post("/staff/screens/<handle>/revoke")
@allow(*RESPONDERS)
def revoke(handle: str) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        if name := standing_links.revoke(tx, _PURPOSE, handle):
            entries.append(tx, town_record(tx).id, "screen_revoked", actor(), name=name)
    return done(say("screen.revoked"), ".index")


@blueprint.get("/screen/p/<token>")
@allow(Caller.LINK)
def wall(token: str) -> ResponseReturnValue:
    """A revoked screen is answered too, so that it wipes what it showed and says why."""
    with current_installation().reading() as tx:
        link = private_links.find_link(tx, _PURPOSE, token)
        if not (link or private_links.is_revoked(tx, _PURPOSE, token)):
            abort(404)
        return render_template(
            "pages/screen/wall.html",
            token=token,
            link=link,
            picture=link and picture_of(tx),
            is_signed_in=current_user.is_authenticated,
        )


@blueprint.get("/screen/p/<token>/map")
@allow(Caller.LINK)
def wall_map(token: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        _live_or_404(tx, token)
        return render_template("pages/screen/map.html", map=map_of(tx))


@blueprint.post("/screen/p/<token>/sign-out")
@allow(Caller.LINK)
def sign_out(token: str) -> ResponseReturnValue:
    """So that whoever sets up the wall's browser leaves no staff session behind in it."""
    with current_installation().reading() as tx:
        _live_or_404(tx, token)
    logout_user()
    session.clear()
    return redirect(url_for(".wall", token=token), 303)


def _live_or_404(tx: Transaction, token: str) -> None:
    if not private_links.find_link(tx, _PURPOSE, token):
        abort(404)
