"""Photos of a form that was refused for another field, kept until it is sent again."""

import hashlib
from collections.abc import Sequence
from datetime import timedelta

import sqlalchemy as sa

from service import limits
from service.core.installation import Transaction
from service.core.journal.attachments import has_room
from service.toolkit.photos.models import HeldPhoto

HELD_FOR = timedelta(hours=limits.HELD_PHOTO_HOURS)
#: Each file counts as at least this much, so the limit on bytes also limits rows.
_LEAST_BYTES = 100_000


def hold(tx: Transaction, nonce: str, uploads: Sequence[bytes], sender: str = "") -> None:
    """Adds to what the form already holds. Whoever holds the most makes room, oldest first."""
    if not nonce or not any(uploads) or not has_room(tx.installation, sum(map(len, uploads))):
        return
    _drop(tx, _expired(tx))
    form = _digest(nonce)
    held = set(tx.session.scalars(sa.select(HeldPhoto.sha256).filter_by(form=form)))
    for content in uploads:
        if len(held) >= limits.PHOTOS_PER_RELEASE:
            break
        sha256 = hashlib.sha256(content).hexdigest()
        if 0 < len(content) <= limits.PHOTO_BYTES and sha256 not in held:
            held.add(sha256)
            size = max(len(content), _LEAST_BYTES)
            whose = {"form": form, "sender": _digest(sender), "held_at": tx.now}
            tx.session.add(HeldPhoto(**whose, sha256=sha256, size_bytes=size, content=content))
    tx.session.flush()
    with_their_newer = sa.func.sum(HeldPhoto.size_bytes).over(
        partition_by=HeldPhoto.sender, order_by=HeldPhoto.id.desc()
    )
    each = sa.select(HeldPhoto.id, HeldPhoto.size_bytes, with_their_newer.label("own")).subquery()
    with_those_ahead = sa.func.sum(each.c.size_bytes).over(order_by=(each.c.own, each.c.id.desc()))
    totals = sa.select(each.c.id, with_those_ahead.label("total")).subquery()
    over = sa.select(totals.c.id).where(totals.c.total > limits.HELD_PHOTO_BYTES)
    _drop(tx, HeldPhoto.id.in_(over))


def held_digests(tx: Transaction, nonce: str) -> list[str]:
    """The form carries these, so that it shows when one has expired or been crowded out."""
    query = sa.select(HeldPhoto.sha256).where(HeldPhoto.form == _digest(nonce), ~_expired(tx))
    return list(tx.session.scalars(query.order_by(HeldPhoto.id)))


def held_count(tx: Transaction, nonce: str) -> int:
    return len(held_digests(tx, nonce))


def take_held(tx: Transaction, nonce: str) -> list[bytes]:
    mine = HeldPhoto.form == _digest(nonce)
    query = sa.select(HeldPhoto.content).where(mine, ~_expired(tx)).order_by(HeldPhoto.id)
    contents = list(tx.session.scalars(query))
    _drop(tx, mine | _expired(tx))
    return contents


def _expired(tx: Transaction) -> sa.ColumnElement[bool]:
    return HeldPhoto.held_at <= tx.now - HELD_FOR


def _drop(tx: Transaction, which: sa.ColumnElement[bool]) -> None:
    tx.session.connection().execute(sa.delete(HeldPhoto.__table__).where(which))


def _digest(nonce: str) -> str:
    return hashlib.sha256((nonce or "").encode(errors="replace")).hexdigest()
