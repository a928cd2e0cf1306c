"""Taking photos in. All slow work is left to background jobs, so that no photo delays an alert."""

import hashlib
import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from service import limits
from service.core.installation import Installation, Transaction
from service.core.journal import entries
from service.core.journal.attachments import attach, has_room
from service.core.journal.models import Attachment
from service.core.obligations.timers import BackgroundJob, Due, NotYet, set_timer
from service.toolkit.photos import reasons, twilio_copies, twilio_media
from service.toolkit.photos.models import Photo
from service.toolkit.photos.pending import held_count, held_digests, hold, take_held
from service.toolkit.photos.reasons import Unusable
from service.toolkit.photos.safe_copies import Copy, safe_copy

__all__ = ["held_count", "held_digests", "hold", "take_held"]

log = logging.getLogger(__name__)

#: The kind of attachment that is served.
PHOTO = "photo"
FETCH, COPY = "fetch_photo", "copy_photo"
KEEP_TRYING_FOR = timedelta(days=1)

#: In place of a sender, on what uses none of the public's allowance.
_UNRATIONED = "unrationed"
#: Counted for each photo's copy, which can be far larger than a small original.
_COPY_BYTES = limits.MEGABYTE


def keep_uploads(
    tx: Transaction,
    record_id: int,
    uploads: Sequence[bytes],
    actor: str,
    *,
    sender: str = "",
    rationed: bool = True,
) -> None:
    """Raises no refusal: the report goes through, and its gallery says what was left out."""
    photos = _photos_of(tx, record_id)
    # A file field that was left alone still posts one empty file.
    for content in filter(None, uploads):
        sha256 = hashlib.sha256(content).hexdigest()
        # Only staff can add again a photo that was taken back.
        if any(e.sha256 == sha256 and (rationed or e.failure != reasons.WITHDRAWN) for e in photos):
            continue
        if not (photo := _admit(tx, photos, record_id, actor, sender)):
            return
        if len(content) > limits.PHOTO_BYTES:
            photo.sha256 = sha256
            _fail(tx, photo, reasons.TOO_LARGE)
        else:
            _keep_original(tx, photo, content, sha256, rationed=rationed)


def has_all(tx: Transaction, record_id: int, digests: Collection[str]) -> bool:
    return not digests or {photo.sha256 for photo in _photos_of(tx, record_id)} >= set(digests)


def keep_original_of(tx: Transaction, copy: Attachment, original: bytes, actor: str) -> None:
    """For a photo that staff filed, whose copy is made already."""
    photo = Photo(
        record_id=copy.record_id,
        received_at=tx.now,
        actor=actor,
        sender=_UNRATIONED,
        sha256=hashlib.sha256(original).hexdigest(),
        original=original,
    )
    tx.session.add(photo)
    _pair(tx, photo, copy)


def withdraw(tx: Transaction, record_id: int, which: str, reason: str, actor: str) -> bool:
    """False if no photo with that attachment is shown. Its files stay, as part of the record."""
    for photo in _photos_of(tx, record_id):
        if photo.attachment_id and str(photo.attachment_id) == which and not photo.failure:
            photo.failure = reasons.WITHDRAWN
            name = tx.session.get_one(Attachment, photo.attachment_id).filename
            entries.append(tx, record_id, "photo_withdrawn", actor, filename=name, reason=reason)
            return True
    return False


def fetch_later(
    tx: Transaction,
    record_id: int,
    urls: Sequence[str],
    actor: str = "the reporter",
    *,
    sender: str = "",
) -> None:
    if not any(urls):
        return
    photos = _photos_of(tx, record_id)
    for url in filter(None, urls):
        if any(photo.url == url for photo in photos):
            continue
        if not (photo := _admit(tx, photos, record_id, actor, sender)):
            return
        if twilio_media.may_fetch(tx.installation.settings, url):
            photo.url = url
            set_timer(tx, record_id, FETCH, tx.now, str(photo.id))
        else:
            _fail(tx, photo, reasons.NOT_FROM_TWILIO)


def fetch(installation: Installation, due: Due) -> Callable[[Transaction], None]:
    with installation.reading() as tx:
        photo = _photo(tx, due)
        url, is_last_try = photo.url or "", tx.now >= photo.received_at + KEEP_TRYING_FOR
    try:
        content = twilio_media.download(installation.settings, url)
    except Unusable as reason:
        return _failing(due, str(reason))
    except NotYet:
        if is_last_try:
            return _failing(due, reasons.NEVER_CAME)
        raise
    sha256 = hashlib.sha256(content).hexdigest()

    def finish(tx: Transaction) -> None:
        photo = _photo(tx, due)
        if any(other.sha256 == sha256 for other in _photos_of(tx, due.record_id)):
            tx.session.delete(photo)
        else:
            _keep_original(tx, photo, content, sha256, rationed=True)
        if not photo.failure:
            twilio_copies.delete_later(tx, due.record_id, url)

    return finish


def make_copy(installation: Installation, due: Due) -> Callable[[Transaction], None]:
    # Counted first: a file that kills the process would otherwise kill it after every restart.
    with installation.writing() as tx:
        photo = _photo(tx, due)
        photo.attempts += 1
        if photo.attempts > limits.PHOTO_ATTEMPTS:
            return _failing(due, reasons.DAMAGED)
    with installation.reading() as tx:
        original = _photo(tx, due).original or b""
    try:
        copy = safe_copy(original)
    except Unusable as reason:
        return _failing(due, str(reason))
    except OSError:
        # The decoder could not start, so the file has not had its try.
        with installation.writing() as tx:
            _photo(tx, due).attempts -= 1
        raise
    return lambda tx: _show(tx, _photo(tx, due), copy)


BACKGROUND_JOBS: dict[str, BackgroundJob] = {
    FETCH: fetch,
    COPY: make_copy,
    **twilio_copies.BACKGROUND_JOBS,
}


def _admit(
    tx: Transaction, photos: list[Photo], record_id: int, actor: str, sender: str
) -> Photo | None:
    """Adds a row to `photos`. With no room left it says so, once, and returns None."""
    is_full = (
        sum(not photo.failure for photo in photos) >= limits.PHOTOS_PER_RELEASE
        or len(photos) >= limits.PHOTO_TRIES_PER_RELEASE
    )
    if is_full and any(photo.failure == reasons.TOO_MANY for photo in photos):
        return None
    digest = sender and hashlib.sha256(sender.encode()).hexdigest()[:16]
    photo = Photo(record_id=record_id, received_at=tx.now, actor=actor, sender=digest)
    tx.session.add(photo)
    tx.session.flush()
    photos.append(photo)
    if is_full:
        _fail(tx, photo, reasons.TOO_MANY)
        return None
    return photo


def _keep_original(
    tx: Transaction, photo: Photo, content: bytes, sha256: str, *, rationed: bool
) -> None:
    """One that finds no room is not remembered, so it can be sent again."""
    size = len(content)
    if not has_room(tx.installation, size) or (rationed and _is_past_limit(tx, photo, size)):
        _fail(tx, photo, reasons.NO_ROOM)
        return
    photo.original, photo.sha256 = content, sha256
    if not rationed:
        photo.sender = _UNRATIONED
    set_timer(tx, photo.record_id, COPY, tx.now, str(photo.id))


def _is_past_limit(tx: Transaction, photo: Photo, size_bytes: int) -> bool:
    kept = sa.select(sa.func.sum(sa.func.length(Photo.original) + _COPY_BYTES))
    kept = kept.where(Photo.sender != _UNRATIONED)
    caps = [(kept, 1, limits.PHOTO_BYTES_PER_DAY), (kept, 30, limits.PHOTO_BYTES_PER_30_DAYS)]
    if photo.sender:
        own = kept.where(Photo.sender == photo.sender)
        caps += [
            (own, 1, limits.PHOTO_BYTES_PER_SENDER_PER_DAY),
            (own, 30, limits.PHOTO_BYTES_PER_SENDER_PER_30_DAYS),
        ]
    for query, days, most in caps:
        spent = tx.session.scalar(query.where(Photo.received_at > tx.now - timedelta(days=days)))
        if (spent or 0) + size_bytes + _COPY_BYTES > most:
            whose = "the" if query is kept else "its sender's"
            log.error("A photo was not kept: %s %d-day limit on photos is used up.", whose, days)
            return True
    return False


def _show(tx: Transaction, photo: Photo, copy: Copy) -> None:
    number = 1 + sum(bool(each.attachment_id) for each in _photos_of(tx, photo.record_id))
    attachment = attach(
        tx,
        photo.record_id,
        kind=PHOTO,
        filename=f"photo-{number}.jpg",
        content_type="image/jpeg",
        content=copy.content,
        actor=entries.SYSTEM,
    )
    photo.width, photo.height = copy.width, copy.height
    _pair(tx, photo, attachment)


def _pair(tx: Transaction, photo: Photo, copy: Attachment) -> None:
    photo.attachment_id = copy.id
    details = {"filename": copy.filename, "original_sha256": photo.sha256}
    entries.append(tx, photo.record_id, "photo_added", photo.actor, **details)


def _failing(due: Due, reason: str) -> Callable[[Transaction], None]:
    return lambda tx: _fail(tx, _photo(tx, due), reason)


def _fail(tx: Transaction, photo: Photo, reason: str) -> None:
    photo.failure = reason
    entries.append(tx, photo.record_id, "photo_failed", entries.SYSTEM, reason=reason)


def _photo(tx: Transaction, due: Due) -> Photo:
    return tx.session.get_one(Photo, int(due.key))


def _photos_of(tx: Transaction, record_id: int) -> list[Photo]:
    return list(tx.session.scalars(sa.select(Photo).filter_by(record_id=record_id)))


@dataclass(frozen=True)
class Shot:
    """Ready with an attachment, failed with a reason, and otherwise waiting."""

    attachment_id: int | None
    width: int
    height: int
    reason: str

    @property
    def waiting(self) -> bool:
        return not (self.attachment_id or self.reason)


def gallery(tx: Transaction, record_id: int, *, actor: str | None = None) -> list[Shot]:
    query = sa.select(Photo.attachment_id, Photo.width, Photo.height, Photo.failure)
    query = query.where(Photo.failure != reasons.WITHDRAWN)
    query = query.filter_by(actor=actor) if actor else query
    rows = tx.session.execute(query.filter_by(record_id=record_id).order_by(Photo.id))
    return [Shot(*row) for row in rows]
