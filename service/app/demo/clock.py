"""A clock that runs, and that can be moved on."""

from datetime import datetime, timedelta

from service.core.clock import Clock


class DemoClock(Clock):
    def __init__(self, real: Clock, behind: timedelta) -> None:
        self._real = real
        self._offset = -behind

    def now(self) -> datetime:
        return self._real.now() + self._offset

    def move_to(self, instant: datetime) -> None:
        """Never backwards, so that every timeline stays in order."""
        self._offset = max(self._offset, instant - self._real.now())
