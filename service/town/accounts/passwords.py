"""Hashing and checking passwords. Both are slow, so call them outside any transaction."""

import unicodedata

from flask import current_app
from flask_security import hash_password, verify_password

from service.toolkit.web import current_installation
from service.town.accounts.actions import PASSWORD_KEY, stored_key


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
