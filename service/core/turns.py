"""Long work shares the writer's lock, and the interpreter, with reports."""

import gc
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from time import monotonic
from time import sleep as pause
from typing import TypeVar

T = TypeVar("T")

WORK_SECONDS = 0.15
#: A writer in another process looks for SQLite's lock every 100 ms at worst, and must find it free.
_PAUSE_SECONDS = 0.11
_SWITCH_SECONDS = 0.0002
_thinking = threading.Lock()


def paced(turns: Iterable[T]) -> Iterator[T]:
    """For a loop that opens a short writing transaction at each turn."""
    rested_at = monotonic()
    for turn in turns:
        if monotonic() - rested_at >= WORK_SECONDS:
            give_way()
            rested_at = monotonic()
        yield turn


def give_way() -> None:
    pause(_PAUSE_SECONDS)


@contextmanager
def in_the_background() -> Iterator[None]:
    """For seconds of pure Python in a process that takes reports. One thread does so at a time.

    A report lets go of the interpreter at each row that it reads, and by default would wait 5 ms
    to have it back every time. A full collection of garbage would stop every thread.
    """
    with _thinking:
        usual, was_collecting = sys.getswitchinterval(), gc.isenabled()
        gc.disable()
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            yield
        finally:
            sys.setswitchinterval(usual)
            if was_collecting:
                gc.enable()
