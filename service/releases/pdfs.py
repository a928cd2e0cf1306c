"""A release's PDFs. Each is gathered inside a transaction and rendered outside it."""

from dataclasses import dataclass
from typing import Any

from flask import Response

from service.core.errors import Refusal
from service.core.installation import Installation, Transaction
from service.core.obligations.ledger import obligations_of
from service.releases.closing import findings_of
from service.releases.delivery_status import delivery_statuses
from service.releases.lookup import corrections_of, former, live_among
from service.releases.models import Confirmation, Release
from service.toolkit.web.files import file_response
from workflows.releases.duties import CONFIRMATION, RETENTION


@dataclass(frozen=True)
class ReleasePaper:
    name: str
    filename: str
    context: dict[str, Any]

    def render(self, installation: Installation) -> bytes:
        from service.toolkit.pdf.builder import render_pdf

        return render_pdf(installation.renderer, self.name, **self.context)

    def response(self, installation: Installation) -> Response:
        return file_response(self.render(installation), self.filename)


def confirmation(tx: Transaction, release: Release, confirmation_id: int) -> ReleasePaper:
    row = tx.session.get_one(Confirmation, confirmation_id)
    context = _context(tx, release) | {"signed": row, "is_first": row is release.confirmations[0]}
    return ReleasePaper("confirmation", confirmation_filename(release, row), context)


def confirmation_filename(release: Release, row: Confirmation) -> str:
    number = release.confirmations.index(row) + 1
    return f"{release.reference}-confirmation{f'-{number}' if number > 1 else ''}.pdf"


def site_record(tx: Transaction, release: Release) -> ReleasePaper:
    if release.disposed_at:
        raise Refusal("release_refusals.nothing_to_print", reference=release.reference)
    corrections = corrections_of(tx, release)
    context = _context(tx, release) | {
        "findings": findings_of(tx, release),
        "corrections": corrections,
        "first_words": [*former(corrections, "description"), release.description][0],
    }
    return ReleasePaper("site_record", f"{release.reference}-record.pdf", context)


def chasing_letter(tx: Transaction, release: Release, link: str) -> ReleasePaper:
    """`release` is as its addressee may see it."""
    context: dict[str, Any] = _context(tx, release) | {"link": link}
    if not (context["confirmation"] and context["confirmation"].is_unsettled):
        raise Refusal("release_refusals.nothing_to_chase")
    return ReleasePaper("chasing_letter", f"{release.reference}-letter.pdf", context)


def _context(tx: Transaction, release: Release) -> dict[str, Any]:
    obligations = obligations_of(tx, release.id)
    return {
        "release": release,
        "additions": list(release.additions),
        "confirmations": list(release.confirmations),
        "delivery_statuses": delivery_statuses(tx, release),
        "confirmation": live_among(obligations, CONFIRMATION),
        "retention": live_among(obligations, RETENTION),
        "now": tx.now,
    }
