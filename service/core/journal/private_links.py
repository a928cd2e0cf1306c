"""Private links: a random token in a row, one per purpose and recipient."""

import base64
import hashlib
import secrets
from collections.abc import Iterable

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.models import Link
from service.core.journal.records import town_record


def tokens_for(
    tx: Transaction, record_id: int, purpose: str, holders: Iterable[str]
) -> dict[str, str]:
    """Each holder's live token, made now if there is none."""
    tokens = {link.holder: link.token for link in live_links(tx, record_id, purpose)}
    common = {"record_id": record_id, "purpose": purpose, "created_at": tx.now}
    for holder in set(holders) - tokens.keys():
        tokens[holder] = _new_token()
        tx.session.add(Link(holder=holder, token=tokens[holder], **common))
    return tokens


def find_link(tx: Transaction, purpose: str, token: str) -> Link | None:
    link = _with_token(tx, purpose, token)
    return link if link and not link.revoked_at else None


def is_revoked(tx: Transaction, purpose: str, token: str) -> bool:
    link = _with_token(tx, purpose, token)
    return bool(link and link.revoked_at)


def _with_token(tx: Transaction, purpose: str, token: str) -> Link | None:
    link = tx.session.get(Link, token.lower()) if token.isalnum() else None
    return link if link and link.purpose == purpose else None


def live_links(tx: Transaction, record_id: int, purpose: str) -> list[Link]:
    query = sa.select(Link).filter_by(record_id=record_id, purpose=purpose, revoked_at=None)
    return list(tx.session.scalars(query.order_by(Link.holder)))


def handle_of(link: Link) -> str:
    """Names one link in a form, and opens nothing."""
    return hashlib.sha256(link.token.encode()).hexdigest()[:16]


def by_handle(tx: Transaction, record_ids: Iterable[int], handle: str) -> Link | None:
    found = tx.session.scalars(sa.select(Link).where(Link.record_id.in_(record_ids)))
    return next((link for link in found.all() if handle_of(link) == handle), None)


def revoke(tx: Transaction, record_id: int, purpose: str, holder: str) -> None:
    tx.session.execute(
        sa.update(Link)
        .filter_by(record_id=record_id, purpose=purpose, holder=holder, revoked_at=None)
        .values(revoked_at=tx.now)
    )


def replace_all(tx: Transaction, actor: str) -> dict[str, str]:
    """Revokes every link, and returns each token's successor, which nobody has been given yet.

    A successor is as old as the link that it replaces, so one that expires lives no longer.
    """
    live = tx.session.scalars(sa.select(Link).filter_by(revoked_at=None)).all()
    fresh = {link.token: _new_token() for link in live}
    for link in live:
        link.revoked_at = tx.now
        same = {key: getattr(link, key) for key in ("record_id", "purpose", "holder", "created_at")}
        tx.session.add(Link(token=fresh[link.token], **same))
    entries.append(tx, town_record(tx).id, "links_rotated", actor, count=len(live))
    return fresh


def _new_token() -> str:
    """100 random bits, in letters and digits that no messaging app will cut off or restyle."""
    return base64.b32encode(secrets.token_bytes(15)).decode().lower()[:20]
