"""What the fake providers share: an HTTP server on loopback, and its ways of going wrong."""

import json
import selectors
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlsplit

from tests.support.specs import load_spec


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: Message
    body: bytes
    query: str = ""


@dataclass(frozen=True)
class Answer:
    status: int
    #: A dict is sent as JSON, and a string as HTML.
    body: dict | str = ""
    headers: dict = field(default_factory=dict)


@dataclass
class _Failure:
    status: int
    code: object
    to: str | None
    times: int | None


class FakeProvider:
    """Listens from the moment it is made. A subclass supplies `_answer` and `_forget`."""

    spec_name: str

    def __init__(self, *, validate=True):
        self._spec = load_spec(self.spec_name) if validate else None
        self._changed = threading.Condition()
        self._closed = False
        self._connections = set()
        self._recoveries = 0
        self.reset()
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
        self._listener.setblocking(False)
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self._alarm, self._alarm_cord = socket.socketpair()
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._alarm_cord.close()
        self._acceptor.join()
        self._listener.close()
        self._alarm.close()
        with self._changed:
            for connection in self._connections:
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)

    def reset(self):
        """Forget every fault and everything received."""
        with self._changed:
            self.recover()
            self.requests = 0
            self.violations = []
            self._forget()

    def fail(self, status, code=None, to=None, times=None):
        """Answer with an error: to everyone or one address, until `recover` or so many times."""
        with self._changed:
            self._failures.append(_Failure(status, code, to, times))

    def answer_next(self, answer):
        """Give this `Answer` to the next request, whatever it asks."""
        self._set_answers.append(answer)

    def hang(self):
        """Hold requests until `recover`, then drop them unrecorded."""
        self._hanging = True

    def drop(self):
        """Close each connection without answering or recording its request."""
        self._dropping = True

    def recover(self):
        with self._changed:
            #: Seconds between taking a request, which is recorded at once, and answering it.
            self.delay = 0
            self._failures = []
            self._set_answers = []
            self._hanging = self._dropping = False
            self._recoveries += 1
            self._changed.notify_all()

    def wait_for(self, predicate, timeout=5):
        """Return `predicate()` once it is true. It is tried again after every request."""
        with self._changed:
            result = self._changed.wait_for(predicate, timeout)
        assert result, f"{type(self).__name__} waited {timeout} s in vain; {self.violations=}"
        return result

    def _failure_for(self, *addresses):
        for failure in reversed(self._failures):
            if failure.times != 0 and (failure.to is None or failure.to in addresses):
                if failure.times is not None:
                    failure.times -= 1
                return failure
        return None

    def _is_routine(self, request):
        """A worker makes it at any time, so it is not counted and uses up no set answer."""
        return False

    def _note(self, request, problems):
        self.violations += [f"{request.method} {request.path}: {problem}" for problem in problems]

    def _mismatches(self, request, body):
        if self._spec is None:
            return []
        content_type = request.headers.get_content_type()
        return self._spec.check_request(request.method, request.path, content_type, body)

    def _take(self, request):
        """The answer, or None to close the connection without one."""
        with self._changed:
            is_routine = self._is_routine(request)
            self.requests += not is_routine
            self._changed.notify_all()
            recoveries = self._recoveries

            def released():
                return self._closed or self._recoveries != recoveries

            if self._hanging:
                self._changed.wait_for(released)
                return None
            if self._dropping:
                return None
            if self._set_answers and not is_routine:
                return self._set_answers.pop(0)
            try:
                answer = self._answer(request)
            except Exception as error:
                self._note(request, [f"could not be read: {error!r}"])
                answer = Answer(400)
            if self.delay:
                self._changed.wait_for(released, self.delay)
            return answer

    def _accept(self):
        with selectors.DefaultSelector() as selector:
            selector.register(self._listener, selectors.EVENT_READ)
            selector.register(self._alarm, selectors.EVENT_READ)
            while selector.select() and not self._closed:
                with suppress(BlockingIOError, ConnectionError):
                    connection, address = self._listener.accept()
                    connection.setblocking(True)
                    with self._changed:
                        self._connections.add(connection)
                    arguments = (connection, address)
                    threading.Thread(target=self._serve, args=arguments, daemon=True).start()

    def _serve(self, connection, address):
        # A client that has timed out leaves a broken pipe behind.
        with connection, suppress(OSError):
            _Handler(connection, address, self)
        with self._changed:
            self._connections.discard(connection)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        url = urlsplit(self.path)
        request = Request(self.command, url.path, self.headers, self.rfile.read(length), url.query)
        # A sender that was killed halfway has sent nothing.
        answer = self.server._take(request) if len(request.body) == length else None
        if answer is None:
            self.close_connection = True
            return
        is_json = isinstance(answer.body, dict)
        body = (json.dumps(answer.body) if is_json else answer.body).encode()
        self.send_response_only(answer.status)
        if body:
            self.send_header("Content-Type", "application/json" if is_json else "text/html")
        usual = {"Content-Length": len(body), "Date": self.date_time_string()}
        for name, value in (usual | answer.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_PUT = do_PATCH = do_DELETE = do_POST

    def log_message(self, *_):
        pass
