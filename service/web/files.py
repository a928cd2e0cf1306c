"""Files coming in and going out."""

from collections.abc import Callable
from typing import Any, TypeVar

from flask import Response, abort

from service.journal.models import Attachment
from service.site import Transaction

View = TypeVar("View", bound=Callable[..., Any])


def takes_uploads(view: View) -> View:
    """Give this route the larger limit on its body."""
    view.__dict__["takes_uploads"] = True
    return view


def file_response(content: bytes, filename: str, content_type: str = "application/pdf") -> Response:
    response = Response(content, content_type=content_type)
    response.headers.set("Content-Disposition", "inline", filename=filename)
    return response


def attachment_response(
    tx: Transaction, record_id: int, attachment_id: int, *kinds: str
) -> Response:
    """Only the record's own files, and with `kinds` only those."""
    found = tx.session.get(Attachment, attachment_id) if attachment_id < 2**31 else None
    if not found or found.record_id != record_id or (kinds and found.kind not in kinds):
        abort(404)
    return file_response(found.content, found.filename, found.content_type)
