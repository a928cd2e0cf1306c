"""The worker: fires timers, runs background jobs and sends messages. Any number may run."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from datetime import UTC
from typing import Protocol

from apscheduler.schedulers.background import BackgroundScheduler

from service.core.installation import Installation
from service.core.obligations.timers import BackgroundJob, Handler, fire_timers, run_jobs
from service.core.outbox.dispatcher import Dispatcher
from service.core.outbox.twilio_polling import FollowUps
from service.core.providers.sending import Carrier, Senders

log = logging.getLogger(__name__)

PULSE_SECONDS = 0.25
HEARTBEAT_SECONDS = 5
#: Longer than any wait for the database, so only a loop that is truly stuck stops the heartbeat.
_STUCK_SECONDS = 25


class SignOfLife(Protocol):
    def beat(self) -> None: ...

    def stop(self) -> None: ...


class Inbox(Protocol):
    """Files what a provider received and no webhook saved. Each method returns how many."""

    def step(self, is_stopping: Callable[[], bool]) -> int: ...

    def finish(self) -> int: ...


class Worker:
    def __init__(
        self,
        installation: Installation,
        senders: Senders,
        handlers: Mapping[str, Handler],
        jobs: Mapping[str, BackgroundJob],
        life: SignOfLife,
        carrier: Carrier | None = None,
        inbox: Inbox | None = None,
    ) -> None:
        self.installation = installation
        self._life, self._inbox = life, inbox
        self._worked_at = dict.fromkeys(("messages", "timers"), time.monotonic())
        self._handlers, self._jobs = handlers, jobs
        self._dispatcher = Dispatcher(installation, senders)
        self._stopping = threading.Event()
        self._follow_ups = FollowUps(installation, carrier, self._stopping) if carrier else None
        self._scheduler = BackgroundScheduler(
            timezone=UTC, job_defaults={"misfire_grace_time": None}
        )
        # A thread each, so that a slow background job delays no timer and neither delays a message.
        self._loops: dict[str, tuple[threading.Event, Callable[[], int]]] = {
            "messages": (installation.messages_waiting, self._dispatcher.step),
            "timers": (installation.timers_waiting, self._fire_timers),
            "jobs": (installation.jobs_waiting, self._run_jobs),
            "follow-ups": (threading.Event(), self._ask_after),
            "missed texts": (threading.Event(), self.catch_up),
        }
        self._threads: list[threading.Thread] = []

    def tick(self) -> int:
        """Do all that is due now, and all that it leads to. Returns how many sends were tried."""
        tried = 0
        while self._fire_timers() + self._run_jobs():
            pass
        while True:
            tried += self._dispatcher.drain()
            if not self._fire_timers() + self._run_jobs():
                self._life.beat()
                return tried

    def follow_up(self) -> int:
        """All that a single run asks of Twilio. What it finds may call for another tick."""
        return (self._inbox.finish() if self._inbox else 0) + self._ask_after()

    def catch_up(self) -> int:
        return self._inbox.step(self._stopping.is_set) if self._inbox else 0

    def _ask_after(self) -> int:
        """Hang up calls that nobody needs, and ask after those messages that have no receipt."""
        return self._follow_ups.step() if self._follow_ups else 0

    def start(self) -> None:
        for name in self._loops:
            thread = threading.Thread(target=self._loop, args=(name,), name=name, daemon=True)
            thread.start()
            self._threads.append(thread)
        self._scheduler.add_job(self._pulse, "interval", seconds=PULSE_SECONDS)
        self._scheduler.add_job(self._beat, "interval", seconds=HEARTBEAT_SECONDS)
        self._scheduler.start()
        self._beat()

    def stop(self) -> None:
        """Finish and record the sends in hand, so that a restart repeats none of them."""
        self._stopping.set()
        if self._scheduler.running:
            self._scheduler.shutdown()
        for waiting, _ in self._loops.values():
            waiting.set()
        for thread in self._threads:
            thread.join()
        try:
            self._dispatcher.drain(claiming=False)
            self._life.stop()
        finally:
            self._dispatcher.close()

    def _fire_timers(self) -> int:
        return fire_timers(self.installation, self._handlers)

    def _run_jobs(self) -> int:
        return run_jobs(self.installation, self._jobs)

    def _beat(self) -> None:
        if time.monotonic() - min(self._worked_at.values()) < _STUCK_SECONDS:
            try:
                self._life.beat()
            except Exception as error:
                log.error("The worker cannot record its heartbeat: %s", type(error).__name__)

    def _pulse(self) -> None:
        # The others are left to their own wait of a second, which is soon enough.
        for name in ("messages", "timers", "jobs"):
            self._loops[name][0].set()

    def _loop(self, name: str) -> None:
        waiting, work = self._loops[name]
        failing = False
        while not self._stopping.is_set():
            waiting.clear()
            try:
                work()
            except Exception:
                if not failing:
                    log.exception("The worker cannot do its %s, and will keep trying.", name)
                failing = True
                self._stopping.wait(1)
            else:
                if failing:
                    log.warning("The worker is doing its %s again.", name)
                failing = False
                if name in self._worked_at:
                    self._worked_at[name] = time.monotonic()
                # The pulse follows the wall clock, and would pause if that were set back.
                waiting.wait(4 * PULSE_SECONDS)
