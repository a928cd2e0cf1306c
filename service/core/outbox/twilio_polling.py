"""What is still to do for a text or call that Twilio has taken: hang it up, or ask how it ended.

Nothing is written when a message is sent. What is due follows from its age and its attempts, so a
restart loses nothing, and two workers at worst ask the same question twice.
"""

import logging
import threading
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

import sqlalchemy as sa

from service.core.installation import Installation, Transaction
from service.core.outbox.models import Attempt, Message, Row, Status
from service.core.outbox.receipts import Receipt, apply_receipt
from service.core.providers.sending import Carrier, Channel, Fate, News, SendError

log = logging.getLogger(__name__)

#: A message without a final receipt is asked after once at each age, and the asking is kept as an
#: attempt of this name. The first comes well before escalation would move on by itself.
_AGES = {
    "asked_after_12_hours": timedelta(hours=12),
    "asked_after_20_minutes": timedelta(minutes=20),
    "asked_after_2_minutes": timedelta(minutes=2),
}
_FORGOTTEN_AFTER = timedelta(days=7)
_HANG_UP = "asked_to_hang_up"
#: A call rings for a minute, but may first have waited in the outbox and in Twilio's queue.
_MAY_RING_FOR = timedelta(minutes=30)

# Twilio counts these requests with the sends when it throttles an account.
_BETWEEN_ROUNDS = timedelta(seconds=10)
_MOST_IN_A_ROUND = 20
_MOST_FAILURES_IN_A_ROUND = 3
_REST_AFTER_FAILURE = timedelta(minutes=1)


class FollowUps:
    def __init__(
        self, installation: Installation, carrier: Carrier, stopping: threading.Event
    ) -> None:
        self._installation, self._carrier, self._stopping = installation, carrier, stopping
        self._rests: dict[str, tuple[datetime, datetime]] = {}

    def step(self) -> int:
        """Returns how many messages Twilio answered for."""
        return self._hang_up() + self._ask_after()

    def _hang_up(self) -> int:
        if self._is_resting("hang up"):
            return 0
        with self._installation.reading() as tx:
            is_needless = sa.and_(Message.channel == Channel.VOICE, Message.withdrawn.is_(True))
            rows = _not_yet_done(tx, sa.literal(_HANG_UP), _MAY_RING_FOR, is_needless)
        answered = self._each(rows, lambda row: self._carrier.hang_up(row.provider_id))
        if answered < len(rows):
            self._rest("hang up", _BETWEEN_ROUNDS)
        return answered

    def _ask_after(self) -> int:
        if self._is_resting("ask"):
            return 0
        with self._installation.reading() as tx:
            ages = [(Message.sent_at <= tx.now - age, name) for name, age in _AGES.items()]
            request = sa.case(*ages)
            is_due = sa.and_(Message.channel != Channel.EMAIL, request.is_not(None))
            rows = _not_yet_done(tx, request, _FORGOTTEN_AFTER, is_due)
        answered = self._each(rows, lambda r: self._carrier.ask_after(r.channel, r.provider_id))
        self._rest("ask", _BETWEEN_ROUNDS if answered == len(rows) else _REST_AFTER_FAILURE)
        return answered

    def _each(self, rows: Sequence[Row], ask: Callable[[Row], News]) -> int:
        answered = failures = 0
        for row in rows:
            if failures == _MOST_FAILURES_IN_A_ROUND or self._stopping.is_set():
                break
            try:
                news = ask(row)
            except SendError as error:
                log.warning("Message %d could not be followed up: %s", row.id, error)
                failures += 1
                continue
            with self._installation.writing() as tx:
                tx.session.add(
                    Attempt(message_id=row.id, at=tx.now, outcome=row.request, detail=news.detail)
                )
                if news.fate is not Fate.PENDING:
                    apply_receipt(tx, Receipt.of(row.id, news))
            answered += 1
        return answered

    def _rest(self, work: str, length: timedelta) -> None:
        now = self._installation.clock.now()
        self._rests[work] = now, now + length

    def _is_resting(self, work: str) -> bool:
        """A clock that is set back ends the rest."""
        rest = self._rests.get(work)
        return rest is not None and rest[0] <= self._installation.clock.now() < rest[1]


def _not_yet_done(
    tx: Transaction, request: sa.ColumnElement[str], within: timedelta, due: sa.ColumnElement[bool]
) -> Sequence[Row]:
    done = sa.exists().where(Attempt.message_id == Message.id, Attempt.outcome == request)
    return tx.session.execute(
        sa.select(Message.id, Message.channel, Message.provider_id, request.label("request"))
        .where(Message.status == Status.SENT, Message.provider_id.is_not(None), ~done)
        .where(Message.created_at > tx.now - within, due)
        .order_by(Message.urgent.desc(), Message.id.desc())
        .limit(_MOST_IN_A_ROUND)
    ).all()
