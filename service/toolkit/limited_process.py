"""Opening a stranger's file in a child process whose memory and time are capped.

A header can lie, and the decoders for pictures and XML have many ways to spend a gigabyte on a
kilobyte. Whatever a file does to the child, the process that takes reports goes on.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, ParamSpec, TypeVar, cast

from service import limits

P = ParamSpec("P")
T = TypeVar("T")

#: Photos come several at a time, and starting Python costs more than most of them do.
_IDLE_SECONDS = 30
#: No setting is passed on, so the child knows no secret.
_INHERITED = ("LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX")


class TooCostly(Exception):
    """The file ran its decoder out of memory or time, or crashed it."""


#: Bytes of memory, seconds of processor time, and seconds in all.
Caps = tuple[int, int, float]


def _decoder_caps() -> Caps:
    return limits.DECODER_MEMORY_BYTES, limits.DECODER_SECONDS, limits.FILE_READING_WALL_SECONDS


class LimitedProcess:
    """One child, which is started when it is needed and takes one file at a time."""

    def __init__(self, caps: Callable[[], Caps] = _decoder_caps) -> None:
        self._caps = caps
        self._turn = threading.RLock()
        self._child: subprocess.Popen[bytes] | None = None
        self._idle: threading.Timer | None = None

    def run(self, function: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
        """Returns or raises as the function does. It, and all that passes, must pickle."""
        with self._turn:
            if self._idle:
                self._idle.cancel()
            if not self._child or self._child.poll() is not None:
                self.close()
                self._child = _start()
            assert self._child.stdin and self._child.stdout
            try:
                _send(self._child.stdin, (self._caps(), function, arguments, options))
                value, error = pickle.load(self._child.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                self.close()
                raise TooCostly from None
            except BaseException:
                # Its answer would be taken for the next file's.
                self.close()
                raise
            self._idle = threading.Timer(_IDLE_SECONDS, self.close)
            self._idle.daemon = True
            self._idle.start()
        if error:
            raise error
        return cast(T, value)

    def close(self) -> None:
        with self._turn:
            child, self._child = self._child, None
            if child:
                with suppress(OSError), child:
                    child.kill()
                child.wait()


def _start() -> "subprocess.Popen[bytes]":
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        env={name: os.environ[name] for name in _INHERITED if name in os.environ}
        | {"PYTHONPATH": os.pathsep.join(sys.path), "MALLOC_ARENA_MAX": "1"}
        # Or NumPy would reserve memory for each core, which counts against the cap.
        | {"OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # The decoders' complaints quote the file.
        stderr=subprocess.DEVNULL,
    )
    # A child that cannot start is our fault, and must not be blamed on the file.
    if not (child.stdout and child.stdout.read(1)):
        child.communicate()
        raise OSError(f"The process that opens files ended at once, with {child.returncode}.")
    return child


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _serve() -> None:
    """The child. It ends when its parent does, by the end of its input."""
    # A host signals the whole group, and the parent first finishes the file in hand.
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, signal.SIG_IGN)
    with os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)
        answers.write(b".")
        answers.flush()
        with suppress(EOFError):
            while True:
                _send(answers, _answer(*pickle.load(sys.stdin.buffer)))


def _answer(
    caps: Caps, function: Callable[..., Any], arguments: Any, options: Any
) -> tuple[Any, Exception | None]:
    import resource

    memory_bytes, seconds, stuck_seconds = caps
    for kind, most in (
        (resource.RLIMIT_DATA, memory_bytes),
        (resource.RLIMIT_CPU, int(time.process_time()) + 1 + seconds),
        (resource.RLIMIT_CORE, 0),
    ):
        # The host may have set a lower cap already.
        with suppress(ValueError):
            resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))
    signal.setitimer(signal.ITIMER_REAL, stuck_seconds)
    try:
        return function(*arguments, **options), None
    except MemoryError:
        # Ending hands the memory back, and the parent takes it for what it is.
        os._exit(1)
    except Exception as error:
        # So a C++ library says that it is out of memory.
        if "bad_alloc" in str(error):
            os._exit(1)
        return None, error
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


if __name__ == "__main__":
    _serve()
