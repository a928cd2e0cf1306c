"""Private links: one per purpose and recipient. `tokens` keeps their secret part."""

import hashlib
from collections.abc import Iterable

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries, tokens
from service.core.journal.models import Link
from service.core.journal.records import town_record


def tokens_for(
    tx: Transaction, record_id: int, purpose: str, holders: Iterable[str]
) -> dict[str, str]:
    """Each holder's live token, made now if there is none. Needs a writing transaction."""
    rows = _live_rows(tx, record_id, purpose)
    live, known = {link.holder: link for link in rows}, {link.digest for link in rows}
    return {
        holder: tokens.token_of(tx, live[holder], known)
        if holder in live
        else tokens.mint(tx, record_id, purpose, holder)
        for holder in set(holders)
    }


def find_link(tx: Transaction, purpose: str, token: str) -> Link | None:
    link = _with_digest(tx, purpose, tokens.digest_of(token))
    has_ended = link and (link.revoked_at or (link.expires_at and link.expires_at <= tx.now))
    return None if has_ended else link


def is_revoked(tx: Transaction, purpose: str, token: str) -> bool:
    """A message that went after its link was revoked has the digest in place of the token."""
    found = (_with_digest(tx, purpose, each) for each in (tokens.digest_of(token), token))
    return any(link and link.revoked_at for link in found)


def _with_digest(tx: Transaction, purpose: str, digest: str) -> Link | None:
    link = tx.session.get(Link, digest) if digest.isalnum() else None
    return link if link and link.purpose == purpose else None


def live_links(tx: Transaction, record_id: int, purpose: str) -> list[Link]:
    return _one_row_each(_live_rows(tx, record_id, purpose))


def _live_rows(tx: Transaction, record_id: int, purpose: str) -> list[Link]:
    query = sa.select(Link).filter_by(record_id=record_id, purpose=purpose, revoked_at=None)
    return list(tx.session.scalars(query.order_by(Link.holder, Link.created_at)))


def _one_row_each(rows: Iterable[Link]) -> list[Link]:
    return list({link.seed: link for link in rows}.values())


def handle_of(link: Link) -> str:
    """Names one link in a form, and opens nothing."""
    return hashlib.sha256(link.seed.encode()).hexdigest()[:16]


def by_handle(tx: Transaction, record_ids: Iterable[int], handle: str) -> Link | None:
    found = tx.session.scalars(sa.select(Link).where(Link.record_id.in_(record_ids)))
    return next((link for link in found.all() if handle_of(link) == handle), None)


def revoke(tx: Transaction, record_id: int, purpose: str, holder: str) -> bool:
    """Returns whether there was a link to revoke."""
    theirs = sa.update(Link).filter_by(
        record_id=record_id, purpose=purpose, holder=holder, revoked_at=None
    )
    return bool(tx.session.scalars(theirs.values(revoked_at=tx.now).returning(Link.digest)).all())


def replace_all(tx: Transaction, actor: str, *, but: str) -> int:
    """Gives every link a successor, except those of one purpose. Returns how many.

    A successor is as old as the link that it replaces, so one that expires lives no longer.
    """
    live = Link.revoked_at.is_(None), Link.purpose != but
    links = _one_row_each(tx.session.scalars(sa.select(Link).where(*live)))
    tx.session.execute(sa.update(Link).where(*live).values(revoked_at=tx.now))
    for link in links:
        ages = {"created_at": link.created_at, "expires_at": link.expires_at}
        tokens.mint(tx, link.record_id, link.purpose, link.holder, **ages)
    entries.append(tx, town_record(tx).id, "links_rotated", actor, count=len(links))
    return len(links)
