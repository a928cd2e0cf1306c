from datetime import datetime

import sqlalchemy as sa
from flask_security import UserMixin
from sqlalchemy.orm import Mapped, mapped_column, validates

from service.core.db import Model
from service.toolkit.web.access import Role


class User(Model, UserMixin):
    __tablename__ = "users"

    id: Mapped[int] = mapped_column(primary_key=True)
    email: Mapped[str] = mapped_column(unique=True)
    #: Null until an invitation is accepted.
    password: Mapped[str | None]
    active: Mapped[bool]
    #: What a session's cookie holds, so changing it ends every session.
    fs_uniquifier: Mapped[str] = mapped_column(unique=True)
    role: Mapped[Role]
    created_at: Mapped[datetime]
    #: Encrypted with the stored key "totp".
    totp_secret: Mapped[str | None]
    #: The time step of the last code accepted. No code up to it is accepted again.
    totp_counter: Mapped[int | None]
    #: Null until they choose, and their role decides.
    wants_digest: Mapped[bool | None]
    #: The secret part of their calendar feed's address.
    feed_token: Mapped[str | None] = mapped_column(index=True, unique=True)

    #: Flask-Security's own roles go unused: a user has exactly one, which the gate checks.
    roles = ()  # type: ignore[assignment]

    @validates("active")
    def _end_feed_on_closing(self, _name: str, active: bool) -> bool:
        """Reopening an account must not revive an address that may have leaked."""
        if not active:
            self.feed_token = None
        return active


class PasswordLink(Model):
    """An invitation or a reset: whoever holds it may choose the account's password, once."""

    __tablename__ = "password_links"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(sa.ForeignKey("users.id"), index=True)
    expires_at: Mapped[datetime]


class Try(Model):
    """One use of an allowance, such as a wrong password."""

    __tablename__ = "account_tries"

    id: Mapped[int] = mapped_column(primary_key=True)
    #: A digest, since people type passwords into the box for the address.
    allowance: Mapped[str] = mapped_column(index=True)
    expires_at: Mapped[datetime] = mapped_column(index=True)


class ApiToken(Model):
    __tablename__ = "api_tokens"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    role: Mapped[Role]
    sha256: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime]
    revoked_at: Mapped[datetime | None]


class Key(Model):
    """A secret that must outlive a change of the cookie key, and travel with a backup."""

    __tablename__ = "keys"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
