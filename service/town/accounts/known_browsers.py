"""A cookie that marks a browser which an account's owner has used. It signs nobody in."""

import secrets
from datetime import timedelta

from flask import Response, after_this_request, current_app, request
from itsdangerous import BadData, URLSafeTimedSerializer

from service import limits
from service.town.accounts.actions import digest
from service.town.accounts.models import User

_LIFE = timedelta(days=limits.KNOWN_BROWSER_DAYS)


def remember(user: User) -> None:
    @after_this_request
    def set_cookie(response: Response) -> Response:
        response.set_cookie(
            _name(user),
            _signer(user).dumps(secrets.token_hex(16)),
            max_age=_LIFE,
            path=current_app.config["SESSION_COOKIE_PATH"],
            secure=current_app.config["SESSION_COOKIE_SECURE"],
            httponly=True,
            samesite="Lax",
        )
        return response


def known(user: User) -> str | None:
    """This browser's mark for that account, if it has one."""
    cookie = request.cookies.get(_name(user), "")
    try:
        return str(_signer(user).loads(cookie, max_age=int(_LIFE.total_seconds())))
    except BadData:
        return None


def address() -> str:
    return request.remote_addr or "unknown"


def _name(user: User) -> str:
    """One for each account, since a station's computer is shared."""
    return f"spillwire_{digest(user.email)[:8]}"


def _signer(user: User) -> URLSafeTimedSerializer:
    """A new password voids every mark, which whoever knew the old one could have hoarded."""
    salt = f"browser {user.email} {user.password}"
    return URLSafeTimedSerializer(current_app.config["SECRET_KEY"], salt=salt)
