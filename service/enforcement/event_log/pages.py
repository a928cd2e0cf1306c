"""What the staff's pages of cases and of filings do alike."""

from typing import Any

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.attachments import attachments_of
from service.core.obligations.ledger import obligations_of
from service.core.outbox.queue import messages_of
from service.enforcement.event_log import storage
from service.enforcement.event_log.display import described
from service.enforcement.event_log.models import EventFile


def record_context(tx: Transaction, file: EventFile) -> dict[str, Any]:
    """What the pages in pages/event_log show of any record."""
    items, renderer = storage.items_of(tx, file), tx.installation.renderer
    return {
        "file": file,
        "record": file.record,
        "now": tx.now,
        "obligations": obligations_of(tx, file.id),
        "lines": entries.read(tx, file.id),
        "messages": messages_of(tx, file.id),
        "items": items,
        "said": {each.entry.number: described(renderer, each.entry.event) for each in items},
        "attached": {each.id: each for each in attachments_of(tx, file.id, storage.PAPER)},
    }


def to_record(page: str, reference: str, words: str) -> ResponseReturnValue:
    flash(words)
    return redirect(url_for(page, reference=reference), 303)


def answered(template: str, /, **context: object) -> ResponseReturnValue:
    """A form that is shown in answer to a post was refused."""
    return render_template(template, **context), 422 if request.method == "POST" else 200
