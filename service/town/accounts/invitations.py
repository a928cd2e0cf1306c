"""Invitations and password resets: the e-mailed links, and the pages behind them."""

from datetime import datetime, timedelta

from flask import Blueprint, render_template, session
from flask.typing import ResponseReturnValue
from flask_security import logout_user

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import private_links, tokens
from service.core.journal.records import town_record
from service.core.outbox import queue
from service.core.outbox.models import Audience
from service.core.providers.sending import Channel
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, allow
from service.toolkit.web.forms import done
from service.town.accounts import actions, known_browsers, passwords, throttle
from service.town.accounts.forms import EmailForm, NewPasswordForm
from service.town.accounts.models import User

#: Shaped like the other private links, so that the `without_links` filter hides it too.
PATH = "/account/p"


def send(tx: Transaction, user: User, actor: str) -> None:
    """An administrator's link replaces any earlier one."""
    if not user.active:
        raise Refusal("accounts.deactivated", email=user.email)
    tx.session.flush()
    actions.withdraw_links(tx, user)
    _send(tx, user, actor)


def request_reset(tx: Transaction, email: str) -> None:
    """Anyone may ask, so it reveals nothing, and withdraws no link that the owner holds."""
    try:
        throttle.spend(tx, throttle.for_reset_email(email))
    except throttle.Throttled:
        return
    user = actions.find_user(tx, email)
    # Without a password there is only an invitation, whose expiry this must not undo.
    if user and user.active and user.password:
        _send(tx, user, "the forgot-password form")


def link_ends(tx: Transaction) -> dict[str, datetime]:
    """When each address's newest link expires."""
    links = private_links.live_links(tx, town_record(tx).id, actions.PASSWORD_LINK)
    return {x.holder: x.expires_at for x in links if x.expires_at and x.expires_at > tx.now}


def _send(tx: Transaction, user: User, actor: str) -> None:
    name, life = actions.INVITATION, timedelta(days=limits.INVITATION_DAYS)
    if user.password:
        name, life = actions.PASSWORD_RESET, timedelta(minutes=limits.RESET_MINUTES)
    town_id = town_record(tx).id
    token = tokens.mint(tx, town_id, actions.PASSWORD_LINK, user.email, expires_at=tx.now + life)
    queue.send(
        tx,
        town_id,
        name,
        [queue.Route(Channel.EMAIL, user.email, user.email, Audience.STAFF)],
        round=tokens.digest_of(token),
        link=tx.url(f"{PATH}/{token}"),
        email=user.email,
        sender=actor,
        life=life,
    )
    actions.journal(tx, f"{name}_sent", user, actor)


blueprint = Blueprint("recovery", __name__)


@blueprint.route("/forgot", methods=["GET", "POST"])
@allow(Caller.PUBLIC)
def forgot() -> ResponseReturnValue:
    if (form := EmailForm()).validate_on_submit():
        with form.refusals():
            allowances = throttle.for_reset_request(known_browsers.address())
            throttle.begin(current_installation(), allowances)
            with current_installation().writing() as tx:
                request_reset(tx, form.data["email"])
            return done(say("accounts.look_in_inbox"), ".forgot")
    return render_template("pages/sign_in/forgot.html", form=form)


@blueprint.route(f"{PATH}/<token>", methods=["GET", "POST"])
@allow(Caller.LINK)
def choose_password(token: str) -> ResponseReturnValue:
    """Mail scanners follow links, so only a POST uses one up."""
    with current_installation().reading() as tx:
        user = actions.holder_of(tx, actions.PASSWORD_LINK, token)
    if not user:
        return _dead_link()
    if not (form := NewPasswordForm()).validate_on_submit():
        return render_template("pages/sign_in/choose_password.html", form=form, user=user)
    password_hash = passwords.hashed(form.data["new_password"])
    with current_installation().writing() as tx:
        if not (user := actions.holder_of(tx, actions.PASSWORD_LINK, token)):
            return _dead_link()
        kind = "password_reset" if user.password else "invitation_accepted"
        actions.set_password(tx, user, password_hash, kind)
    # The link signs nobody in, since that would pass over the second factor.
    logout_user()
    session.clear()
    known_browsers.remember(user)
    return done(say("accounts.password_set"), "security.login")


def _dead_link() -> ResponseReturnValue:
    return render_template("pages/sign_in/dead_link.html"), 404
