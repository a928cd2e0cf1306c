"""Hashing and checking passwords. Both are slow, so call them outside any transaction."""

import unicodedata

from flask_security import hash_password, verify_password


def hashed(password: str) -> str:
    return hash_password(_normal(password))


def matches(password: str, password_hash: str | None) -> bool:
    # An account made for the demo holds a word in place of a hash.
    if password_hash and password_hash.startswith("$"):
        return verify_password(_normal(password), password_hash)
    hashed(password)  # Takes as long, so that the delay does not tell who has an account.
    return False


def _normal(password: str) -> str:
    """Keyboards differ in how they spell an accented letter."""
    return unicodedata.normalize("NFKD", password)
