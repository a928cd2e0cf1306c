"""The demo's clock, and the real worker, made to take turns with whoever moves it."""

import logging
import threading
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from service.app.demo.sandbox import deliver, latest_id, open_sandbox
from service.app.health.heartbeat import Pulse
from service.app.wiring import BACKGROUND_JOBS, HANDLERS, MORNING_JOBS, start_mornings
from service.core.clock import Clock
from service.core.installation import Installation
from service.core.obligations.models import Timer
from service.core.outbox.models import Message
from service.core.worker import PULSE_SECONDS, Worker

log = logging.getLogger(__name__)


class DemoClock(Clock):
    def __init__(self, real: Clock, behind: timedelta) -> None:
        self._real = real
        self._offset = -behind

    def now(self) -> datetime:
        return self._real.now() + self._offset

    def sleep(self, seconds: float) -> None:
        self._offset += timedelta(seconds=seconds)

    def move_to(self, instant: datetime) -> None:
        """Never backwards, so that every timeline stays in order."""
        self._offset = max(self._offset, instant - self._real.now())


class DemoWorker(Worker):
    def __init__(self, installation: Installation, clock: DemoClock) -> None:
        start_mornings(installation)
        super().__init__(
            installation, open_sandbox(installation), HANDLERS, BACKGROUND_JOBS, Pulse(installation)
        )
        #: A jump in time would end the lease on any work in hand, which would then be done twice.
        self.turn = threading.RLock()
        self._clock = clock
        self._paused: list[str] = []
        self._closing = threading.Event()
        self._background = threading.Thread(target=self._keep_up, name="demo", daemon=True)

    def tick(self) -> int:
        with self.turn:
            if tried := super().tick():
                deliver(self.installation)
            return tried

    def run_until(self, end: datetime) -> None:
        """Let time pass, stopping at everything that falls due on the way."""
        with self.turn:
            due = self._next_due(datetime.min.replace(tzinfo=UTC))
            while due and due <= max(end, self._clock.now()):
                self._clock.move_to(due)
                began = self._clock.now()
                self.tick()
                due = self._next_due(began)
            self._clock.move_to(end)

    def bookmark(self) -> int:
        with self.installation.reading() as tx:
            return latest_id(tx)

    def pause_mornings(self, paused: bool) -> None:
        """The daily jobs catch up in one run, as they do after downtime."""
        self._paused = list(MORNING_JOBS) if paused else []
        self._handlers = {kind: run for kind, run in HANDLERS.items() if kind not in self._paused}

    def start(self) -> None:
        self._background.start()

    def stop(self) -> None:
        self._closing.set()
        if self._background.is_alive():
            self._background.join()
        with self.turn:
            super().stop()

    def _next_due(self, after: datetime) -> datetime | None:
        timers = sa.select(sa.func.min(Timer.fire_at)).where(Timer.kind.not_in(self._paused))
        messages = sa.select(sa.func.min(Message.due_at)).where(Message.due_at > after)
        with self.installation.reading() as tx:
            times = list(map(tx.session.scalar, (timers.where(Timer.fire_at > after), messages)))
        return min(filter(None, times), default=None)

    def _keep_up(self) -> None:
        while not self._closing.is_set():
            self.installation.messages_waiting.wait(PULSE_SECONDS)
            try:
                self.tick()
            except Exception:
                log.exception("The demo's worker failed, and will try again.")
                self._closing.wait(1)
