"""How long a caller will wait for the database. All the waits of one request share it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Self

from service import limits

#: Enough for one try, when the rest is spent.
_LEAST_SECONDS = 0.25


@dataclass
class Patience:
    seconds: float

    @contextmanager
    def waiting(self) -> Iterator[float]:
        """Gives the monotonic time at which to give up. Only waiting spends it, and not work."""
        began = time.monotonic()
        try:
            yield began + max(self.seconds, _LEAST_SECONDS)
        finally:
            self.seconds -= time.monotonic() - began

    @contextmanager
    def shared(self) -> Iterator[Self]:
        """Every wait inside the block draws on this one."""
        token = _shared.set(self)
        try:
            yield self
        finally:
            _shared.reset(token)

    def renew(self) -> None:
        """After a commit, so that work done in many batches does not run out."""
        self.seconds = limits.LOCK_WAIT_SECONDS


_shared: ContextVar[Patience] = ContextVar("patience")


def patience() -> Patience:
    return _shared.get(Patience(limits.LOCK_WAIT_SECONDS))
