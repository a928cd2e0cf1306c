"""Another process of the same installation, which stalls in its transaction in the way named.

It writes two rows to the table `halves`, one before it stalls and one after.
"""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from service.core.db import Database
from service.core.settings import read_settings


def _freeze():
    print("stalled", flush=True)
    os.kill(os.getpid(), signal.SIGSTOP)


def idle(_session):
    _freeze()


def half_sent(session):
    os.write(_wire(session).socket, b"Q\0\0\1\0SELECT ")
    _freeze()


def not_reading(session):
    _wire(session).send_query(b"SELECT repeat('x', 1000) FROM generate_series(1, 100000)")
    _freeze()
    while _wire(session).get_result():
        pass


def slow_statement(session):
    print("stalled", flush=True)
    session.execute(sa.text("SELECT pg_sleep(60)"))


def endless(session):
    print("stalled", flush=True)
    while True:
        session.execute(sa.text("SELECT pg_sleep(0.02)"))


def _wire(session):
    return session.connection().connection.dbapi_connection.pgconn


def _write(database, stalls):
    with database.writing("the stalling process") as session:
        session.execute(sa.text("INSERT INTO halves VALUES ('first')"))
        if stalls:
            stalls.pop()(session)
        session.execute(sa.text("INSERT INTO halves VALUES ('second')"))


class Stalling(subprocess.Popen):
    """It does nothing until `begin`."""

    def begin(self):
        assert self.stdout.readline() == "ready\n"
        print(file=self.stdin, flush=True)

    def stall(self):
        self.begin()
        assert self.stdout.readline() == "stalled\n"

    def finish(self):
        self.send_signal(signal.SIGCONT)
        assert self.wait(20) == 0


@contextmanager
def stalling(environ, how=None):
    command = [sys.executable, "-m", __name__, *([how.__name__] if how else [])]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with Stalling(command, env=environ, cwd=Path(__file__).parents[2], **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


if __name__ == "__main__":
    own, once = Database(read_settings(os.environ)), [globals()[name] for name in sys.argv[1:]]
    print("ready", flush=True)
    input()
    own.retrying(lambda: _write(own, once))
