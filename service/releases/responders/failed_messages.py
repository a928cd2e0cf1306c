"""When a message fails: try another way at once, and tell whoever can mend it."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import takewhile

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.obligations.timers import Due
from service.core.outbox import blocked_addresses, queue, refused_channels
from service.core.outbox.models import BY_RELAY, UNSENT, Audience, Message, Status
from service.core.outbox.queue import Route, Words
from service.core.outbox.refused_channels import RefusedChannel
from service.core.providers.configured import RELAY, provider_of, set_up
from service.core.providers.sending import Channel, Fault
from service.core.providers.twilio_codes import TOO_MANY_CALLS, UNKNOWN_NUMBER
from service.releases.alerts import escalation, sending
from service.releases.alerts.acknowledgements import LEAD_SILENT
from service.releases.alerts.admin_warnings import WARNING, warn_administrator, working_routes
from service.releases.alerts.models import Alert, Page
from service.releases.deadlines import sync_deadlines
from service.releases.delivery_status import is_held_up, lead_is_silent
from service.releases.lookup import releases_under
from service.releases.models import Release
from service.town.contacts import directory

#: A carrier must call a number unknown for this long before it is believed.
UNKNOWN_FOR = timedelta(hours=12)
_AGAIN = "/again"
_TO_ADMINISTRATOR = (escalation.UNANSWERED, Audience.STAFF)
_WORTH_REPEATING_FOR = timedelta(minutes=15)


def on_failure(tx: Transaction, due: Due) -> None:
    """The message has failed, or is held up: refused and waiting, or deferred."""
    message = tx.session.get_one(Message, int(due.key))
    if not message.fault:
        return
    _warn(tx, message)
    has_failed = message.status is Status.FAILED
    is_dead_end = has_failed and _is_dead_end(tx, message)
    if is_dead_end:
        block_address(tx, message.channel, message.address, message.fault, message.fault_detail)
    if has_failed and not message.withdrawn:
        _hand_to_relay(tx, message)
    if message.cause == WARNING or (message.cause, message.audience) == _TO_ADMINISTRATOR:
        _warn_another_way(tx, message)
    elif message.audience is Audience.OFFICE and (has_failed or _cannot_wait(message)):
        _try_another_way(tx, message)
    elif _is_worth_repeating(tx, message):
        _send_again(tx, message)
    for release in releases_under(tx, message.record_id) if has_failed else ():
        for row in release.correspondents:
            if row.address == message.address and is_dead_end and message.fault is Fault.PERMANENT:
                row.muted = True
        # A notice that had counted as given may now be owed again.
        sync_deadlines(tx, release)


def _warn(tx: Transaction, message: Message) -> None:
    was_known = message.channel in refused_channels.standing(tx)
    refusal = refused_channels.note_failure(tx, message)
    if refusal and not (was_known and message.cause == WARNING):
        warn_of_refusal(tx, refusal)
    elif message.fault in (Fault.TECHNICAL, Fault.REJECTED) and message.cause != WARNING:
        detail = message.fault_detail or ""
        warn_administrator(tx, "turned_down", about=detail, detail=detail)


def warn_of_refusal(tx: Transaction, refusal: RefusedChannel) -> None:
    """One fault in Twilio's account stops both texts and calls, and makes one warning."""
    provider, detail = provider_of(tx.installation.settings, refusal.channel), refusal.detail
    warn_administrator(tx, "provider", about=detail, provider=provider, refusal=refusal)


def _is_dead_end(tx: Transaction, message: Message) -> bool:
    """A mark only flags a contact, but it stops what is sent to anyone else."""
    if message.fault_detail != UNKNOWN_NUMBER or message.audience is Audience.OFFICE:
        return message.fault in (Fault.PERMANENT, Fault.OPTED_OUT)
    theirs = sa.select(Message).filter_by(channel=message.channel, address=message.address)
    ended = theirs.where(Message.status.in_((Status.DELIVERED, Status.FAILED)))
    latest = tx.session.scalars(ended.order_by(Message.id.desc()).limit(20)).all()
    unknown = takewhile(lambda each: each.fault_detail == UNKNOWN_NUMBER, latest)
    sent_at = message.sent_at or tx.now
    return any(sent_at - (each.sent_at or each.created_at) >= UNKNOWN_FOR for each in unknown)


def _cannot_wait(message: Message) -> bool:
    """A notice that the bylaw requires does not wait for the town's account to be mended."""
    is_owed = bool(message.meets) and message.fault is Fault.TECHNICAL
    return message.is_live and (message.urgent or is_owed)


def _is_on_its_way(tx: Transaction, message: Message) -> bool:
    return message.is_live and not is_held_up(tx, message)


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


def _warn_another_way(tx: Transaction, message: Message) -> None:
    same = _of_its_round(tx, message)
    if message.status is not Status.CANCELLED and not any(_is_on_its_way(tx, m) for m in same):
        tried = {(each.channel, each.address) for each in same}
        untried = (r for r in working_routes(tx) if (r.channel, r.address) not in tried)
        if other := next(untried, None):
            _resend(tx, message, other, _reworded(tx, message, other), _first_try(message))
    if _is_worth_repeating(tx, message):
        _send_again(tx, message)


def _try_another_way(tx: Transaction, message: Message) -> None:
    alert = tx.session.get(Alert, message.record_id) if message.cause == sending.ALERT else None
    pages = sending.pages_for(tx, alert, message.bodies) if alert else []
    if alert and (alert.ended_at or (pages and all(page.acknowledged_at for page in pages))):
        return
    must_wake = any(page.escalate_at for page in pages)
    if other := _other_route(tx, message, must_wake=must_wake):
        if alert:
            sending.send_alert(tx, alert, [other], _first_try(message))
        else:
            _resend(tx, message, other, _reworded(tx, message, other), _first_try(message))
    _send_again(tx, message)
    # A text or call that Twilio will not yet take would fare no better at the next step.
    if alert and (message.status not in UNSENT or message.channel is Channel.EMAIL):
        firsts = (each for each in sending.messages_of(tx, alert) if _AGAIN not in each.round)
        live = [each for each in firsts if _is_on_its_way(tx, each)]
        for page in pages:
            if page.body in message.bodies and not _can_wake(tx, page, live, message):
                escalation.hurry(tx, alert, page)


def _first_try(message: Message) -> str:
    return message.round.removesuffix(BY_RELAY).removesuffix(_AGAIN)


def _hand_to_relay(tx: Transaction, message: Message) -> None:
    """SendGrid took it, and then dropped it or was blocked, through no fault of the address."""
    was_taken = message.channel is Channel.EMAIL and message.sent_at and not message.is_relayed
    is_blameless = message.fault in (Fault.TECHNICAL, Fault.REJECTED)
    if was_taken and is_blameless and RELAY in set_up(tx.installation.settings):
        draft = replace(queue.draft_of(message), attachment_ids=tuple(message.attachment_ids))
        queue.enqueue(tx, message.record_id, message.cause, [draft], round=message.round + BY_RELAY)


def _of_its_round(tx: Transaction, message: Message) -> list[Message]:
    same = {"record_id": message.record_id, "cause": message.cause, "round": _first_try(message)}
    return list(tx.session.scalars(sa.select(Message).filter_by(**same)))


def _is_worth_repeating(tx: Transaction, message: Message) -> bool:
    """Outside the offices, only what is awaited just now, by someone who is known to want it."""
    is_awaited = message.urgent or message.cause in (WARNING, "receipt")
    if message.cause == LEAD_SILENT:
        is_awaited = lead_is_silent(tx, tx.session.get_one(Release, message.record_id))
    is_fresh = tx.now - message.created_at < _WORTH_REPEATING_FOR
    return is_awaited and is_fresh and message.audience is not Audience.TYPED


def _send_again(tx: Transaction, message: Message) -> None:
    """A phone that was off may be on in a minute, and a full queue or line may have room."""
    is_brief = message.status is Status.FAILED and message.fault is Fault.TEMPORARY
    is_call = message.channel is Channel.VOICE
    if is_call and message.fault_detail != TOO_MANY_CALLS:
        return
    if is_brief and not message.round.endswith(_AGAIN):
        route, round = queue.route_of(message), message.round + _AGAIN
        words = Words(message.text, language=message.language)
        _resend(tx, message, route, words, round, tx.now + timedelta(minutes=1))


def _other_route(tx: Transaction, message: Message, *, must_wake: bool) -> Route | None:
    """An untried channel of the same person, unless one that will do is already on its way."""
    tried = {(each.channel, each.address): each for each in _of_its_round(tx, message)}
    live = {key for key, each in tried.items() if _is_on_its_way(tx, each)}

    def order(route: Route) -> tuple[bool, bool]:
        # Someone who has to be woken is called before they are written to.
        is_too_quiet = must_wake and route.channel is Channel.EMAIL
        return not refused_channels.works(tx, route.channel), is_too_quiet

    for person in directory.with_address(tx, message.address):
        going = [route for route in person.every_route if (route.channel, route.address) in live]
        if any(not must_wake or route.channel is not Channel.EMAIL for route in going):
            return None
        for route in sorted(person.every_route, key=order):
            if (route.channel, route.address) not in tried:
                return replace(route, bodies=tuple(message.bodies))
    return None


def _can_wake(tx: Transaction, page: Page, live: list[Message], failed: Message) -> bool:
    """Whether the present step still has a text or call out. An e-mail wakes nobody."""
    people = directory.on_duty(tx, page.body).get(page.step, [])
    addresses = {route.address for person in people for route in person.every_route}
    theirs = [each for each in live if each.address in addresses]
    if failed.channel is Channel.EMAIL or (people and failed.address not in addresses):
        return bool(theirs)
    return any(each.channel is not Channel.EMAIL for each in theirs)


def _reworded(tx: Transaction, message: Message, route: Route) -> Words:
    if message.cause == WARNING:
        said = _warning_in(tx, message)
        return queue.compose(tx, WARNING, route.channel, kind="passed_on", said=said)
    links = re.findall(rf"{re.escape(tx.installation.settings.public_url)}/\S+", message.text)
    if (not links or "/p/" in links[-1]) and message.record.kind != "town":
        links = [sending.links_for(tx, message.record_id, [route])[route.address]]
    return queue.compose(
        tx,
        "rerouted",
        route.channel,
        reference=message.record.reference,
        gist=message.subject or queue.spoken(message.text).removesuffix(queue.key_prompt(tx)),
        link=links[-1] if links else "",
    )


def _warning_in(tx: Transaction, message: Message) -> str:
    """Its own sentences, without what each channel puts before and after them."""
    said = message.text.removesuffix(queue.key_prompt(tx)).split(tx.url("/staff"))[0]
    return said.removeprefix(tx.phrase("warnings", "attention")).strip()


def _resend(
    tx: Transaction,
    message: Message,
    route: Route,
    words: Words,
    round: str,
    at: datetime | None = None,
) -> None:
    draft = replace(queue.draft_of(message), route=route, words=words, not_before=at)
    queue.enqueue(tx, message.record_id, message.cause, [draft], round=round)
