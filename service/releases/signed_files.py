"""Confirmations' PDFs and scans, as staff and responders get them. None passes for current."""

from dataclasses import dataclass

from flask import Response, abort

from service.core.installation import Transaction
from service.core.journal.attachments import attachments_of
from service.releases import pdfs
from service.releases.confirmations import FILES, PDF
from service.releases.models import Confirmation, Release
from service.releases.pdfs import Caveat, ReleasePaper
from service.toolkit.photos.intake import PHOTO, gallery
from service.toolkit.web.files import attachment_response


@dataclass(frozen=True)
class SignedFile:
    id: int
    filename: str
    is_scan: bool
    signed: Confirmation | None
    caveat: Caveat | None


def files_of(tx: Transaction, release: Release) -> list[SignedFile]:
    files = attachments_of(tx, release.id, *FILES)
    rows = release.every_confirmation if files else []
    by_name = {pdfs.confirmation_filename(release, row): row for row in rows}
    by_scan = {row.scan_id: row for row in rows}
    found = []
    for file in files:
        row = by_name.get(file.filename) if file.kind == PDF else by_scan.get(file.id)
        caveat = pdfs.caveat_of(tx, release, row) if row else None
        found.append(SignedFile(file.id, file.filename, file.kind != PDF, row, caveat))
    return found


def fetch(
    tx: Transaction, release: Release, file_id: int, *, marked: bool
) -> Response | ReleasePaper:
    """A photo, a scan or a PDF. A paper is for the caller to render, outside the transaction.

    One that is not current says so by name or, if `marked`, is printed again under a note.
    """
    file = next((each for each in files_of(tx, release) if each.id == file_id), None)
    if marked and file and file.caveat and file.signed and not file.is_scan:
        return pdfs.confirmation(tx, release, file.signed.id)
    if not file and all(shot.attachment_id != file_id for shot in gallery(tx, release.id)):
        abort(404)
    response = attachment_response(tx, release.id, file_id, PHOTO, *FILES)
    if file and file.caveat:
        name = f"{file.caveat.kind.upper()}-{file.filename}"
        response.headers.set("Content-Disposition", "inline", filename=name)
    return response
