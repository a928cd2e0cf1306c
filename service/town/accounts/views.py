"""The Accounts page, on which an administrator decides who and what may come in."""

from collections.abc import Callable
from functools import partial

import sqlalchemy as sa
from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.db import LARGEST_ID
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.providers.sending import Channel
from service.toolkit.web import current_installation
from service.toolkit.web.access import Role, actor, allow
from service.toolkit.web.forms import done, form_page, reason_if_given
from service.town.accounts import actions, invitations, passwords
from service.town.accounts.forms import ChangeRoleForm, InvitationForm, TokenForm, keeping_form
from service.town.accounts.models import ApiToken, User

blueprint = Blueprint("accounts", __name__, url_prefix="/staff/accounts")

#: Bounded, since the database refuses a larger number with an error.
_ID = f"<int(max={LARGEST_ID}):id>"


@blueprint.get("")
@allow(Role.ADMIN)
def index(
    invitation: InvitationForm | None = None, token_form: TokenForm | None = None
) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        users = sa.select(User).order_by(User.active.desc(), User.email)
        tokens = sa.select(ApiToken).order_by(ApiToken.revoked_at.is_not(None), ApiToken.name)
        return render_template(
            "pages/accounts/index.html",
            users=tx.session.scalars(users).all(),
            tokens=tx.session.scalars(tokens).all(),
            link_ends=invitations.link_ends(tx),
            can_email=Channel.EMAIL in tx.installation.channels,
            role_form=lambda user: ChangeRoleForm.showing({"role": user.role}),
            invitation=invitation or InvitationForm(None),
            token_form=token_form or TokenForm(None),
        ), 422 if invitation or token_form else 200


@blueprint.post("")
@allow(Role.ADMIN)
def invite() -> ResponseReturnValue:
    def send(tx: Transaction) -> None:
        user = actions.create_user(tx, form.data["email"], form.data["role"], None, actor())
        invitations.send(tx, user, actor())

    if (form := InvitationForm()).saves(send):
        return done(say("accounts.invited", email=form.data["email"]), ".index")
    return index(invitation=form)


@blueprint.post(f"/{_ID}/role")
@allow(Role.ADMIN)
def change_role(id: int) -> ResponseReturnValue:
    if not (form := ChangeRoleForm()).validate():
        raise Refusal("accounts.unknown_role")
    role = form.data["role"]

    def change(tx: Transaction, user: User, by: str) -> None:
        form.catch_up({"role": user.role})
        if form.refreshed:
            raise Refusal("edit_forms.changed_meanwhile")
        actions.change_role(tx, user, role, by, _keeping(tx, user))

    return _change(id, change, f"has the role {role}.")


@blueprint.post(f"/{_ID}/deactivate")
@allow(Role.ADMIN)
def deactivate(id: int) -> ResponseReturnValue:
    def change(tx: Transaction, user: User, by: str) -> None:
        actions.deactivate(tx, user, by, _keeping(tx, user), reason_if_given())

    return _change(id, change, "is deactivated, and signed out everywhere.")


@blueprint.post(f"/{_ID}/reactivate")
@allow(Role.ADMIN)
def reactivate(id: int) -> ResponseReturnValue:
    return _change(id, partial(actions.reactivate, reason=reason_if_given()), "is reactivated.")


@blueprint.post(f"/{_ID}/link")
@allow(Role.ADMIN)
def send_link(id: int) -> ResponseReturnValue:
    return _change(id, invitations.send, "will get a new link. Earlier ones no longer work.")


@blueprint.post(f"/{_ID}/second-factor/reset")
@allow(Role.ADMIN)
def reset_second_factor(id: int) -> ResponseReturnValue:
    return _change(id, passwords.remove, "can sign in with a password alone.")


@blueprint.post("/tokens")
@allow(Role.ADMIN)
def create_token() -> ResponseReturnValue:
    if (form := TokenForm()).validate():
        name = form.data["name"]
        with form.refusals():
            with current_installation().writing() as tx:
                # Also keeps a reload of the answer from making a second token.
                if actions.live_tokens(tx, name):
                    raise Refusal("accounts.token_name_taken", field="name")
                token = actions.create_token(tx, name, form.data["token_role"], actor())
            # Not a redirect: a flash would put the token in a cookie.
            return render_template("pages/accounts/token.html", name=name, token=token)
    return index(token_form=form)


@blueprint.post(f"/tokens/{_ID}/revoke")
@allow(Role.ADMIN)
def revoke_token(id: int) -> ResponseReturnValue:
    with current_installation().writing() as tx:
        token = tx.session.get(ApiToken, id) or abort(404)
        actions.revoke_token(tx, token, actor(), reason_if_given())
    return done(say("accounts.token_revoked", name=token.name), ".index")


def _keeping(tx: Transaction, user: User) -> actions.Keeping:
    tokens = actions.tokens_known_to(tx, user)
    answers = keeping_form(tokens).data
    return {token.id: answers[f"token_{token.id}"] for token in tokens}


def _ask_about_tokens(id: int) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        user = tx.session.get_one(User, id)
        tokens = actions.tokens_known_to(tx, user)
        form = keeping_form(tokens, is_posted="asked" in request.form)
        if "asked" in request.form:
            form.validate()
        return form_page(
            "pages/accounts/their_tokens.html",
            form,
            user=user,
            tokens=tokens,
            role=request.form.get("role"),
            carried={name: request.form.get(name, "") for name in ("reason", "shown")},
            is_oneself=user.email == actor(),
        )


def _change(
    id: int, action: Callable[[Transaction, User, str], None], outcome: str
) -> ResponseReturnValue:
    try:
        with current_installation().writing() as tx:
            user = tx.session.get(User, id) or abort(404)
            action(tx, user, actor())
    except actions.TokensUndecided:
        return _ask_about_tokens(id)
    except Refusal as refusal:
        flash(str(refusal), "error")
        return redirect(url_for(".index"), 303)
    has_stepped_down = user.email == actor() and user.role is not Role.ADMIN
    return done(f"{user.email} {outcome}", "desk.board" if has_stepped_down else ".index")
