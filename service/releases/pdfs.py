"""A release's PDFs. Each is gathered inside a transaction and rendered outside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

from flask import Response

from service.core.errors import Refusal
from service.core.installation import Installation, Transaction
from service.core.obligations.ledger import obligations_of
from service.releases import issued_papers
from service.releases.closing import findings_of
from service.releases.delivery_status import delivery_statuses
from service.releases.lookup import corrections_of, former, live_among, sharing_with
from service.releases.masking import masked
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
    is_first = not any(each.id < row.id for each in release.confirmations)
    context: dict[str, Any] = _context(tx, release) | {"signed": row, "is_first": is_first}
    filename = confirmation_filename(release, row)
    then, due_on = issued_papers.as_signed(tx, release, row)
    changed = {name: was for name, was in then.items() if was != getattr(release, name)}
    caveat, owed = caveat_of(tx, release, row), context["confirmation"]
    if not (caveat or changed or (owed and owed.due_on != due_on)):
        return ReleasePaper("confirmation", filename, context)
    context |= {"caveat": caveat, "as_signed": partial(masked, hide=str, **changed)}
    context["has_times"] = "notified_at" in then
    context["confirmation"] = due_on and _deadline_as_signed(tx, release, due_on, row)
    return ReleasePaper("former_confirmation", filename, context)


def _deadline_as_signed(
    tx: Transaction, release: Release, due_on: date, row: Confirmation
) -> dict[str, Any]:
    """It reads like the obligation. An amendment is as timely as what it amends."""
    came_at = min(each.received_at for each in (*release.confirmations, row) if each.id <= row.id)
    is_late = came_at.astimezone(tx.town.zone).date() > due_on
    return {"due_on": due_on, "state": lambda _: "met_late" if is_late else "met"}


@dataclass(frozen=True)
class Caveat:
    """Why a confirmation must not pass for current. It names facts, and gives no values."""

    #: "void", "replaced" or "outdated".
    kind: str
    changed: Sequence[str] = ()


def caveat_of(tx: Transaction, release: Release, row: Confirmation) -> Caveat | None:
    if row not in release.confirmations:
        return Caveat("void")
    if row is not release.confirmations[-1]:
        return Caveat("replaced")
    changed = issued_papers.changed_since(tx, release, row)
    return Caveat("outdated", changed) if changed else None


def confirmation_filename(release: Release, row: Confirmation) -> str:
    number = release.every_confirmation.index(row) + 1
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


def chasing_letter(tx: Transaction, release: Release, to: str, link: str) -> ReleasePaper:
    """`release` is as its addressee may see it."""
    others = [each.reference for each in sharing_with(tx, release)]
    context = _context(tx, release) | {"to": to, "link": link, "others": others}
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
