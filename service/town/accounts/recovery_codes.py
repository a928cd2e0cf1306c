"""Codes on paper, each of which signs its owner in once without the phone.

Flask-Security's own are kept readable, or under a key, so that it can show them again.
"""

import re
import secrets

from service import limits
from service.core.errors import Refusal
from service.core.installation import Transaction
from service.town.accounts import actions
from service.town.accounts.models import User

#: None that is easily taken for another. Sixteen of them are 79 bits, too many to guess from
#: a digest.
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def make(tx: Transaction, user: User) -> list[str]:
    """Cancels any earlier ones. Only digests are kept, so these cannot be shown again."""
    if not user.totp_secret:
        raise Refusal("accounts.no_second_factor", email=user.email)
    codes = [
        "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(4))
        for _ in range(limits.RECOVERY_CODES)
    ]
    user.recovery_codes = [_digest(user, code) for code in codes]
    actions.journal(tx, "recovery_codes_made", user, user.email)
    return codes


def edition(user: User) -> str:
    """Tells one set from the next."""
    return actions.digest(" ".join(user.recovery_codes))[:12]


def spend(tx: Transaction, user: User, typed: str) -> bool:
    """Load `user` in a writing transaction: its lock keeps two processes from one code."""
    if (digest := _digest(user, typed)) not in user.recovery_codes:
        return False
    user.recovery_codes = [each for each in user.recovery_codes if each != digest]
    actions.journal(tx, "recovery_code_used", user, user.email)
    return True


def _digest(user: User, code: str) -> str:
    return actions.digest(f"{user.id} {re.sub(r'[^a-z0-9]', '', code.lower())}")
