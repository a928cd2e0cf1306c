"""Passwords and authenticator codes. Hashing is slow, so do it outside any transaction."""

import re
import unicodedata
from typing import Any, cast

from flask import current_app
from flask_security import Totp, hash_password, verify_password

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.toolkit.web import current_installation
from service.town.accounts import actions, throttle
from service.town.accounts.actions import PASSWORD_KEY, TOTP_KEY, stored_key
from service.town.accounts.models import User


def hashed(password: str) -> str:
    _use_present_key()
    return hash_password(_normal(password))


def matches(password: str, password_hash: str | None) -> bool:
    # A voided password, or one made for the demo, is a word in place of a hash.
    if password_hash and password_hash.startswith("$"):
        _use_present_key()
        return verify_password(_normal(password), password_hash)
    hashed(password)  # Takes as long, so that the delay does not tell who has an account.
    return False


def _use_present_key() -> None:
    """Another process may have rotated it."""
    current_app.config["SECURITY_PASSWORD_SALT"] = stored_key(current_installation(), PASSWORD_KEY)


def _normal(password: str) -> str:
    """Keyboards differ in how they spell an accented letter."""
    return unicodedata.normalize("NFKD", password)


class Authenticator(Totp):
    """Flask-Security leaves it to the application to remember the last code."""

    def __init__(self) -> None:
        """Make one for each use, since another process may have rotated its key."""
        installation = current_installation()
        # A colon divides the issuer from the account in the QR code.
        issuer = f"{installation.town.name} Spillwire".replace(":", "")
        super().__init__({"1": stored_key(installation, TOTP_KEY)}, issuer)

    def get_last_counter(self, user: Any) -> int | None:
        return cast(User, user).totp_counter

    def set_last_counter(self, user: Any, tmatch: Any) -> None:
        user.totp_counter = tmatch.counter

    def accepts(self, user: User, code: str, secret: str) -> bool:
        """Load `user` in a writing transaction: its lock keeps two processes from one code."""
        digits = re.sub(r"[\s-]", "", code)
        return bool(re.fullmatch(r"[0-9]{6}", digits)) and self.verify_totp(
            digits, secret, user, window=limits.CODE_DRIFT_SECONDS
        )


def add(tx: Transaction, user: User, secret: str, code: str) -> None:
    if user.totp_secret:
        raise Refusal("accounts.has_second_factor")
    if not Authenticator().accepts(user, code, secret):
        raise Refusal("accounts.wrong_code", field="code")
    user.totp_secret = secret
    actions.end_sessions(user)
    actions.journal(tx, "second_factor_added", user, user.email)


def remove(tx: Transaction, user: User, actor: str) -> None:
    if not user.totp_secret:
        raise Refusal("accounts.no_second_factor", email=user.email)
    user.totp_secret = user.totp_counter = None
    user.recovery_codes = []
    # A lost phone may still be signed in.
    actions.end_sessions(user)
    throttle.clear(tx, throttle.for_code(user.email))
    actions.journal(tx, "second_factor_removed", user, actor)
