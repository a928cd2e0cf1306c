"""Signing in, with a password and then perhaps a code, and signing out."""

import re

import sqlalchemy as sa
from flask import Blueprint, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user
from flask_security import login_user, logout_user

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, Role, allow
from service.town.accounts import actions, gate, known_browsers, passwords, recovery_codes, throttle
from service.town.accounts.forms import CodeForm, RecoveryCodeForm, SignInForm
from service.town.accounts.models import User
from service.town.accounts.unsent import keeping

#: The name under which Flask-Security looks for the sign-in page.
blueprint = Blueprint("security", __name__)

_AWAITING_CODE = "awaiting_code"
_LOCAL_PATH = re.compile(r"/(?!/)[\w./~%-]*", re.ASCII)


@blueprint.before_request
def _check_csrf_token() -> None:
    """The gate asks for none on a public route, but these start and end sessions."""
    # A second tab may sign out of a session that has ended, or in to one that has begun.
    needless = "security.login" if current_user.is_authenticated else "security.logout"
    if request.endpoint != needless:
        gate.csrf.protect()


@blueprint.route("/login", methods=["GET", "POST"])
@allow(Caller.PUBLIC)
def login() -> ResponseReturnValue:
    if current_user.is_authenticated:
        return redirect(_destination(), 303)
    if (form := SignInForm()).validate_on_submit():
        with form.refusals():
            user = _check_password(**form.data)
            if not user.totp_secret:
                return _admit(user)
            now = current_installation().clock.now()
            session[_AWAITING_CODE] = (user.fs_uniquifier, now.timestamp())
            return redirect(url_for(".code", next=_wanted()), 303)
    with current_installation().reading() as tx:
        has_administrator = actions.has_administrator(tx)
    return render_template(
        "pages/sign_in/sign_in.html",
        form=form,
        wanted=_wanted(),
        has_administrator=has_administrator,
    )


@blueprint.route("/login/code", methods=["GET", "POST"])
@allow(Caller.PUBLIC)
def code() -> ResponseReturnValue:
    return _ask_for_code(CodeForm(), on_paper=False)


@blueprint.route("/login/recovery-code", methods=["GET", "POST"])
@allow(Caller.PUBLIC)
def recovery_code() -> ResponseReturnValue:
    return _ask_for_code(RecoveryCodeForm(), on_paper=True)


def _ask_for_code(form: CodeForm | RecoveryCodeForm, *, on_paper: bool) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        user = _awaiting_code(tx)
    if not user:
        flash(say("accounts.password_again"), "error")
        return redirect(url_for(".login", next=_wanted()), 303)
    if form.validate_on_submit():
        with form.refusals():
            had = len(user.recovery_codes)
            user = _check_code(user, form.data["code"], on_paper=on_paper)
            admitted = _admit(user)
            if (left := len(user.recovery_codes)) < had:
                flash(say("recovery_codes.used", count=left))
            return admitted
    page = "pages/sign_in/code.html"
    return render_template(page, form=form, wanted=_wanted(), on_paper=on_paper)


@blueprint.post("/logout")
@allow(Caller.PUBLIC)
def logout() -> ResponseReturnValue:
    logout_user()
    session.clear()
    return redirect(url_for(".login"), 303)


def _check_password(email: str, password: str) -> User:
    installation = current_installation()
    with installation.reading() as tx:
        user = actions.find_user(tx, email)
    mark = known_browsers.known(user) if user else None
    allowances = throttle.for_password(email, known_browsers.address(), mark)
    tries = throttle.begin(installation, allowances)
    is_right = passwords.matches(password, user.password if user else None)
    if not (user and user.active and is_right):
        raise Refusal("accounts.wrong_password")
    with installation.writing() as tx:
        throttle.refund(tx, tries)
        keeping.forget_old(tx)
    return user


def _check_code(claimed: User, code: str, *, on_paper: bool) -> User:
    """Either kind is taken on either page, and both are counted together."""
    allowances = throttle.for_code(claimed.email)
    if not known_browsers.known(claimed):
        allowances.append(throttle.for_network(known_browsers.address()))
    tries = throttle.begin(current_installation(), allowances)
    with current_installation().writing() as tx:
        user = _awaiting_code(tx)
        if not (user and _accepts(tx, user, code)):
            wrong = "recovery_codes.wrong" if on_paper else "accounts.wrong_code"
            raise Refusal(wrong, field="code")
        throttle.refund(tx, tries)
    return user


def _accepts(tx: Transaction, user: User, code: str) -> bool:
    if not (secret := user.totp_secret):
        return False
    is_from_app = passwords.Authenticator().accepts(user, code, secret)
    return is_from_app or recovery_codes.spend(tx, user, code)


def _awaiting_code(tx: Transaction) -> User | None:
    uniquifier, since = session.get(_AWAITING_CODE, ("", 0))
    if tx.now.timestamp() - since > limits.CODE_ENTRY_MINUTES * 60:
        return None
    return tx.session.scalar(sa.select(User).filter_by(fs_uniquifier=uniquifier, active=True))


def _admit(user: User) -> ResponseReturnValue:
    session.clear()
    login_user(user)
    known_browsers.remember(user)
    return redirect(_destination(), 303)


def _destination() -> str:
    if wanted := _wanted():
        return wanted
    with current_installation().reading() as tx:
        for form in keeping.kept_for(tx, current_user.id):
            if not form.was_refused:
                return url_for("unsent.show", token=form.token)
    if current_user.totp_secret and not current_user.recovery_codes:
        return url_for("own_account.make_recovery_codes")
    if current_user.role is Role.ADMIN:
        return url_for("health.checklist.show", unless_done=1)
    return url_for("desk.board")


def _wanted() -> str | None:
    path = request.values.get("next", "")
    return path if _LOCAL_PATH.fullmatch(path) else None
