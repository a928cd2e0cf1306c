"""Making accounts and tokens."""

import hashlib
import secrets

import sqlalchemy as sa

from service.accounts.models import ApiToken, Key, User
from service.errors import Refusal
from service.journal import entries
from service.journal.records import town_record
from service.site import Site, Transaction
from service.web.access import Role


def create_user(tx: Transaction, email: str, role: Role, password_hash: str, actor: str) -> User:
    if tx.session.scalar(sa.select(User.id).where(User.email == email)):
        raise Refusal(f"{email} already has an account.", field="email")
    user = User(
        email=email,
        password=password_hash,
        active=True,
        fs_uniquifier=secrets.token_hex(16),
        role=role,
        created_at=tx.now,
    )
    tx.session.add(user)
    entries.append(tx, town_record(tx).id, "user_created", actor, email=email, role=role)
    return user


def create_token(tx: Transaction, name: str, role: Role, actor: str) -> str:
    """Returns the token, which is not stored and cannot be shown again."""
    token = f"sw_{secrets.token_hex(24)}"
    tx.session.add(ApiToken(name=name, role=role, sha256=_sha256(token), created_at=tx.now))
    entries.append(tx, town_record(tx).id, "token_created", actor, name=name, role=role)
    return token


def find_token(tx: Transaction, token: str) -> sa.Row[int, str, Role] | None:
    return tx.session.connection().execute(_LIVE_TOKEN, {"sha256": _sha256(token)}).first()


def stored_key(site: Site, name: str) -> str:
    """Made on first use. Read first, so that a process still starts when the disk is full."""
    with site.reading() as tx:
        if key := tx.session.get(Key, name):
            return key.value
    with site.writing() as tx:
        row = {"name": name, "value": secrets.token_urlsafe(32)}
        tx.session.execute(site.database.insert_new(Key), row)
        return tx.session.get_one(Key, name).value


def _sha256(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


_LIVE_TOKEN = sa.select(ApiToken.id, ApiToken.name, ApiToken.role).where(
    ApiToken.sha256 == sa.bindparam("sha256"), ApiToken.revoked_at.is_(None)
)
