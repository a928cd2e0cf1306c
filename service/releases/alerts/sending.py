"""Sending an alert, and later news of it."""

from collections.abc import Collection, Iterable
from datetime import timedelta
from typing import Any

import msgspec

from service.core.installation import Transaction
from service.core.journal import private_links
from service.core.obligations import timers
from service.core.outbox import queue
from service.core.outbox.blocked_addresses import has_stopped
from service.core.outbox.models import Message
from service.core.outbox.queue import Draft, Route
from service.core.providers.sending import Channel
from service.releases.alerts.briefing import Briefing, brief
from service.releases.alerts.models import Alert, Page
from service.town.contacts import directory

ALERT = "alert"
ESCALATE = "escalate"
LINK_PURPOSE = "page"


def open_alert(tx: Transaction, record_id: int, briefing: Briefing, meets: str | None) -> Alert:
    """An alert that had ended begins again, and earlier acknowledgements no longer count."""
    earlier = tx.session.get(Alert, record_id)
    if earlier:
        earlier.pages.clear()
        tx.session.flush()
    alert = earlier or Alert(id=record_id, pages=[])
    alert.stored_briefing, alert.meets = msgspec.to_builtins(briefing), meets
    alert.opened_at = tx.now
    alert.ended_at = alert.ending = alert.ended_by = None
    tx.session.add(alert)
    return alert


def page(tx: Transaction, alert: Alert, bodies: Collection[str]) -> None:
    """The first step of each body. One that is only copied, like the Fire Chief, has no page."""
    rule = tx.town.escalation
    copied = {copy for body in tx.town.bodies for copy in tx.town.copied(body)}
    for body in bodies:
        required = body in rule.must_acknowledge
        step = min(directory.on_duty(tx, body), default=0)
        if not required and (body in copied or not step):
            continue
        if not (row := alert.page_of(body)):
            row = Page(position=len(alert.pages), body=body, must_acknowledge=required)
            alert.pages.append(row)
        row.step, row.repeats = step, 0
        if required and not row.acknowledged_at:
            row.escalate_at = tx.now + timedelta(minutes=rule.step_minutes)
    send_alert(tx, alert, directory.alert_routes(tx, bodies), alert.first_round)
    arm(tx, alert)


def send_alert(
    tx: Transaction, alert: Alert, routes: list[Route], round: str, *, again: bool = False
) -> None:
    send_about(tx, alert, ALERT, routes, round, meets=alert.meets, again=again)


def send_about(
    tx: Transaction, alert: Alert, name: str, routes: list[Route], round: str, **context: Any
) -> None:
    """Every message about an alert is urgent."""
    send_briefing(tx, alert.id, name, routes, alert.briefing, round=round, urgent=True, **context)


def arm(tx: Transaction, alert: Alert) -> None:
    if waiting := [row.escalate_at for row in alert.pages if row.escalate_at]:
        timers.set_timer(tx, alert.id, ESCALATE, min(waiting))
    else:
        timers.clear_timers(tx, alert.id, ESCALATE)


def messages_of(tx: Transaction, alert: Alert) -> list[Message]:
    found = queue.messages_of(tx, alert.id, ALERT)
    return [message for message in found if message.created_at >= alert.opened_at]


def pages_for(tx: Transaction, alert: Alert, bodies: Iterable[str]) -> list[Page]:
    """The pages that someone of these bodies answers. The Fire Chief answers Fire's."""
    own = set(bodies)
    return [row for row in alert.pages if own & {row.body, *tx.town.copied(row.body)}]


def routes_of(tx: Transaction, messages: Iterable[Message]) -> list[Route]:
    """How to reach those who were told, or soon will be. A call is the last resort."""
    told = [each for each in messages if not has_stopped(tx, each.channel, each.address)]
    written = [each for each in told if each.channel is not Channel.VOICE and each.is_live]
    reached = {each.recipient for each in written}
    called = [
        each
        for each in told
        if each.channel is Channel.VOICE and each.sent_at and each.recipient not in reached
    ]
    return directory.merged(map(queue.route_of, written + called))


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
    addresses = (route.address for route in routes)
    tokens = private_links.tokens_for(tx, record_id, LINK_PURPOSE, addresses)
    return {address: tx.url(f"/p/{token}") for address, token in tokens.items()}
