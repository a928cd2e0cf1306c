"""Who holds a private link to a release, and taking one back."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from flask import abort, make_response, render_template

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries, private_links, tokens
from service.core.journal.models import Link, Record
from service.core.outbox import queue
from service.core.outbox.blocked_addresses import has_stopped
from service.core.outbox.models import UNSENT, Audience, Status
from service.core.outbox.queue import Route
from service.core.providers.sending import Channel
from service.releases import reporter_messages
from service.releases.alerts import sending
from service.releases.models import Release
from service.town.contacts.directory import with_address

#: The holder of the link that a chasing letter prints.
LETTER = "letter"
FRESH_LINK = "fresh_link"


class HolderKind(StrEnum):
    REPORTER = "reporter"
    PARTY = "party"
    RESPONDER = "responder"
    BROWSER = "browser"
    LETTER = "letter"


@dataclass(frozen=True)
class Holding:
    """A link as staff may see it: without its token."""

    handle: str
    kind: HolderKind
    made_at: datetime
    address: str
    #: How it reached a responder.
    route: Route | None = None


def holdings(tx: Transaction, release: Release) -> list[Holding]:
    """A summary's links open this release too. One minted for a voice call was never given out."""
    found = [
        _of_correspondent(release, link)
        for link in private_links.live_links(tx, release.id, reporter_messages.LINK_PURPOSE)
    ]
    for record_id in dict.fromkeys((release.id, release.alert_id)):
        written = {
            each.address: queue.route_of(each)
            for each in queue.messages_of(tx, record_id)
            if each.channel is not Channel.VOICE
            if each.audience in (Audience.OFFICE, Audience.STAFF)
        }
        found += [
            _holding(link, HolderKind.RESPONDER, route)
            for link in private_links.live_links(tx, record_id, sending.LINK_PURPOSE)
            if (route := written.get(link.holder))
        ]
    return found


def _of_correspondent(release: Release, link: Link) -> Holding:
    if link.holder in ("", LETTER):
        return _holding(link, HolderKind.LETTER if link.holder else HolderKind.BROWSER)
    of_party = any(row.of_party for row in release.correspondents if row.address == link.holder)
    return _holding(link, HolderKind.PARTY if of_party else HolderKind.REPORTER)


def _holding(link: Link, kind: HolderKind, route: Route | None = None) -> Holding:
    address = "" if link.holder == LETTER else link.holder
    return Holding(private_links.handle_of(link), kind, link.created_at, address, route)


def revoke(
    tx: Transaction, release: Release, handle: str, actor: str, *, send_fresh: bool = False
) -> bool | None:
    """Returns whether a fresh link was queued, or None if this one was dead already.

    A leak is stopped even when its holder cannot be sent another.
    """
    link = private_links.by_handle(tx, {release.id, release.alert_id}, handle)
    if link and link.revoked_at:
        return None
    holding = next((each for each in holdings(tx, release) if each.handle == handle), None)
    if not (link and holding):
        raise Refusal("release_refusals.unknown_link")
    private_links.revoke(tx, link.record_id, link.purpose, link.holder)
    _replace_if_awaited(tx, link)
    is_sent = send_fresh and _send_fresh(tx, release, link, holding)
    name = holding.route.recipient if holding.route else ""
    whose = {"holder": holding.kind, "name": name, "address": holding.address}
    entries.append(tx, release.id, "link_revoked", actor, **whose, replaced=is_sent)
    return is_sent


def _replace_if_awaited(tx: Transaction, dead: Link) -> None:
    """An alert that is still waiting must go all the same, so its holder needs a successor."""
    messages = queue.messages_of(tx, dead.record_id)
    waiting = (each for each in messages if each.status in (*UNSENT, Status.HELD))
    if any(each.address == dead.holder and tokens.quotes(tx, each.text, dead) for each in waiting):
        private_links.tokens_for(tx, dead.record_id, dead.purpose, [dead.holder])


def _send_fresh(tx: Transaction, release: Release, dead: Link, holding: Holding) -> bool:
    if not (route := holding.route):
        to = [row for row in release.correspondents if row.address == holding.address]
        return bool(reporter_messages.write(tx, release, FRESH_LINK, to, round=holding.handle))
    has_left = route.audience is Audience.OFFICE and not with_address(tx, route.address)
    if has_left or has_stopped(tx, route.channel, route.address):
        return False
    queue.send(
        tx,
        dead.record_id,
        FRESH_LINK,
        [route],
        round=holding.handle,
        reference=tx.session.get_one(Record, dead.record_id).reference,
        link=sending.links_for(tx, dead.record_id, [route])[route.address],
        unproven=False,
    )
    return True


def link_or_404(tx: Transaction, purpose: str, token: str) -> Link:
    """Whoever opens a revoked link is told what to do, and nothing about the release."""
    link = private_links.find_link(tx, purpose, token)
    if not link and private_links.is_revoked(tx, purpose, token):
        is_responder = purpose == sending.LINK_PURPOSE
        page = render_template("pages/reporter/revoked.html", is_responder=is_responder)
        abort(make_response(page, 404))
    return link or abort(404)
