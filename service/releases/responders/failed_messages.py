"""When a message fails: try another way at once, and tell whoever can mend it."""

import re
from dataclasses import replace
from datetime import timedelta

from service.core.installation import Transaction
from service.core.obligations.timers import Due
from service.core.outbox import blocked_addresses, queue
from service.core.outbox.models import Audience, Message, Status
from service.core.outbox.queue import Route, Words
from service.core.providers.sending import Channel, Fault
from service.releases.alerts import escalation, sending
from service.releases.alerts.acknowledgements import LEAD_SILENT
from service.releases.alerts.admin_warnings import WARNING, warn_administrator
from service.releases.alerts.models import Alert, Page
from service.releases.deadlines import sync_deadlines
from service.releases.delivery_status import lead_is_silent
from service.releases.lookup import releases_under
from service.releases.models import Release
from service.town.contacts import directory

_AGAIN = "/again"
_WORTH_REPEATING_FOR = timedelta(minutes=15)


def on_failure(tx: Transaction, due: Due) -> None:
    message = tx.session.get_one(Message, int(due.key))
    if message.fault in (Fault.TECHNICAL, Fault.REJECTED) and message.cause != WARNING:
        detail = message.fault_detail or ""
        warn_administrator(tx, "provider", about=detail, detail=detail)
    if message.status is not Status.FAILED:
        return
    if message.fault in (Fault.PERMANENT, Fault.OPTED_OUT):
        assert message.fault
        block_address(tx, message.channel, message.address, message.fault, message.fault_detail)
    if message.audience is Audience.OFFICE:
        _try_another_way(tx, message)
    elif _is_worth_repeating(tx, message):
        _text_again(tx, message)
    for release in releases_under(tx, message.record_id):
        for row in release.correspondents:
            if row.address == message.address and message.fault is Fault.PERMANENT:
                row.muted = True
        # A notice that had counted as given may now be owed again.
        sync_deadlines(tx, release)


def block_address(
    tx: Transaction, channel: Channel, address: str, fault: Fault, detail: str | None
) -> None:
    people = directory.with_address(tx, address)
    if blocked_addresses.mark(tx, channel, address, fault, detail or "") and people:
        directory.announce_change(tx)
        warn_administrator(
            tx,
            "dead_end",
            about=f"{channel} {address}",
            person=people[0],
            channel=channel,
            address=address,
            detail=detail,
        )


def _try_another_way(tx: Transaction, message: Message) -> None:
    alert = tx.session.get(Alert, message.record_id) if message.cause == sending.ALERT else None
    pages = sending.pages_for(tx, alert, message.bodies) if alert else []
    if alert and (alert.ended_at or (pages and all(page.acknowledged_at for page in pages))):
        return
    must_wake = any(page.escalate_at for page in pages)
    first_try = message.round.removesuffix(_AGAIN)
    of_its_cause = queue.messages_of(tx, message.record_id, message.cause)
    same = [each for each in of_its_cause if each.round == first_try]
    if other := _other_route(tx, message, same, must_wake=must_wake):
        if alert:
            sending.send_alert(tx, alert, [other], first_try)
        else:
            _resend(tx, message, other, _reworded(tx, message, other), first_try)
    _text_again(tx, message)
    if alert:
        live = [m for m in sending.messages_of(tx, alert) if m.is_live and _AGAIN not in m.round]
        for page in pages:
            if page.body in message.bodies and not _can_wake(tx, page, live, message):
                escalation.hurry(tx, alert, page)


def _is_worth_repeating(tx: Transaction, message: Message) -> bool:
    """Outside the offices, only what is awaited just now, by someone who is known to want it."""
    is_awaited = message.urgent or message.cause in (WARNING, "receipt")
    if message.cause == LEAD_SILENT:
        is_awaited = lead_is_silent(tx, tx.session.get_one(Release, message.record_id))
    is_fresh = tx.now - message.created_at < _WORTH_REPEATING_FOR
    return is_awaited and is_fresh and message.audience is not Audience.TYPED


def _text_again(tx: Transaction, message: Message) -> None:
    """A phone that was off may be on in a minute, and a full queue may have room."""
    is_brief = message.channel is Channel.SMS and message.fault is Fault.TEMPORARY
    if is_brief and not message.round.endswith(_AGAIN):
        route, round = queue.route_of(message), message.round + _AGAIN
        _resend(tx, message, route, Words(message.text), round, in_minutes=1)


def _other_route(
    tx: Transaction, message: Message, same: list[Message], *, must_wake: bool
) -> Route | None:
    """An untried channel of the same person, unless one that will do is already on its way."""
    for person in directory.with_address(tx, message.address):
        routes = person.routes + person.spare
        tried = {(each.channel, each.address): each for each in same}
        live = [r for r in routes if (m := tried.get((r.channel, r.address))) and m.is_live]
        if any(not must_wake or route.channel is not Channel.EMAIL for route in live):
            return None
        # Someone who has to be woken is called before they are written to.
        for route in sorted(routes, key=lambda each: must_wake and each.channel is Channel.EMAIL):
            if (route.channel, route.address) not in tried:
                return replace(route, bodies=tuple(message.bodies))
    return None


def _can_wake(tx: Transaction, page: Page, live: list[Message], failed: Message) -> bool:
    """Whether the present step still has a text or call out. An e-mail wakes nobody."""
    people = directory.on_duty(tx, page.body).get(page.step, [])
    addresses = {route.address for person in people for route in person.routes + person.spare}
    theirs = [each for each in live if each.address in addresses]
    if failed.channel is Channel.EMAIL or (people and failed.address not in addresses):
        return bool(theirs)
    return any(each.channel is not Channel.EMAIL for each in theirs)


def _reworded(tx: Transaction, message: Message, route: Route) -> Words:
    links = re.findall(rf"{re.escape(tx.installation.settings.public_url)}/\S+", message.text)
    if not links and message.record.kind != "town":
        links = [sending.links_for(tx, message.record_id, [route])[route.address]]
    return queue.compose(
        tx,
        "rerouted",
        route.channel,
        reference=message.record.reference,
        gist=message.subject or queue.spoken(message.text).removesuffix(queue.key_prompt(tx)),
        link=links[-1] if links else "",
    )


def _resend(
    tx: Transaction, message: Message, route: Route, words: Words, round: str, in_minutes: int = 0
) -> None:
    at = tx.now + timedelta(minutes=in_minutes)
    draft = replace(queue.draft_of(message), route=route, words=words, not_before=at)
    queue.enqueue(tx, message.record_id, message.cause, [draft], round=round)
