"""Sending an alert, and later news of it."""

from collections.abc import Collection, Iterable
from datetime import timedelta
from typing import Any

import msgspec

from service import limits
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import private_links
from service.core.obligations import timers
from service.core.outbox import queue
from service.core.outbox.blocked_addresses import has_stopped
from service.core.outbox.models import Audience, Message, Rank
from service.core.outbox.queue import Draft, Route, Words
from service.core.providers.sending import Channel
from service.releases.alerts.briefing import Briefing, brief, summary_parts
from service.releases.alerts.models import Alert, Page
from service.town.contacts import directory
from workflows.common.text import to_gsm

ALERT = "alert"
CALLED_OFF, LOWERED = "called_off", "lowered"
#: The texts that hold what a summary's first has no room for.
CONTINUED = "summary_continued"
OUTFALL_CHANGED = "outfall_changed"
ESCALATE = "escalate"
LINK_PURPOSE = "page"
#: Older news than this is told once, and nobody is woken for it a second time.
WORTH_WAKING_FOR = timedelta(days=1)
#: Escalation is over by then, so a repeat that comes later was held up.
_REPEATS_ARE_LATE_AFTER = timedelta(hours=1)


def open_alert(tx: Transaction, record_id: int, briefing: Briefing, meets: str | None) -> Alert:
    """An alert that had ended begins again, and earlier acknowledgements no longer count."""
    earlier = tx.session.get(Alert, record_id)
    if earlier:
        rebrief(tx, earlier, briefing)
        briefing = earlier.briefing
        earlier.pages.clear()
        tx.session.flush()
        # The new alert would overtake these, and they would seem to be about it.
        queue.cancel(tx, record_id, Message.cause.in_((CALLED_OFF, LOWERED)))
    alert = earlier or Alert(id=record_id, pages=[])
    alert.stored_briefing, alert.meets = msgspec.to_builtins(briefing), meets
    alert.opened_at = tx.now
    alert.ended_at = alert.ending = alert.ended_by = None
    tx.session.add(alert)
    return alert


def rebrief(tx: Transaction, alert: Alert, briefing: Briefing) -> None:
    """Later pages give these facts. If they make a named outfall wrong, all who were told hear."""
    before = alert.briefing
    told = before.outfall or before.outfall_told
    # At the same point, no name may only mean that this process has yet to work it out.
    has_moved = (briefing.point, briefing.doubt) != (before.point, before.doubt)
    is_wrong = told and told != briefing.outfall and (briefing.outfall or has_moved)
    kept = msgspec.structs.replace(briefing, outfall_told="" if is_wrong else told)
    alert.stored_briefing = msgspec.to_builtins(kept)
    if not is_wrong:
        return
    sent = (each for each in queue.messages_of(tx, alert.id) if each.audience is Audience.OFFICE)
    is_fresh = tx.now - briefing.news_at <= WORTH_WAKING_FOR
    send_briefing(
        tx,
        alert.id,
        OUTFALL_CHANGED,
        routes_of(tx, (each for each in sent if each.cause == ALERT or told in each.text)),
        briefing,
        round=f"{alert.record.journal_length}/{told}",
        urgent=is_fresh,
        rank=Rank.ALERT if is_fresh else Rank.PAPERWORK,
        story="",
        was=told,
        instead=briefing.outfall,
    )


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
    briefing, link_to = alert.briefing, links_for(tx, alert.id, routes)
    is_news = not again or briefing.is_late or tx.now - briefing.news_at > _REPEATS_ARE_LATE_AFTER
    drafts = []
    for route in routes:
        link = link_to[route.address]
        words = brief(tx, ALERT, route.channel, briefing, link=link, route=route, again=again)
        rank = _rank(tx, briefing, route, again=again)
        drafts.append(
            Draft(
                route,
                words,
                urgent=True,
                meets=alert.meets,
                rank=rank,
                news_at=briefing.news_at if is_news else None,
                is_late=briefing.is_late,
            )
        )
    queue.enqueue(tx, alert.id, ALERT, drafts, round=round)
    _continue_summary(tx, alert, [each for each in drafts if each.route.channel is Channel.SMS])


def _rank(tx: Transaction, briefing: Briefing, route: Route, *, again: bool) -> Rank:
    if briefing.hazard_class == "drill" or not tx.town.answered_for(route.bodies):
        return Rank.ALERT
    return Rank.FIRST_PAGE if tx.town.escalation.lead in route.bodies and not again else Rank.PAGE


def _continue_summary(tx: Transaction, alert: Alert, firsts: list[Draft]) -> None:
    """Each phone gets the rest of the list once, however often it is paged."""
    rest = summary_parts(alert.briefing.members)[1:]
    texted, left = rest[: limits.TEXTS_PER_SUMMARY - 1], rest[limits.TEXTS_PER_SUMMARY - 1 :]
    for number, lines in enumerate(texted, 1):
        more = sum(map(len, left)) if number == len(texted) else 0
        words = Words(
            to_gsm(say("alerts.continued", reference=alert.reference, lines=lines, left=more))
        )
        drafts = (
            Draft(first.route, words, urgent=True, rank=max(first.rank, Rank.PAGE))
            for first in firsts
        )
        queue.enqueue(tx, alert.id, CONTINUED, drafts, round=str(number))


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
    """How to reach those who were told, or soon will be. A call is the last resort.

    Whoever answers for the body now hears in place of an address that is no longer a contact's.
    """
    told, orphaned = [], []
    for each in messages:
        if not is_contact(tx, each.address):
            orphaned += each.bodies if each.is_live else []
        elif not has_stopped(tx, each.channel, each.address):
            told.append(each)
    written = [each for each in told if each.channel is not Channel.VOICE and each.is_live]
    reached = {each.recipient for each in written}
    called = [
        each
        for each in told
        if each.channel is Channel.VOICE and each.sent_at and each.recipient not in reached
    ]
    return directory.merged([*map(queue.route_of, written + called), *on_watch(tx, orphaned)])


def is_contact(tx: Transaction, address: str) -> bool:
    return bool(tx.once(directory.with_address, address))


def on_watch(tx: Transaction, bodies: Iterable[str]) -> list[Route]:
    """Those on duty now. Only someone who has no other way is called."""
    people = (person for body in dict.fromkeys(bodies) for person in directory.first_step(tx, body))
    return [
        route
        for person in people
        for route in [r for r in person.routes if r.channel is not Channel.VOICE] or person.routes
    ]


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
    rank: Rank | None = None,
    **context: Any,
) -> None:
    link_to, drafts = links_for(tx, record_id, routes), []
    rank = rank or (Rank.UPDATE if urgent else Rank.NOTICE)
    for route in routes:
        link = link_to[route.address]
        words = brief(tx, name, route.channel, briefing, link=link, route=route, **context)
        drafts.append(Draft(route, words, urgent, meets, rank=rank))
    queue.enqueue(tx, record_id, name, drafts, round=round)


def links_for(tx: Transaction, record_id: int, routes: list[Route]) -> dict[str, str]:
    """Each address has a link of its own to the details, which needs no sign-in."""
    addresses = (route.address for route in routes)
    tokens = private_links.tokens_for(tx, record_id, LINK_PURPOSE, addresses)
    return {address: tx.url(f"/p/{token}") for address, token in tokens.items()}
