"""Everything that one filing's page shows."""

from collections import defaultdict
from typing import Any

from flask import flash, redirect, url_for
from flask.typing import ResponseReturnValue

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.obligations.ledger import obligations_of
from service.core.outbox.queue import messages_of
from service.enforcement.event_log.pages import docket_of
from service.toolkit.web import current_installation
from service.wetlands.permits.lookup import requests_for_certificate, standing_of
from service.wetlands.permits.models import PermitFile
from workflows.wetlands.events import EVENTS
from workflows.wetlands.steps import grouped_steps, next_steps


def page_context(tx: Transaction, file: PermitFile) -> dict[str, Any]:
    standing, by_type = standing_of(tx, file), defaultdict(list)
    for entry in standing.log.entries:
        by_type[entry.event.name()].append(entry)
    return {
        "file": file,
        "record": file.record,
        "standing": standing,
        "now": tx.now,
        "by_type": by_type,
        "steps": next_steps(standing),
        "groups": grouped_steps(standing),
        "obligations": obligations_of(tx, file.id),
        "requests": requests_for_certificate(tx, file),
        "concerned": tx.session.get(PermitFile, file.concerns_id) if file.concerns_id else None,
        "lines": entries.read(tx, file.id),
        "messages": messages_of(tx, file.id),
        **docket_of(tx, file.id, EVENTS),
    }


def to_filing(reference: str, said: str, **context: object) -> ResponseReturnValue:
    flash(current_installation().renderer.phrase("filing_gists", said, **context))
    return redirect(url_for("permits.show", reference=reference), 303)
