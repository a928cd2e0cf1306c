"""Making and changing accounts and tokens."""

import hashlib
import secrets
from collections.abc import Mapping

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Installation, Transaction
from service.core.journal import entries, private_links
from service.core.journal.records import town_record
from service.core.outbox import queue
from service.core.outbox.models import Message
from service.toolkit.web.access import Role
from service.town.accounts.models import ApiToken, Key, User

#: The messages that carry a password link.
INVITATION = "invitation"
PASSWORD_RESET = "password_reset"
#: The purposes of an account's links, which are on the town's record and held by its address.
PASSWORD_LINK = "password"
CALENDAR_LINK = "calendar"
#: The names of the stored keys.
PASSWORD_KEY = "passwords"
TOTP_KEY = "totp"

#: By a token's id, whether it is to go on working.
Keeping = Mapping[int, bool | None]


class TokensUndecided(Exception):
    """Neither a program's stopping nor a leaver's access may come about without a choice."""


def create_user(
    tx: Transaction, email: str, role: Role, password_hash: str | None, actor: str
) -> User:
    if find_user(tx, email):
        raise Refusal("accounts.exists", email=email, field="email")
    user = User(
        email=email,
        password=password_hash,
        active=True,
        fs_uniquifier=secrets.token_hex(16),
        role=role,
        created_at=tx.now,
    )
    tx.session.add(user)
    journal(tx, "user_created", user, actor, role=role)
    return user


def find_user(tx: Transaction, email: str) -> User | None:
    return tx.session.scalar(sa.select(User).filter_by(email=email))


def has_administrator(tx: Transaction) -> bool:
    return bool(_administrators(tx))


def change_role(
    tx: Transaction, user: User, role: Role, actor: str, keeping: Keeping | None = None
) -> None:
    if role is not user.role:
        _keep_an_administrator(tx, user)
        _settle_tokens(tx, user, actor, keeping or {})
        journal(tx, "user_role_changed", user, actor, was=user.role, role=role)
        user.role = role


def deactivate(
    tx: Transaction, user: User, actor: str, keeping: Keeping | None = None, reason: str = ""
) -> None:
    if user.active:
        _keep_an_administrator(tx, user)
        _settle_tokens(tx, user, actor, keeping or {})
        user.active = False
        end_sessions(user)
        withdraw_links(tx, user)
        # Reopening an account must not revive an address that may have leaked.
        revoke_link(tx, user, CALENDAR_LINK)
        journal(tx, "user_deactivated", user, actor, reason=reason)


def reactivate(tx: Transaction, user: User, actor: str, reason: str = "") -> None:
    if not user.active:
        user.active = True
        journal(tx, "user_reactivated", user, actor, reason=reason)


def set_password(
    tx: Transaction, user: User, password_hash: str, kind: str, actor: str = ""
) -> None:
    """By the account's owner, unless an actor is named. `kind` tells the journal how."""
    user.password = password_hash
    end_sessions(user)
    withdraw_links(tx, user)
    journal(tx, kind, user, actor or user.email)


def end_sessions(user: User) -> None:
    user.fs_uniquifier = secrets.token_hex(16)


def holder_of(tx: Transaction, purpose: str, token: str) -> User | None:
    link = private_links.find_link(tx, purpose, token)
    user = find_user(tx, link.holder) if link else None
    return user if user and user.active else None


def revoke_link(tx: Transaction, user: User, purpose: str) -> bool:
    return private_links.revoke(tx, town_record(tx).id, purpose, user.email)


def withdraw_links(tx: Transaction, user: User) -> None:
    revoke_link(tx, user, PASSWORD_LINK)
    theirs = Message.address == user.email, Message.cause.in_((INVITATION, PASSWORD_RESET))
    queue.cancel(tx, town_record(tx).id, *theirs)


def journal(tx: Transaction, kind: str, user: User, actor: str, **details: str) -> None:
    entries.append(tx, town_record(tx).id, kind, actor, email=user.email, **details)


def _administrators(tx: Transaction) -> list[int]:
    # One who has not accepted the invitation does not count: the address may be mistyped.
    able = sa.select(User.id).filter_by(role=Role.ADMIN, active=True)
    return list(tx.session.scalars(able.where(User.password.is_not(None))))


def _keep_an_administrator(tx: Transaction, leaving: User) -> None:
    if _administrators(tx) == [leaving.id]:
        raise Refusal("accounts.last_administrator", email=leaving.email)


def tokens_known_to(tx: Transaction, user: User) -> list[ApiToken]:
    """An administrator's own, and those that no administrator owns, such as a command's."""
    if user.id not in _administrators(tx):
        return []
    live = sa.select(ApiToken).filter_by(revoked_at=None).order_by(ApiToken.name, ApiToken.id)
    return [
        token
        for token in tx.session.scalars(live)
        if token.owner is user or not token.has_administrator
    ]


def _settle_tokens(tx: Transaction, leaving: User, actor: str, keeping: Keeping) -> None:
    for token in tokens_known_to(tx, leaving):
        is_theirs, keep = token.owner is leaving, keeping.get(token.id)
        if keep is None or (keep and is_theirs and actor == leaving.email):
            raise TokensUndecided
        if keep:
            journal(tx, "token_kept", leaving, actor, name=token.name, role=token.role)
            if is_theirs:
                token.owner = find_user(tx, actor)
        else:
            revoke_token(tx, token, actor)


def create_token(tx: Transaction, name: str, role: Role, actor: str) -> str:
    """Returns the token, which is not stored and cannot be shown again."""
    token = f"sw_{secrets.token_hex(24)}"
    owner = find_user(tx, actor)
    tx.session.add(
        ApiToken(name=name, role=role, sha256=digest(token), created_at=tx.now, owner=owner)
    )
    entries.append(tx, town_record(tx).id, "token_created", actor, name=name, role=role)
    return token


def find_token(tx: Transaction, token: str) -> ApiToken | None:
    return tx.session.scalar(sa.select(ApiToken).filter_by(sha256=digest(token), revoked_at=None))


def live_tokens(tx: Transaction, name: str) -> list[ApiToken]:
    return list(tx.session.scalars(sa.select(ApiToken).filter_by(name=name, revoked_at=None)))


def revoke_token(tx: Transaction, token: ApiToken, actor: str, reason: str = "") -> None:
    if not token.revoked_at:
        token.revoked_at = tx.now
        details = {"name": token.name, "role": token.role, "reason": reason}
        entries.append(tx, town_record(tx).id, "token_revoked", actor, **details)


def stored_key(installation: Installation, name: str) -> str:
    """Made on first use. Read first, so that a process still starts when the disk is full."""
    with installation.reading() as tx:
        if key := tx.session.get(Key, name):
            return key.value
    with installation.writing() as tx:
        row = {"name": name, "value": secrets.token_urlsafe(32)}
        tx.session.execute(installation.database.insert_new(Key), row)
        return tx.session.get_one(Key, name).value


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
