"""The HTTP server: waitress, held to the limits on a body.

Waitress stores a whole body before the application sees any of it, and answers one that is too
large in words of its own, by hanging up on a browser that is still sending.
"""

import time
from collections.abc import Iterable
from typing import Any, cast
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import waitress.server
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import ThreadedTaskDispatcher
from waitress.utilities import BadRequest, RequestEntityTooLarge

from service import limits
from service.core.patience import Patience
from service.core.writer_lock import OVERSTAYED_SECONDS
from service.toolkit.web.large_requests import Remnant, Spool


class _Parser(HTTPRequestParser):
    body_rcv: Any
    headers: dict[str, str]
    _is_abandoned = False

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.chunked or self.content_length > limits.BODY_BYTES:
            self.body_rcv.buf = Spool(self.headers.get("CONTENT_TYPE", ""), self.content_length)

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if isinstance(self.error, RequestEntityTooLarge):
            # The application answers, since it knows whom to phone. The rest goes unread.
            self.error, self.expect_continue, self._is_abandoned = None, False, True
            self.headers["CONNECTION"] = "close"
        elif self.chunked and self._framing_bytes() > limits.HEADER_BYTES:
            self.error, self.completed = BadRequest("A chunk's line is too long."), True
        return consumed

    def get_body_stream(self) -> Any:
        return Remnant() if self._is_abandoned else super().get_body_stream()

    def _framing_bytes(self) -> int:
        """Waitress keeps these in memory until their line ends."""
        return len(self.body_rcv.control_line) + len(self.body_rcv.trailer)


class _Lanes:
    """A large form's files are read into memory, so such forms take turns.

    They queue for a thread of their own: waiting on the usual ones would leave none for a report.
    The health check has its own too, so that it answers while the rest wait for the database.
    """

    def __init__(self) -> None:
        self._usual, self._large, self._health = (ThreadedTaskDispatcher() for _ in range(3))
        self._usual.set_thread_count(8)
        self._large.set_thread_count(1)
        self._health.set_thread_count(4)

    def add_task(self, connection: Any) -> None:
        request, connection.queued_at = connection.requests[0], time.monotonic()
        if limits.PHOTO_BYTES < len(request.body_rcv or "") <= limits.UPLOAD_BYTES:
            self._large.add_task(connection)
        elif not request.error and request.path.endswith("/healthz"):
            self._health.add_task(connection)
        else:
            self._usual.add_task(connection)

    def shutdown(self) -> None:
        for lane in (self._usual, self._large, self._health):
            lane.shutdown()


class _Connection(HTTPChannel):
    parser_class = _Parser
    queued_at: float

    def service(self) -> None:
        """Twilio's clock has been running while the request waited for a thread."""
        left = limits.LOCK_WAIT_SECONDS - (time.monotonic() - self.queued_at)
        with Patience(max(left, OVERSTAYED_SECONDS)).shared():
            super().service()


def create_server(app: WSGIApplication, host: str, port: int) -> Any:
    sockets: dict[int, Any] = {}
    server = waitress.server.create_server(
        app,
        sockets,
        _dispatcher=cast(ThreadedTaskDispatcher, _Lanes()),
        host=host,
        port=port,
        connection_limit=500,
        asyncore_use_poll=True,
        # The app reads X-Forwarded-For itself, as far as SPILLWIRE_PROXIES allows.
        clear_untrusted_proxy_headers=False,
        max_request_header_size=limits.HEADER_BYTES,
        max_request_body_size=limits.DRAINED_BYTES,
    )
    # There is a listener for each address of the host.
    for listener in sockets.values():
        if isinstance(listener, waitress.server.BaseWSGIServer):
            listener.channel_class = _Connection
    return server


class Mounted:
    def __init__(self, app: WSGIApplication, prefix: str) -> None:
        self._app, self._prefix = app, prefix

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        if f"{path}/".startswith(f"{self._prefix}/"):
            environ["PATH_INFO"] = path.removeprefix(self._prefix) or "/"
        environ["SCRIPT_NAME"] = self._prefix
        return self._app(environ, start_response)
