"""The secret part of a link, which is kept out of the database.

A row keeps a seed and the token's digest. The token is worked out from the seed and the secret
key, and is found by its digest, so it still opens under another key. In stored words the digest
stands where the token did, until they are sent.
"""

import base64
import hashlib
import hmac
import re
import secrets
from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from service.core.installation import Transaction
from service.core.journal.models import Link
from service.core.settings import cookie_key

#: In a link, also as a mail filter wraps it, or in a reply address. Password links and calendar
#: addresses once had 40 digits.
_TOKEN = re.compile(
    r"((?:/|%2[Ff]|%252[Ff]|_)[prPR](?:/|%2[Ff]|%252[Ff]|_)|(?:\+|%2[Bb])[rR][0-9]{1,10}-)"
    r"([a-z2-7]{20}|[A-Z2-7]{20}|[0-9a-f]{40})(?![A-Za-z0-9])"
)
_DIGEST = re.compile(r"(?<=/[pr]/)0[a-z2-7]{19}")
_QUOTED = aliased(Link)
_LIVE_FOR_QUOTED = (
    sa.select(_QUOTED.digest, _QUOTED.seed, Link)
    .where(_QUOTED.digest.in_(sa.bindparam("digests", expanding=True)), Link.revoked_at.is_(None))
    .where(Link.record_id == _QUOTED.record_id, Link.purpose == _QUOTED.purpose)
    .where(Link.holder == _QUOTED.holder)
    .order_by(Link.created_at.desc())
)


def digest_of(token: str) -> str:
    """As long as a token, so that a text keeps its length. No token begins with a nought."""
    return "0" + _letters(hashlib.sha256(token.lower().encode()).digest())[:19]


def without_tokens(text: str) -> str:
    return _TOKEN.sub(lambda found: found[1] + digest_of(found[2]), text)


def with_tokens(tx: Transaction, texts: Sequence[str], to: Sequence[str]) -> list[str]:
    """Each stored text as it is sent to its address in `to`. Needs a writing transaction.

    A link that has been replaced becomes its successor, and one that has none stays dead. So does
    anyone else's: quoting a digest or a revoked link must not fetch a live one.
    """
    if not (digests := {each for text in texts for each in _DIGEST.findall(text)}):
        return list(texts)
    live: dict[str, list[Link]] = {}
    seeds = {}
    for digest, seed, link in tx.session.execute(_LIVE_FOR_QUOTED, {"digests": list(digests)}):
        live.setdefault(digest, []).append(link)
        seeds[digest] = seed
    known = {link.digest for links in live.values() for link in links}

    def restored(text: str, address: str) -> str:
        for digest in live.keys() & set(_DIGEST.findall(text)):
            link = next((x for x in live[digest] if x.seed == seeds[digest]), live[digest][0])
            if address == link.holder:
                text = text.replace(digest, token_of(tx, link, known))
        return text

    return [restored(*each) for each in zip(texts, to, strict=True)]


def quotes(tx: Transaction, text: str, link: Link) -> bool:
    """Whether stored words have that link, or one that it replaced."""
    theirs = sa.exists().where(Link.purpose == link.purpose, Link.holder == link.holder)
    return bool(tx.session.scalar(theirs.where(Link.digest.in_(_DIGEST.findall(text))).select()))


def mint(
    tx: Transaction,
    record_id: int,
    purpose: str,
    holder: str,
    *,
    created_at: datetime | None = None,
    expires_at: datetime | None = None,
) -> str:
    """Makes a link, and returns its token."""
    made = Link(
        seed=secrets.token_hex(16),
        record_id=record_id,
        purpose=purpose,
        holder=holder,
        created_at=created_at or tx.now,
        expires_at=expires_at,
    )
    token = derived(tx, made)
    made.digest = digest_of(token)
    tx.session.add(made)
    return token


def token_of(tx: Transaction, link: Link, known: set[str]) -> str:
    """`known` has the digests of all its rows. Under a new key it gains one more."""
    token = derived(tx, link)
    if (digest := digest_of(token)) not in known:
        known.add(digest)
        same = {column.name: getattr(link, column.name) for column in Link.__table__.columns}
        tx.session.add(Link(**same | {"digest": digest}))
    return token


def derived(tx: Transaction, link: Link) -> str:
    return token_from(tx, f"link {link.seed}")


def token_from(tx: Transaction, seed: str) -> str:
    """100 bits, in letters and digits that no messaging app will cut off or restyle."""
    return _letters(hmac.digest(tx.once(_key), seed.encode(), "sha256"))[:20]


def _key(tx: Transaction) -> bytes:
    return cookie_key(tx.installation.settings).encode()


def _letters(secret: bytes) -> str:
    return base64.b32encode(secret[:15]).decode().lower()
