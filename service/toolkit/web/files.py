"""Files coming in and going out."""

from pathlib import PurePosixPath

from flask import Response, abort, request
from werkzeug.utils import secure_filename

from service import limits
from service.core.installation import Transaction
from service.core.journal.camera_data import without_camera_data
from service.core.journal.models import Attachment
from service.toolkit.web.access import View

_SHOWN = {
    "application/pdf": ".pdf",
    "image/jpeg": ".jpg",
    "image/png": ".png",
    "image/tiff": ".tif",
}
_SAVED = ("application/zip", "text/csv", "application/vnd.openxmlformats-officedocument.")
_UNKNOWN = "application/octet-stream"


def takes_uploads(view: View) -> View:
    """Give this route the larger limit on its body."""
    view.__dict__["takes_uploads"] = True
    return view


def uploaded_scan(field: str = "scan") -> bytes:
    """Empty if there is none. One that is too large is read only far enough to be refused."""
    upload = request.files.get(field)
    return upload.read(limits.SCAN_BYTES + 1) if upload else b""


def file_response(content: bytes, filename: str, content_type: str = "application/pdf") -> Response:
    """Only a kind that cannot act as a page is shown, and its name ends as that kind's does."""
    name = PurePosixPath(secure_filename(filename) or "file")
    if extension := _SHOWN.get(content_type):
        disposition, name = "inline", name.with_suffix(extension)
    else:
        disposition = "attachment"
        content_type = content_type if content_type.startswith(_SAVED) else _UNKNOWN
    response = Response(content, content_type=content_type)
    response.headers.set("Content-Disposition", disposition, filename=str(name))
    return response


def attachment_response(
    tx: Transaction, record_id: int, attachment_id: int, *kinds: str
) -> Response:
    """Only the record's own files, and with `kinds` only those."""
    found = tx.find(Attachment, attachment_id)
    if not found or found.record_id != record_id or (kinds and found.kind not in kinds):
        abort(404)
    return file_response(without_camera_data(found.content), found.filename, found.content_type)
