"""Sending an alert, and later news of it."""

from collections.abc import Iterable
from typing import Any

from service.contacts import directory
from service.journal import links
from service.outbox import queue
from service.outbox.models import GONE_OUT, UNSENT, Message
from service.outbox.queue import Draft, Route
from service.paging.briefing import Briefing, brief
from service.providers.sending import Channel
from service.site import Transaction

ALERT = "alert"
LINK_PURPOSE = "page"


def page(
    tx: Transaction,
    record_id: int,
    briefing: Briefing,
    bodies: Iterable[str],
    round: str,
    meets: str,
) -> None:
    routes = directory.alert_routes(tx, bodies)
    send_briefing(tx, record_id, ALERT, routes, briefing, round=round, urgent=True, meets=meets)


def routes_of(messages: Iterable[Message]) -> list[Route]:
    """The written routes of those who were told, or are about to be."""
    return directory.merged(
        Route(each.channel, each.address, each.recipient, each.audience, tuple(each.bodies))
        for each in messages
        if each.channel is not Channel.VOICE and each.status in (*UNSENT, *GONE_OUT)
    )


def send_briefing(
    tx: Transaction,
    record_id: int,
    name: str,
    routes: list[Route],
    briefing: Briefing,
    *,
    round: str = "",
    urgent: bool = False,
    meets: str | None = None,
    **context: Any,
) -> None:
    link_to = links_for(tx, record_id, routes)
    drafts = []
    for route in routes:
        link = link_to[route.address]
        words = brief(tx, name, route.channel, briefing, link=link, route=route, **context)
        drafts.append(Draft(route, words, urgent, meets))
    queue.enqueue(tx, record_id, name, drafts, round=round)


def links_for(tx: Transaction, record_id: int, routes: list[Route]) -> dict[str, str]:
    """Each address has a link of its own to the details, which needs no sign-in."""
    tokens = links.tokens_for(tx, record_id, LINK_PURPOSE, (route.address for route in routes))
    return {address: tx.site.url(f"/p/{token}") for address, token in tokens.items()}
