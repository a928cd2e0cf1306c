from datetime import datetime

import sqlalchemy as sa
from flask_security import UserMixin
from sqlalchemy.orm import Mapped, mapped_column, relationship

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
    #: Digests of those that are still unused.
    recovery_codes: Mapped[list[str]] = mapped_column(default=list, server_default="[]")
    #: Null until they choose, and their role decides.
    wants_digest: Mapped[bool | None]

    #: Flask-Security's own roles go unused: a user has exactly one, which the gate checks.
    roles = ()  # type: ignore[assignment]


class Try(Model):
    """One use of an allowance, such as a wrong password."""

    __tablename__ = "account_tries"

    id: Mapped[int] = mapped_column(primary_key=True)
    #: A digest, since people type passwords into the box for the address.
    allowance: Mapped[str] = mapped_column(index=True)
    expires_at: Mapped[datetime] = mapped_column(index=True)


class UnsentForm(Model):
    """What someone sent after their sign-in had ended. Only they can see it, and only for a day."""

    __tablename__ = "unsent_forms"

    token: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(sa.ForeignKey("users.id"))
    at: Mapped[datetime]
    #: Where the form was, and where it goes, both below the application's root.
    page: Mapped[str]
    action: Mapped[str]
    #: Pairs of a field's name and its value.
    fields: Mapped[list[list[str]]] = mapped_column(sa.JSON)
    #: Pairs of a field's name and its file's. The file itself is not kept.
    files: Mapped[list[list[str]]] = mapped_column(sa.JSON)
    #: When it was sent again. It is then no longer offered, but Back still finds it.
    was_refused: Mapped[bool] = mapped_column(default=False)


class ApiToken(Model):
    __tablename__ = "api_tokens"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    role: Mapped[Role]
    sha256: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime]
    revoked_at: Mapped[datetime | None]
    #: The administrator who made it or took it over. Null if it was made by command.
    owner_id: Mapped[int | None] = mapped_column(sa.ForeignKey("users.id"))

    owner: Mapped[User | None] = relationship()

    @property
    def has_administrator(self) -> bool:
        return bool(self.owner and self.owner.active and self.owner.role is Role.ADMIN)


class Key(Model):
    """A secret that must outlive a change of the cookie key, and travel with a backup."""

    __tablename__ = "keys"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
