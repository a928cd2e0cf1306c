"""What Inbound Parse posts. Flask's own form would spoil every byte that is not UTF-8."""

import io
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import EmailMessage
from typing import IO, Any
from urllib.parse import parse_qsl

from werkzeug.sansio import multipart

from service import limits
from workflows.mail.mime import text_from

_PIECE_BYTES = 256 * 1024


@dataclass(frozen=True)
class Delivery:
    raw: bytes = field(repr=False)
    #: From the envelope. The return path is empty on a bounce, and None if it was not given.
    recipients: tuple[str, ...] = ()
    return_path: str | None = None
    #: SendGrid's verdicts.
    dkim: str = ""
    spf: str = ""


def delivery_in(body: IO[bytes], boundary: str) -> Delivery | None:
    """None if the post holds no e-mail."""
    fields, files = _multipart(body, boundary) if boundary else (_urlencoded(body.read()), [])
    if not (raw := fields.get("email") or fields.get("rawEmail") or _rebuilt(fields, files)):
        return None
    envelope = _json(fields.get("envelope", b""))
    to, origin = envelope.get("to"), envelope.get("from")
    return Delivery(
        raw,
        tuple(map(str, to if isinstance(to, list) else [to or ""])),
        origin.strip("<> ") if isinstance(origin, str) else None,
        *(text_from(fields.get(name, b"")[:4000], None) for name in ("dkim", "SPF")),
    )


def _multipart(body: IO[bytes], boundary: str) -> tuple[dict[str, bytes], list[tuple[str, bytes]]]:
    parts: list[tuple[multipart.Field | multipart.File, io.BytesIO]] = []
    with suppress(ValueError):
        for event in _events(body, boundary):
            if isinstance(event, multipart.Field | multipart.File):
                parts.append((event, io.BytesIO()))
            elif isinstance(event, multipart.Data):
                parts[-1][1].write(event.data)
    files = [(x.filename, data.getvalue()) for x, data in parts if isinstance(x, multipart.File)]
    return {part.name: data.getvalue() for part, data in parts}, files


def _events(body: IO[bytes], boundary: str) -> Iterator[multipart.Event]:
    decoder = multipart.MultipartDecoder(boundary.encode(), max_parts=limits.FORM_PARTS)
    while not isinstance(event := decoder.next_event(), multipart.Epilogue):
        if isinstance(event, multipart.NeedData):
            decoder.receive_data(body.read(_PIECE_BYTES) or None)
        yield event


def _urlencoded(body: bytes) -> dict[str, bytes]:
    pairs = parse_qsl(body.decode("latin-1"), encoding="latin-1")
    return {name: value.encode("latin-1") for name, value in pairs}


def _rebuilt(fields: dict[str, bytes], files: list[tuple[str, bytes]]) -> bytes:
    """If "POST the raw, full MIME message" was left unticked, the report still counts."""
    if not (headers := fields.get("headers", b"").strip()):
        return b""
    kind, message = "text" if fields.get("text") else "html", EmailMessage()
    words = text_from(fields.get(kind, b""), str(_json(fields.get("charsets", b"")).get(kind)))
    message.set_content(words, subtype="plain" if kind == "text" else kind, cte="base64")
    for name, content in files:
        message.add_attachment(content, "application", "octet-stream", filename=name)
    # Of two headers with one name, the first is read.
    own, _, body = message.as_bytes().partition(b"\n\n")
    return b"%b\n%b\n\n%b" % (own, headers, body)


def _json(content: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(content), dict):
            return value
    return {}
