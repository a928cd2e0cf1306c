"""The real `spillwire` command, in a process of its own.

A process sees only the settings that it is given, never the developer's own credentials or proxy.
"""

import os
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import requests

SPILLWIRE = Path(sys.executable).with_name("spillwire")
_INHERITED = ("PATH", "TMPDIR", "LD_LIBRARY_PATH")


def clean_environment(environ):
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return inherited | {"LANG": "C.UTF-8"} | {name: str(value) for name, value in environ.items()}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def run(environ, *arguments, stdin="", check=True, preexec=None, timeout=60):
    """Run a command to its end. Unless `check` is off, it must succeed."""
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [SPILLWIRE, *map(str, arguments)],
            env=clean_environment(environ),
            cwd=folder,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            preexec_fn=preexec,
            timeout=timeout,
        )
    assert not (check and done.returncode), f"spillwire {arguments} failed:\n{done.stderr}"
    return done


def create_token(environ, role="admin"):
    return run(environ, "token", "create", "tests", "--role", role).stdout.splitlines()[-1]


class Process:
    """A command that keeps running. It is ready once made, and a `with` block stops it.

    `preexec` runs in the child before the command does, to set a resource limit, say.
    """

    def __init__(self, environ, *arguments, ready, preexec=None, timeout=60):
        self._lines = []
        self._ended = False
        self._changed = threading.Condition()
        self._folder = tempfile.TemporaryDirectory()
        self._process = subprocess.Popen(
            [SPILLWIRE, *map(str, arguments)],
            env=clean_environment(environ),
            cwd=self._folder.name,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            preexec_fn=preexec,
        )
        self.pid = self._process.pid
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        try:
            self.wait_for_log(ready, timeout)
        except BaseException:
            self.kill()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def log(self):
        """Standard output and standard error so far."""
        return "".join(self._lines)

    @property
    def is_running(self):
        return self._process.poll() is None

    def wait_for_log(self, phrase, timeout=10):
        with self._changed:
            self._changed.wait_for(lambda: self._ended or phrase in self.log, timeout)
        assert phrase in self.log, f"The process never said {phrase!r}:\n{self.log}"

    def stop(self, timeout=30):
        """Ask it to end, as a host does, and return its exit code."""
        self._process.terminate()
        try:
            self._process.wait(timeout)
        finally:
            self.kill()
        return self._process.returncode

    def kill(self):
        """End it with no chance to tidy up."""
        self._process.kill()
        self._process.wait()
        self._reader.join()
        self._folder.cleanup()

    def _read(self):
        with self._process.stdout as lines:
            for line in lines:
                with self._changed:
                    self._lines.append(line)
                    self._changed.notify_all()
        with self._changed:
            self._ended = True
            self._changed.notify_all()


class Server(Process):
    """`serve`, `web` or `demo`. Give a dead server's `port` to start it again in its place."""

    def __init__(self, environ, command="serve", *, port=None, **options):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        super().__init__(environ, command, "--port", self.port, ready="Spillwire is at", **options)

    def client(self, token=None):
        return Client(self.url, token)


class Worker(Process):
    def __init__(self, environ, **options):
        super().__init__(environ, "worker", ready="The worker is running", **options)


class Client(requests.Session):
    """Takes paths, keeps cookies, and ignores any proxy. Use one per thread."""

    def __init__(self, base_url, token=None):
        super().__init__()
        self.base_url = base_url
        self.trust_env = False
        if token:
            self.headers["Authorization"] = f"Bearer {token}"

    def request(self, method, url, **options):
        url = self.base_url + url if url.startswith("/") else url
        return super().request(method, url, **{"timeout": 30} | options)
