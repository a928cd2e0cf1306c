"""A body acknowledging an alert, and the alert's end."""

from collections.abc import Iterable

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.models import Record
from service.core.obligations import ledger
from service.core.outbox import queue
from service.core.outbox.models import UNSENT, Message, Status
from service.core.providers.sending import Channel
from service.releases.alerts import sending
from service.releases.alerts.escalation import UNANSWERED
from service.releases.alerts.models import Alert, Ending, Page
from service.releases.alerts.sending import CALLED_OFF

#: A timer, and the message that tells a reporter to phone because the lead body has not answered.
LEAD_SILENT = "lead_silent"


def acknowledge(
    tx: Transaction, alert: Alert, pages: Iterable[Page], by: str, via: str
) -> list[Page]:
    """Returns the pages for which this was the first acknowledgement."""
    fresh = [page for page in pages if not page.acknowledged_at]
    for page in fresh:
        page.acknowledged_at, page.acknowledged_by, page.acknowledged_via = tx.now, by, via
        page.escalate_at = None
        entries.append(tx, alert.id, "acknowledged", by, body=page.body, via=via)
    if fresh:
        if alert.meets:
            ledger.meet(tx, ((alert.id, alert.meets, page.body, tx.now) for page in fresh))
        _quieten(tx, alert)
    return fresh


def end(tx: Transaction, alert: Alert, ending: Ending, by: str) -> None:
    alert.ended_at, alert.ending, alert.ended_by = tx.now, ending, by
    for page in alert.pages:
        page.escalate_at = None
    _quieten(tx, alert)


def announce_end(
    tx: Transaction, alert: Alert, ending: Ending, by: str, *, is_undoing: bool = False
) -> None:
    """End the escalation, and tell everyone who was paged."""
    routes = sending.routes_of(tx, sending.messages_of(tx, alert))
    end(tx, alert, ending, by)
    entries.append(tx, alert.id, CALLED_OFF, by, ending=ending)
    round = str(alert.record.journal_length)
    sending.send_about(
        tx, alert, CALLED_OFF, routes, round, ending=ending, by=by, is_undoing=is_undoing
    )


def _quieten(tx: Transaction, alert: Alert) -> None:
    """Drop the calls and repeats that nobody needs now. The first written notice still goes."""

    def is_answered(message: Message) -> bool:
        pages = sending.pages_for(tx, alert, message.bodies)
        return bool(alert.ended_at) or (bool(pages) and all(p.acknowledged_at for p in pages))

    def is_known(call: Message) -> bool:
        # Fire's answer does not show that the Fire Chief has heard, so that phone rings on.
        answered = [page for page in alert.pages if page.acknowledged_at]
        is_own = any(page.acknowledged_by == call.recipient for page in answered)
        return bool(alert.ended_at) or is_own or {p.body for p in answered} >= set(call.bodies)

    messages = sending.messages_of(tx, alert)
    ringing = [m for m in messages if m.channel is Channel.VOICE and m.status is Status.SENT]
    queue.hang_up(tx, [call.id for call in ringing if is_answered(call) and is_known(call)])
    needless = [
        message.id
        for message in messages
        if message.status in (*UNSENT, Status.HELD) and is_answered(message)
        if message.channel is Channel.VOICE or message.round != alert.first_round
    ]
    queue.cancel(tx, alert.id, Message.id.in_(needless))
    if alert.ended_at or all(page.acknowledged_at for page in alert.pages if page.must_acknowledge):
        queue.cancel(tx, alert.id, Message.cause == UNANSWERED)
    lead = alert.page_of(tx.town.escalation.lead)
    if alert.ended_at or (lead and lead.acknowledged_at):
        # Held up by an outage, it would arrive saying what is no longer true.
        bundled = tx.session.scalars(sa.select(Record.id).filter_by(bundled_in=alert.id))
        for record_id in (alert.id, *bundled):
            queue.cancel(tx, record_id, Message.cause == LEAD_SILENT)
    sending.arm(tx, alert)
