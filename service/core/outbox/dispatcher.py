"""Sends what is in the outbox. One thread does the bookkeeping; each channel has its own lane."""

import logging
import threading
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

from service.core.installation import Installation
from service.core.journal.camera_data import without_camera_data
from service.core.journal.models import Attachment
from service.core.outbox import claims
from service.core.outbox.claims import Claim, SendResult
from service.core.outbox.models import BY_RELAY, REPLY
from service.core.providers.sending import (
    UNFORESEEN,
    Channel,
    Fault,
    File,
    Outgoing,
    SendError,
    Senders,
)

log = logging.getLogger(__name__)

LANE_WIDTH = 8
#: Rows in hand per lane: enough to keep it busy while the next commit waits its turn.
_IN_HAND = 3 * LANE_WIDTH


class Dispatcher:
    def __init__(self, installation: Installation, senders: Senders) -> None:
        self._installation = installation
        self._senders = senders
        self._lanes = {
            channel: ThreadPoolExecutor(LANE_WIDTH, thread_name_prefix=channel)
            for channel in senders
        }
        self._in_hand: dict[int, Channel] = {}
        self._results: deque[SendResult] = deque()
        self._renewed_at = installation.clock.now()
        self._stepping = threading.Lock()

    def step(self, *, claiming: bool = True, due_by: datetime | None = None) -> int:
        """Record what has finished and start what is due, in one commit. Never waits for a send.

        If the commit fails the results are kept for the next step, so nothing is sent twice.
        """
        with self._stepping:
            results = list(self._results.copy())
            finished = {result.message_id for result in results}
            busy = {id_: lane for id_, lane in self._in_hand.items() if id_ not in finished}
            taken = Counter(busy.values())
            now = self._installation.clock.now()
            room = self._room(taken, due_by or now) if claiming else {}
            renewing = bool(busy) and abs(now - self._renewed_at) > claims.LEASE / 4
            if not (results or renewing or room):
                return 0
            with self._installation.writing() as tx:
                if results:
                    claims.record(tx, results)
                if renewing:
                    claims.renew(tx, busy)
                claimed = claims.claim(tx, room, due_by or tx.now, busy)
            if renewing or not busy:
                self._renewed_at = now
            for _ in results:
                self._results.popleft()
            self._in_hand = busy | {each.row.id: each.row.channel for each in claimed}
            for each in claimed:
                self._lanes[each.row.channel].submit(self._send, each)
            return len(claimed)

    def drain(self, *, claiming: bool = True) -> int:
        """Try once everything that is due now, and wait until each result is recorded."""
        due_by, tried = self._installation.clock.now(), 0
        while True:
            self._installation.messages_waiting.clear()
            tried += self.step(claiming=claiming, due_by=due_by)
            if self._in_hand:
                self._installation.messages_waiting.wait(0.25)
            elif claiming and self._room(Counter(), due_by):
                # What is left waits for its turn on the line.
                self._installation.clock.sleep(0.25)
            else:
                return tried

    def close(self) -> None:
        for lane in self._lanes.values():
            lane.shutdown(cancel_futures=True)

    def _room(self, taken: Counter[Channel], due_by: datetime) -> dict[Channel, int]:
        """How many more each lane can take, of those on which something is due."""
        room = {lane: _IN_HAND - taken[lane] for lane in self._lanes if taken[lane] < _IN_HAND}
        if not room:
            return {}
        with self._installation.reading() as tx:
            waiting = claims.waiting_on(tx, room, due_by)
        return {lane: free for lane, free in room.items() if lane in waiting}

    def _send(self, claim: Claim) -> None:
        row = claim.row
        provider_id, error = None, None
        try:
            provider_id = self._senders[row.channel](self._outgoing(claim))
        except SendError as refused:
            error = refused
            log.warning("Message %d (%s) was not sent: %s", row.id, row.channel, refused)
        except Exception as unforeseen:
            error = SendError(Fault.TECHNICAL, f"{UNFORESEEN} {type(unforeseen).__name__}")
            log.exception("Message %d (%s) was not sent.", row.id, row.channel)
        self._results.append(SendResult(row.id, self._installation.clock.now(), provider_id, error))
        self._installation.messages_waiting.set()

    def _outgoing(self, claim: Claim) -> Outgoing:
        row = claim.row
        if row.channel is Channel.VOICE:
            # The last moment at which to spare someone a call that is no longer needed.
            with self._installation.reading() as tx:
                if claims.is_withdrawn(tx, row.id):
                    raise SendError(Fault.TEMPORARY, "it was no longer needed")
        files: tuple[File, ...] = ()
        if row.attachment_ids:
            with self._installation.reading() as tx:
                found = (tx.session.get_one(Attachment, id_) for id_ in row.attachment_ids)
                files = tuple(
                    File(a.filename, a.content_type, without_camera_data(a.content)) for a in found
                )
        return Outgoing(
            *(row.id, row.channel, row.address, claim.subject, claim.text, row.urgent, files),
            reply_to=claim.reply_to,
            is_answer=row.cause == REPLY,
            in_reply_to=row.in_reply_to or "",
            by_relay=row.round.endswith(BY_RELAY),
        )
