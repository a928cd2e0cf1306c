"""What the pages of every kind of docket do alike."""

from typing import Any

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue

from service.core.installation import Transaction
from service.core.journal.attachments import attachments_of
from service.enforcement.event_log import storage
from service.enforcement.event_log.display import described
from service.enforcement.event_log.storage import EventTypes
from workflows.common.event_log import Event, LoggedEvent


def docket_of(tx: Transaction, record_id: int, types: EventTypes) -> dict[str, Any]:
    """What the macros of pages/event_log/file.html need."""
    items = storage.items_of(tx, record_id, types)
    return {
        "items": items,
        "said": {
            each.entry.number: described(tx.installation.renderer, each.entry.event)
            for each in items
        },
        "attached": {each.id: each for each in attachments_of(tx, record_id, storage.PAPER)},
    }


def one_event_of(tx: Transaction, record_id: int, types: EventTypes, number: int) -> dict[str, Any]:
    docket = docket_of(tx, record_id, types)
    item = next((each for each in docket["items"] if each.entry.number == number), None)
    return docket | {"item": item or abort(404, "The file has no event of that number.")}


def as_entered(
    tx: Transaction, record_id: int, types: EventTypes, event: Event
) -> LoggedEvent[Event]:
    """A repeated post enters nothing, and is answered as the first was."""
    entries = (each.entry for each in storage.items_of(tx, record_id, types))
    alike = (each for each in entries if (type(each.event), each.on) == (type(event), event.on))
    return max(alike, key=lambda each: each.number)


def answered(template: str, /, **context: object) -> ResponseReturnValue:
    """A form that is shown in answer to a post was refused."""
    return render_template(template, **context), 422 if request.method == "POST" else 200
