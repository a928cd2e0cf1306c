"""Deleting Twilio's copy of what came with a text. One that is the only copy is left there."""

import logging
from collections.abc import Callable
from datetime import timedelta

import sqlalchemy as sa

from service.core.installation import Installation, Transaction
from service.core.obligations.timers import BackgroundJob, Due, NotYet, set_timer
from service.toolkit.photos import twilio_media
from service.toolkit.photos.models import Photo

log = logging.getLogger(__name__)

DELETE, DELETE_EARLIER = "delete_media", "delete_earlier_media"
#: Jobs run one at a time, so a deletion that keeps failing must not keep new photos waiting.
_QUICK_TRIES, _THEN_EVERY = 3, timedelta(hours=6)
_EARLIER_EVERY = timedelta(seconds=30)


def delete_later(tx: Transaction, record_id: int, url: str) -> None:
    """Call it in the transaction that stores ours, so that it happens only if that commits."""
    if twilio_media.may_delete(tx.installation.settings, url):
        set_timer(tx, record_id, DELETE, tx.now, url)


def delete(installation: Installation, due: Due) -> Callable[[Transaction], None]:
    try:
        twilio_media.delete(installation.settings, due.key)
    except NotYet as error:
        if due.failures + 1 < _QUICK_TRIES:
            raise
        log.warning("Twilio's copy of a photo is not yet deleted: %s", error)
        return lambda tx: set_timer(tx, due.record_id, DELETE, tx.now + _THEN_EVERY, due.key)
    return lambda _tx: None


def delete_earlier(_installation: Installation, due: Due) -> Callable[[Transaction], None]:
    """Works back through the photos stored before an upgrade, from the one whose id is the key."""

    def finish(tx: Transaction) -> None:
        stored = sa.select(Photo).where(Photo.url.is_not(None), Photo.original.is_not(None))
        newest = stored.where(Photo.id <= int(due.key)).order_by(Photo.id.desc()).limit(1)
        if photo := tx.session.scalar(newest):
            delete_later(tx, photo.record_id, photo.url or "")
            at = tx.now + _EARLIER_EVERY
            set_timer(tx, photo.record_id, DELETE_EARLIER, at, str(photo.id - 1))

    return finish


BACKGROUND_JOBS: dict[str, BackgroundJob] = {DELETE: delete, DELETE_EARLIER: delete_earlier}
