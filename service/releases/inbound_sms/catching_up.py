"""Filing the texts that Twilio received and no webhook saved.

A server that is up cannot tell that Twilio fails to reach it, so it looks all the time. Any number
of workers may: a text is filed in one transaction, which does nothing if its id has been seen.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING

import sqlalchemy as sa

from service.core.installation import Installation, Transaction
from service.core.obligations.timers import BackgroundJob, Due, NotYet, set_timer
from service.core.providers.configured import real_carrier
from service.core.providers.sending import SendError
from service.releases.alerts.admin_warnings import warn_administrator
from service.releases.inbound_sms import answering, location_cards, receiving
from service.releases.inbound_sms.models import CatchUp, InboundText, SeenText
from service.releases.inbound_sms.replies import IncomingText, sort_media
from service.releases.models import Release
from service.toolkit.photos import intake as photos

if TYPE_CHECKING:
    from service.core.providers.twilio import Received, Twilio

log = logging.getLogger(__name__)

LOOK_EVERY = timedelta(seconds=20)
#: Each look goes this far behind the last, for a text that Twilio lists late.
OVERLAP = timedelta(hours=6)
#: Twilio waits 15 seconds for a webhook, and gives its times in whole seconds.
_IN_FLIGHT = timedelta(seconds=16)
_FAILING_TOO_LONG = timedelta(minutes=10)
_SIDS_AT_ONCE = 500
_TRIES = 2
_LIST_MEDIA = "list_media"


class MissedTexts:
    def __init__(self, installation: Installation, twilio: "Twilio") -> None:
        self._installation, self._twilio = installation, twilio
        self._rest: tuple[datetime, datetime] | None = None

    def step(self, is_stopping: Callable[[], bool]) -> int:
        """Looks if it is time to. A clock that is set back ends the rest."""
        if self._rest and self._rest[0] <= self._installation.clock.now() < self._rest[1]:
            return 0
        return self._look(is_stopping)[0]

    def finish(self) -> int:
        """For a process that will not look again, and so waits out any webhook in flight."""
        filed, settles_at = self._look(lambda: False)
        if settles_at:
            clock = self._installation.clock
            clock.sleep(max(0, (settles_at - clock.now()).total_seconds()))
            filed += self._look(lambda: False)[0]
        return filed

    def _look(self, is_stopping: Callable[[], bool]) -> tuple[int, datetime | None]:
        """Returns how many it filed, and when those that it left for their webhook are due."""
        with self._installation.reading() as tx:
            position, now = _position(tx), tx.now
            began = position.complete_to
            since = max(position.not_before, min(began, now) - OVERLAP)
        self._rest = now, now + LOOK_EVERY
        filed, lost, settles_at = 0, [], None
        try:
            missed = self._unseen(self._twilio.received_since(since))
            for each in missed:
                if is_stopping():
                    return filed, None
                if not each.has_failed and now - _IN_FLIGHT < each.at < now + _IN_FLIGHT:
                    self._rest = now, min(now + LOOK_EVERY, each.at + _IN_FLIGHT)
                    settles_at = missed[-1].at + _IN_FLIGHT
                    break
                if self._file(each, min(each.at, now)):
                    filed += 1
                else:
                    lost.append(each.sid)
            self._answer()
        except Exception as error:
            detail = str(error) if isinstance(error, SendError) else type(error).__name__
            with suppress(sa.exc.SQLAlchemyError), self._installation.writing() as tx:
                _note_failure(tx, detail)
            if not isinstance(error, SendError):
                raise
            return filed, None
        with self._installation.writing("catching up") as tx:
            if lost:
                _note_failure(tx, tx.phrase("texts", "unstored", sid=lost[0]))
            else:
                _move_on(tx, began, now, since)
        return filed, settles_at and min(settles_at, now + _IN_FLIGHT)

    def _unseen(self, listed: list["Received"]) -> list["Received"]:
        with self._installation.reading() as tx:
            sids, seen = [each.sid for each in listed], set()
            for start in range(0, len(sids), _SIDS_AT_ONCE):
                seen |= receiving.seen_among(tx, sids[start : start + _SIDS_AT_ONCE])
        return [each for each in listed if each.sid not in seen]

    def _file(self, missed: "Received", at: datetime) -> bool:
        """False if it could not even be put on the board."""
        media: dict[str, str] = {}
        if missed.media:
            with suppress(SendError):
                media = self._twilio.media_of(missed.sid)
        found, cards = sort_media(media)
        # The report does not wait for them. Each counts as a photo, which alerts by itself.
        unlisted = ("",) * (0 if media else missed.media)
        text = IncomingText(
            missed.sid, missed.sender, missed.body, found + unlisted, cards, sent_at=at
        )
        for action in (*[_receive] * _TRIES, _leave_to_staff):
            try:
                self._installation.write(partial(action, text=text))
            except Exception:
                log.exception("The missed text %s could not be filed.", text.sid)
                # This fails too if the database is to blame, and not the text.
                self._installation.write(_position)
            else:
                return True
        return False

    def _answer(self) -> None:
        with self._installation.reading() as tx:
            senders = answering.owed_senders(tx)
        for sender in senders:
            with self._installation.writing("a late reply") as tx:
                answering.answer_late(tx, sender)


def _receive(tx: Transaction, text: IncomingText) -> None:
    receiving.receive_text(tx, text)
    row = _row(tx, text.sid) if "" in text.photos else None
    if row and (release := tx.find(Release, row.record_id)):
        set_timer(tx, release.id, _LIST_MEDIA, tx.now, text.sid)


def _leave_to_staff(tx: Transaction, text: IncomingText) -> None:
    receiving.leave_to_staff(tx, text)
    _warn(tx)


def _warn(tx: Transaction) -> None:
    for sentence in troubles(tx):
        warn_administrator(tx, "passed_on", about=sentence, said=sentence)


def _list_media(installation: Installation, due: Due) -> Callable[[Transaction], None]:
    twilio = real_carrier(installation.settings)
    try:
        media = twilio.media_of(due.key) if twilio else {}
    except SendError as error:
        raise NotYet(str(error)) from None
    found, cards = sort_media(media)

    def finish(tx: Transaction) -> None:
        if row := _row(tx, due.key):
            photos.fetch_later(tx, due.record_id, found, sender=row.sender)
            location_cards.fetch_later(tx, due.record_id, cards)

    return finish


BACKGROUND_JOBS: dict[str, BackgroundJob] = {_LIST_MEDIA: _list_media}


def troubles(tx: Transaction) -> list[str]:
    """For the health check: each means that a report may have reached nobody."""
    found, position = [], _position(tx)
    if position.failing_since and tx.now - position.failing_since >= _FAILING_TOO_LONG:
        found.append(tx.phrase("texts", "cannot_catch_up", position=position))
    waiting = InboundText.listed_at.is_not(None) & (InboundText.outcome == receiving.UNREAD)
    if count := tx.session.scalar(sa.select(sa.func.count()).where(waiting)):
        found.append(tx.phrase("texts", "unread", count=count))
    return found


def _row(tx: Transaction, sid: str) -> InboundText | None:
    return tx.session.scalar(sa.select(InboundText).filter_by(sid=sid))


def _position(tx: Transaction) -> CatchUp:
    return tx.session.get_one(CatchUp, 1)


def _note_failure(tx: Transaction, detail: str) -> None:
    position = _position(tx)
    if not position.failing_since:
        log.warning("Missed texts cannot be looked for, and will be again: %s", detail)
    position.failing_since, position.failure = position.failing_since or tx.now, detail
    _warn(tx)


def _move_on(tx: Transaction, began: datetime, to: datetime, since: datetime) -> None:
    position = _position(tx)
    # Otherwise another worker has moved it, or a restore has put it back.
    if position.complete_to == began:
        position.complete_to = to
    position.failing_since, position.failure = None, ""
    tx.session.execute(sa.delete(SeenText).where(SeenText.at < since - OVERLAP))
