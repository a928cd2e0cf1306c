"""Texts and calls about paperwork wait for office hours. E-mail goes at once."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from service.core.installation import Transaction
from service.core.obligations.ledger import business_calendar
from service.core.outbox import queue
from service.core.outbox.queue import Draft, Route
from service.core.providers.sending import Channel


def decent_hour(tx: Transaction, channel: Channel) -> datetime:
    """The earliest time at which paperwork may be sent by this channel."""
    if channel is Channel.EMAIL:
        return tx.now
    calendar = business_calendar(tx)
    day = calendar.roll_forward(tx.today)
    if tx.now >= calendar.at(day, tx.town.office_closes):
        day = calendar.add(day, 1)
    return max(tx.now, calendar.at(day, tx.town.office_opens))


def send_letter(
    tx: Transaction,
    record_id: int,
    name: str,
    routes: Iterable[Route],
    context: Mapping[str, Any],
    *,
    round: str = "",
    cause: str = "",
) -> None:
    """As `queue.send`, held for office hours. The cause is the name unless it is given."""
    drafts = (
        Draft(
            route,
            queue.compose(tx, name, route.channel, **context),
            not_before=decent_hour(tx, route.channel),
        )
        for route in routes
    )
    queue.enqueue(tx, record_id, cause or name, drafts, round=round)
