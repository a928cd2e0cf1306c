"""Request bodies that are too large to keep. A report loses its photos, and never its words."""

import io
import shutil
import tempfile
from collections.abc import Collection
from functools import partial
from typing import IO

from flask import Flask, Response, current_app, request
from werkzeug.datastructures import ImmutableMultiDict
from werkzeug.exceptions import RequestEntityTooLarge, ServiceUnavailable
from werkzeug.http import parse_options_header
from werkzeug.sansio import multipart

from service import limits
from service.toolkit.web import current_installation
from service.toolkit.web.access import Caller, callers_of

_MULTIPART = "multipart/form-data"
_PIECE_BYTES = 64 * 1024


class Remnant(io.BytesIO):
    """Stands for a body that was thrown away. `fields` are its words, if all of them came."""

    def __init__(self, fields: list[tuple[str, str]] | None = None, *, no_room: bool = False):
        super().__init__()
        self.fields, self.no_room = fields, no_room


class Spool:
    """Takes a body as it comes, in place of waitress's buffer, and stores no more than it may."""

    def __init__(self, content_type: str, declared_bytes: int) -> None:
        mimetype, options = parse_options_header(content_type)
        self._boundary = options.get("boundary", "") if mimetype.lower() == _MULTIPART else ""
        self._most = limits.UPLOAD_BYTES if self._boundary else limits.BODY_BYTES
        self._declared, self._size, self._no_room = declared_bytes, 0, False
        # `close` ends it, when the server is done with the request.
        self._file: IO[bytes] = tempfile.SpooledTemporaryFile(limits.BODY_BYTES)  # noqa: SIM115
        self._sieve: _Sieve | None = None

    def __len__(self) -> int:
        return self._size

    def append(self, data: bytes) -> None:
        before, self._size = self._size, self._size + len(data)
        if not self._sieve and not self._may_store(before):
            self._sieve = _Sieve(self._boundary)
            with self._file as stored:
                stored.seek(0)
                while piece := stored.read(_PIECE_BYTES):
                    self._sieve.write(piece)
        (self._sieve or self._file).write(data)

    def getfile(self) -> IO[bytes]:
        if self._sieve:
            return Remnant(self._sieve.fields(), no_room=self._no_room)
        self._file.seek(0)
        return self._file

    def close(self) -> None:
        self._file.close()

    def _may_store(self, before: int) -> bool:
        if max(self._declared, self._size) > self._most:
            return False
        # Asked again at each megabyte, since others may be sending at the same time.
        if self._size // limits.MEGABYTE > before // limits.MEGABYTE:
            free = shutil.disk_usage(tempfile.gettempdir()).free
            self._no_room = free < limits.FREE_TEMPORARY_BYTES
        return not self._no_room


class _Sieve:
    """Keeps a form's words and lets its files fall through. It gives up on anything odd."""

    def __init__(self, boundary: str) -> None:
        self._decoder = multipart.MultipartDecoder(
            boundary.encode(errors="replace"), limits.BODY_BYTES, max_parts=limits.FORM_PARTS
        )
        self._is_sound = bool(boundary)
        self._fields: list[tuple[str, bytearray]] = []
        self._is_in_field, self._kept_bytes = False, 0

    def write(self, data: bytes | None) -> None:
        try:
            if self._is_sound:
                self._decoder.receive_data(data)
                while self._take(self._decoder.next_event()):
                    pass
        except (ValueError, RequestEntityTooLarge):
            self._is_sound = False

    def fields(self) -> list[tuple[str, str]] | None:
        self.write(None)
        if not self._is_sound:
            return None
        return [(name, value.decode(errors="replace")) for name, value in self._fields]

    def _take(self, event: multipart.Event) -> bool:
        match event:
            case multipart.Field(name=name):
                self._is_in_field = True
                self._kept_bytes += len(name or "")
                self._fields.append((name, bytearray()))
            case multipart.File():
                self._is_in_field = False
            case multipart.Data(data=data) if self._is_in_field:
                self._kept_bytes += len(data)
                self._fields[-1][1].extend(data)
        if self._kept_bytes > limits.BODY_BYTES:
            raise RequestEntityTooLarge
        return not isinstance(event, multipart.NeedData | multipart.Epilogue)


def install(app: Flask, *, keeping_words_of: Collection[str]) -> None:
    """Those endpoints redirect to a page that knows `done=photos_lost`. Call before the gate."""

    @app.before_request
    def check() -> None:
        view = app.view_functions.get(request.endpoint or "")
        if view and Caller.PROVIDER in callers_of(view) and hasattr(view, "takes_uploads"):
            # It reads its own body. SendGrid would not try again after a 413.
            if (body := _remnant()) and body.no_room:
                raise ServiceUnavailable(why_too_large())
            if body:
                raise RequestEntityTooLarge
        elif body := _remnant():
            if body.fields is None or request.endpoint not in keeping_words_of:
                raise RequestEntityTooLarge
            request.form, request.files = ImmutableMultiDict(body.fields), ImmutableMultiDict()
        # Werkzeug would parse a form without files whole, however large its route allows.
        elif (request.content_length or 0) > limits.BODY_BYTES and request.mimetype != _MULTIPART:
            raise RequestEntityTooLarge

    @app.after_request
    def own_up(response: Response) -> Response:
        if response.location and _remnant():
            response.location = f"{response.location.partition('?')[0]}?done=photos_lost"
        elif response.status_code == 422 and _remnant():
            # The form that came back would not say that its photos are gone.
            return app.make_response(app.handle_http_exception(RequestEntityTooLarge()))
        return response


def why_too_large() -> str:
    phrase = partial(current_installation().renderer.phrase, "too_large")
    if (body := _remnant()) and body.no_room:
        return phrase("no_room")
    view = current_app.view_functions.get(request.endpoint or "")
    takes_files = request.mimetype == _MULTIPART and hasattr(view, "takes_uploads")
    most = limits.UPLOAD_BYTES if takes_files else limits.BODY_BYTES
    if not body and (request.content_length or 0) <= most:
        return phrase("fields", most=limits.FORM_PARTS)
    return phrase("files" if takes_files else "body", megabytes=most // limits.MEGABYTE)


def _remnant() -> Remnant | None:
    body = request.environ.get("wsgi.input")
    return body if isinstance(body, Remnant) else None
