"""The pages for someone who has no password, or has forgotten it."""

from flask import Blueprint, flash, redirect, render_template, session, url_for
from flask.typing import ResponseReturnValue
from flask_security import logout_user

from service.core.glossary import say
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.town.accounts import invitations, known_browsers, passwords, throttle
from service.town.accounts.forms import EmailForm, NewPasswordForm

blueprint = Blueprint("recovery", __name__)


@blueprint.route("/forgot", methods=["GET", "POST"])
@allow(Caller.PUBLIC)
def forgot() -> ResponseReturnValue:
    if (form := EmailForm()).validate_on_submit():
        with form.refusals():
            throttle.begin(
                current_installation(), throttle.for_reset_request(known_browsers.address())
            )
            with current_installation().writing() as tx:
                invitations.request_reset(tx, form.data["email"])
            flash(say("accounts.look_in_inbox"))
            return redirect(url_for(".forgot"), 303)
    return render_template("pages/sign_in/forgot.html", form=form)


@blueprint.route(f"{invitations.PATH}/<token>", methods=["GET", "POST"])
@allow(Caller.LINK)
def choose_password(token: str) -> ResponseReturnValue:
    """Mail scanners follow links, so only a POST uses one up."""
    with current_installation().reading() as tx:
        user = invitations.holder(tx, token)
    if not user:
        return _dead_link()
    if not (form := NewPasswordForm()).validate_on_submit():
        return render_template("pages/sign_in/choose_password.html", form=form, user=user)
    password_hash = passwords.hashed(form.data["new_password"])
    with current_installation().writing() as tx:
        if not (user := invitations.use(tx, token, password_hash)):
            return _dead_link()
    # The link signs nobody in, since that would pass over the second factor.
    logout_user()
    session.clear()
    known_browsers.remember(user)
    flash(say("accounts.password_set"))
    return redirect(url_for("security.login"), 303)


def _dead_link() -> ResponseReturnValue:
    return render_template("pages/sign_in/dead_link.html"), 404
