"""What anyone may change about their own account: the password and the second factor."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, abort, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user
from flask_security import login_user

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, actor, allow
from service.toolkit.web.forms import done, form_page
from service.town.accounts import actions, known_browsers, passwords, recovery_codes, throttle
from service.town.accounts.forms import ChangePasswordForm, PasswordForm, SecondFactorForm
from service.town.accounts.models import User

blueprint = Blueprint("own_account", __name__, url_prefix="/staff/me")

#: Encrypted, and kept in the session until a code shows that the app has it too.
_OFFERED_SECRET = "offered_secret"


@blueprint.get("")
@allow(*STAFF)
def show(posted: ChangePasswordForm | None = None) -> ResponseReturnValue:
    return form_page("pages/sign_in/own_account.html", posted or ChangePasswordForm(None))


@blueprint.post("/password")
@allow(*STAFF)
def change_password() -> ResponseReturnValue:
    if (form := ChangePasswordForm()).validate():
        with form.refusals():
            password_hash = passwords.hashed(form.data["new_password"])
            with _changing(form.data["password"]) as (tx, user):
                actions.set_password(tx, user, password_hash, "password_changed")
            return _done(say("accounts.password_changed"))
    return show(form)


@blueprint.route("/second-factor", methods=["GET", "POST"])
@allow(*STAFF)
def add_second_factor() -> ResponseReturnValue:
    if current_user.totp_secret:
        return redirect(url_for(".show"), 303)
    app = passwords.Authenticator()
    if _OFFERED_SECRET not in session:
        session[_OFFERED_SECRET] = app.generate_totp_secret()
    secret = session[_OFFERED_SECRET]
    if (form := SecondFactorForm()).validate_on_submit():
        with form.refusals():
            with _changing(form.data["password"]) as (tx, user):
                passwords.add(tx, user, secret, form.data["code"])
                codes = recovery_codes.make(tx, user)
            del session[_OFFERED_SECRET]
            flash(say("accounts.other_sessions_ended", message=say("accounts.asks_for_code")))
            return _show_once(codes)
    image = app.generate_qrcode(current_user.email, secret)
    key = app.get_totp_pretty_key(secret).replace("-", " ")
    return form_page("pages/sign_in/add_second_factor.html", form, image=image, key=key)


@blueprint.route("/second-factor/remove", methods=["GET", "POST"])
@allow(*STAFF)
def remove_second_factor() -> ResponseReturnValue:
    if not current_user.totp_secret:
        return redirect(url_for(".show"), 303)
    if (form := PasswordForm()).validate_on_submit():
        with form.refusals():
            with _changing(form.data["password"]) as (tx, user):
                passwords.remove(tx, user, actor())
            return _done(say("accounts.asks_password_alone"))
    return form_page("pages/sign_in/remove_second_factor.html", form)


@blueprint.route("/recovery-codes", methods=["GET", "POST"])
@allow(*STAFF)
def make_recovery_codes() -> ResponseReturnValue:
    if not current_user.totp_secret:
        return redirect(url_for(".show"), 303)
    if (form := PasswordForm()).validate_on_submit():
        with form.refusals():
            with _changing(form.data["password"]) as (tx, user):
                # Reloading the answer must not cancel the codes that were just written down.
                if request.form.get("replacing") != recovery_codes.edition(user):
                    raise Refusal("recovery_codes.already_made")
                codes = recovery_codes.make(tx, user)
            return _show_once(codes)
    edition = recovery_codes.edition(current_user)
    return form_page("pages/sign_in/recovery_codes.html", form, edition=edition)


def _show_once(codes: list[str]) -> ResponseReturnValue:
    """Not a redirect: a flash would put them in a cookie."""
    return render_template("pages/sign_in/new_recovery_codes.html", codes=codes)


def check_present_password(present_password: str) -> None:
    """A session alone is not enough: it may have been left open on a desk."""
    installation = current_installation()
    tries = throttle.begin(installation, throttle.for_present_password(current_user.email))
    if not passwords.matches(present_password, current_user.password):
        raise Refusal("accounts.not_present_password", field="password")
    with installation.writing() as tx:
        throttle.refund(tx, tries)


@contextmanager
def _changing(present_password: str) -> Iterator[tuple[Transaction, User]]:
    check_present_password(present_password)
    with current_installation().writing() as tx:
        user = tx.session.get_one(User, current_user.id)
        if user.fs_uniquifier != current_user.fs_uniquifier:
            abort(403, say("accounts.session_ended"))
        yield tx, user
    # The change may have ended every session, and this one is to go on.
    login_user(user)
    known_browsers.remember(user)


def _done(message: str) -> ResponseReturnValue:
    return done(say("accounts.other_sessions_ended", message=message), ".show")
