"""The one lock for which writers queue, and how it is taken from a holder that has stalled."""

import inspect
import logging
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

import sqlalchemy as sa

from service import limits

log = logging.getLogger(__name__)

LONG_HOLD_SECONDS = 0.5
#: On PostgreSQL any waiter ends a holder that has begun or finished no statement for this long.
STALLED_SECONDS = 2
#: A report also ends one that is still at work after this long.
OVERSTAYED_SECONDS = 3
#: No other waiter does so soon, or the worker's heartbeat would keep long work from ever ending.
ABANDONED_SECONDS = 30
MIGRATION = "a migration"

_KEY = 290_9
_LOCK_NOT_AVAILABLE = "55P03"
_PLUMBING = {
    "contextlib",
    __name__,
    "service.core.db",
    "service.core.installation",
    "service.toolkit.web.server",
}

# A short wait, asked for again and again: a waiter that freezes soon drops out of the queue.
_TAKE = sa.text(f"""
    SELECT set_config('application_name', :name, true), set_config('lock_timeout', '400ms', true),
        pg_advisory_xact_lock({_KEY}),
        set_config('lock_timeout', '{limits.LOCK_WAIT_SECONDS}s', true)
""")
# The holder, and any reader of ours for which the holder is itself waiting.
_END_STALLED = sa.text(f"""
    SELECT application_name, pg_terminate_backend(activity.pid)
    FROM pg_locks AS held JOIN pg_stat_activity AS activity ON activity.datid = held.database
    WHERE (locktype, classid, objid, objsubid) = ('advisory', 0, {_KEY}, 1) AND granted
        AND datname = current_database() AND usename = current_user
        AND (activity.pid = held.pid
            OR activity.pid = ANY(pg_blocking_pids(held.pid)) AND application_name = 'spillwire')
        AND CASE WHEN application_name = '{MIGRATION}'
            THEN wait_event_type = 'Client'
                AND state_change < now() - interval '{ABANDONED_SECONDS} s'
            ELSE state_change < now() - make_interval(secs => :stalled)
                OR xact_start < now() - make_interval(secs => :longest)
        END
""")


def take(connection: sa.Connection, name: str, give_up_at: float, *, urgent: bool) -> None:
    """Begins the connection's transaction, at whose end the database lets the lock go."""
    if connection.dialect.name == "sqlite":
        _take_file(connection, give_up_at - time.monotonic())
        return
    while True:
        # Judged before the try, so that a process that was frozen in its wait has one more.
        is_last = time.monotonic() >= give_up_at
        try:
            connection.execute(_TAKE, {"name": name})
            return
        except sa.exc.OperationalError as error:
            if is_last or getattr(error.orig, "sqlstate", None) != _LOCK_NOT_AVAILABLE:
                raise
        connection.rollback()
        longest = OVERSTAYED_SECONDS if urgent else ABANDONED_SECONDS
        ended = list(
            connection.scalars(_END_STALLED, {"stalled": STALLED_SECONDS, "longest": longest})
        )
        connection.rollback()
        for holder in ended:
            log.warning("Ended the transaction of %s, which kept %s waiting.", holder, name)


def _take_file(connection: sa.Connection, seconds: float) -> None:
    """A writer that has waited already does not start its wait afresh."""
    if seconds > limits.LOCK_WAIT_SECONDS - 1:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        return
    connection.exec_driver_sql(f"PRAGMA busy_timeout = {max(1, int(seconds * 1000))}")
    try:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    finally:
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {limits.LOCK_WAIT_SECONDS * 1000}")


@dataclass(eq=False)
class _Place:
    name: str


class Queue:
    """One process's writers, in order. SQLite's own wait is a sleep and a retry, and keeps none.

    It is for fairness only: the database's lock is what keeps writers apart. So if that lock can
    be taken from a thread that is stuck, all go on to it once the queue has stood for a second.
    """

    def __init__(self, *, can_pass: bool) -> None:
        self._longest_turn = 1 if can_pass else float("inf")
        self._places: deque[_Place] = deque()
        self._moved = threading.Condition()
        self._moved_at = 0.0

    @contextmanager
    def turn(self, name: str, give_up_at: float) -> Iterator[None]:
        place = _Place(name)
        try:
            self._wait(place, give_up_at)
            yield
        finally:
            self._leave(place)

    def _wait(self, place: _Place, give_up_at: float) -> None:
        with self._moved:
            if not self._places:
                self._moved_at = time.monotonic()
            self._places.append(place)
            while place in self._places and (first := self._places[0]) is not place:
                now, pass_at = time.monotonic(), self._moved_at + self._longest_turn
                if now >= pass_at:
                    self._places.clear()
                    self._moved.notify_all()
                elif now >= give_up_at:
                    raise sa.exc.TimeoutError(f"The database is busy, and {first.name} is ahead.")
                else:
                    self._moved.wait(min(pass_at, give_up_at) - now)

    def _leave(self, place: _Place) -> None:
        with self._moved:
            if place in self._places:
                if self._places[0] is place:
                    self._moved_at = time.monotonic()
                self._places.remove(place)
                self._moved.notify_all()


@contextmanager
def timed(name: str) -> Iterator[None]:
    began = time.monotonic()
    try:
        yield
    finally:
        if (seconds := time.monotonic() - began) > LONG_HOLD_SECONDS:
            # A helper that many share says little by itself: its callers name the route or command.
            ours = (found for found in callers() if found.startswith("service.") and found != name)
            names = ", in ".join((name, *islice(ours, 4)))
            log.warning("The writer's lock was held for %.1f s by %s.", seconds, names)


def callers() -> Iterator[str]:
    """The functions that led here, innermost first. Names in the code are nobody's data."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if (module := frame.f_globals.get("__name__")) not in _PLUMBING:
            yield f"{module}.{frame.f_code.co_name}"
