"""Invitations and password resets: e-mailed links that work once, for a while."""

import secrets
from datetime import timedelta

import sqlalchemy as sa

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal.records import town_record
from service.core.outbox import queue
from service.core.outbox.models import Audience
from service.core.providers.sending import Channel
from service.toolkit.web.access import Role
from service.town.accounts import actions, throttle
from service.town.accounts.models import PasswordLink, User

#: Shaped like the other private links, so that the `without_links` filter hides it too.
PATH = "/account/p"
_UNKNOWN_ACTOR = "the forgot-password form"


def invite(tx: Transaction, email: str, role: Role, actor: str) -> None:
    send(tx, actions.create_user(tx, email, role, None, actor), actor)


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
        _send(tx, user, _UNKNOWN_ACTOR)


def holder(tx: Transaction, token: str) -> User | None:
    return tx.session.scalar(
        sa.select(User)
        .join(PasswordLink)
        .where(PasswordLink.sha256 == actions.digest(token), PasswordLink.expires_at > tx.now)
        .where(User.active)
    )


def use(tx: Transaction, token: str, password_hash: str) -> User | None:
    if user := holder(tx, token):
        kind = "password_reset" if user.password else "invitation_accepted"
        actions.set_password(tx, user, password_hash, kind)
    return user


def _send(tx: Transaction, user: User, actor: str) -> None:
    name, life = actions.INVITATION, timedelta(days=limits.INVITATION_DAYS)
    if user.password:
        name, life = actions.PASSWORD_RESET, timedelta(minutes=limits.RESET_MINUTES)
    token = secrets.token_hex(20)
    link = PasswordLink(sha256=actions.digest(token), user_id=user.id, expires_at=tx.now + life)
    tx.session.add(link)
    queue.send(
        tx,
        town_record(tx).id,
        name,
        [queue.Route(Channel.EMAIL, user.email, user.email, Audience.STAFF)],
        round=link.sha256[:16],
        link=tx.url(f"{PATH}/{token}"),
        email=user.email,
        sender=actor,
        life=life,
    )
    actions.journal(tx, f"{name}_sent", user, actor)
