"""Writing to the reporter and the person responsible, without pestering a stranger.

Anyone can type any address into the public form. So every message to a reporter is fixed wording
that holds nothing they typed, and a typed address gets few until its owner is heard from.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from service import limits
from service.core.installation import Transaction
from service.core.journal import entries, private_links
from service.core.languages import ENGLISH
from service.core.obligations.ledger import obligations_of
from service.core.obligations.models import Obligation
from service.core.outbox import queue
from service.core.outbox.blocked_addresses import has_stopped
from service.core.outbox.models import Audience, Message, Rank
from service.core.outbox.queue import Draft, Route
from service.core.outbox.quotas import Quota
from service.core.providers.sending import Channel
from service.releases import texting_consent
from service.releases.agency_calls import calls_for
from service.releases.delivery_status import delivery_statuses
from service.releases.lookup import first_due, live_among
from service.releases.models import Correspondent, Release
from workflows.common.addresses import is_textable
from workflows.common.obligations import State
from workflows.releases.duties import CONFIRMATION


def has_had_its_share(tx: Transaction, their_records: sa.Select[int]) -> bool:
    """One visitor must not use up the day's messages, which everyone's receipts need."""
    today = sa.select(sa.func.count()).where(
        Message.audience == Audience.TYPED,
        Message.created_at > tx.now - timedelta(days=1),
        Message.record_id.in_(their_records),
    )
    return tx.session.execute(today).scalar_one() >= limits.TYPED_MESSAGES_PER_NETWORK_PER_DAY


def may_write(tx: Transaction, address: str) -> bool:
    disowned = sa.select(Correspondent.id).where(
        Correspondent.address == address,
        Correspondent.disowned_at > tx.now - timedelta(days=limits.DISOWNED_DAYS),
    )
    in_all, for_each = limits.TYPED_MESSAGES_PER_DAY, limits.TYPED_MESSAGES_PER_ADDRESS_PER_DAY
    quota = Quota(timedelta(days=1), in_all, for_each, _mailbox)
    typed = sa.select(Message.address).filter_by(audience=Audience.TYPED)
    is_used_up = quota.is_used_up(tx, address, typed, Message.created_at)
    return not is_used_up and not tx.session.scalar(disowned.limit(1))


def _mailbox(address: str) -> str:
    """pat+1@ and p.at@ commonly reach the same person as pat@."""
    local, at, domain = address.partition("@")
    return local.partition("+")[0].replace(".", "") + at + domain if at else address


LINK_PURPOSE = "reporter"


def private_path(tx: Transaction, release: Release, holder: str = "") -> str:
    return f"/r/{private_links.tokens_for(tx, release.id, LINK_PURPOSE, [holder])[holder]}"


def _is_partys(release: Release, holder: str) -> bool:
    row = next((each for each in release.correspondents if each.address == holder), None)
    if holder in ("", release.reporter_phone, release.reporter_email):
        return False
    # A letter's link has no address behind it, and goes to the party if one is named.
    return row.of_party if row else bool(release.party_name)


def language_for(release: Release, holder: str) -> str:
    """That of an address, or of whoever holds a private link."""
    return release.party_language if _is_partys(release, holder) else release.language


def set_language(tx: Transaction, release: Release, holder: str, code: str) -> None:
    """For all that is written to them from now on."""
    if code != language_for(release, holder):
        is_partys = _is_partys(release, holder)
        setattr(release, "party_language" if is_partys else "language", code)
        actor = "the person responsible" if is_partys else "the reporter"
        entries.append(tx, release.id, "language_changed", actor, language=code)


def add(
    release: Release, phone: str, email: str, *, unproven: bool = False, of_party: bool = False
) -> list[Correspondent]:
    """Any phone serves for calling back, but only an ordinary US number is texted."""
    usable = {Channel.SMS: phone if phone and is_textable(phone) else "", Channel.EMAIL: email}
    added = []
    for channel, address in usable.items():
        if not address:
            continue
        row = next((each for each in release.correspondents if each.address == address), None)
        if not row:
            row = Correspondent(channel=channel, address=address, reminders=0)
            release.correspondents.append(row)
            if of_party:
                release.party_language = ENGLISH
        row.of_party, row.unproven, row.muted, row.disowned_at = of_party, unproven, False, None
        added.append(row)
    return added


def readdress(
    tx: Transaction, release: Release, wrong: list[str], *, unproven: bool = False
) -> list[Correspondent]:
    """Forget the reporter's wrong addresses, with their links. Returns the new ones."""
    known = {row.address: row for row in release.correspondents}
    for address in filter(None, wrong):
        if row := known.get(address):
            if row.of_party:
                continue
            tx.session.delete(row)
            release.correspondents.remove(row)
        # The same address may be a responder's, whose alert must still go.
        theirs = Message.audience.in_((Audience.REPORTER, Audience.TYPED))
        queue.cancel(tx, release.id, Message.address == address, theirs)
        private_links.revoke(tx, release.id, LINK_PURPOSE, address)
    phone, email = (
        "" if address in known else address
        for address in (release.reporter_phone, release.reporter_email)
    )
    return add(release, phone, email, unproven=unproven)


def receipt_context(
    tx: Transaction, release: Release, obligations: list[Obligation]
) -> dict[str, Any]:
    owed = live_among(obligations, CONFIRMATION)
    confirmation = owed and first_due(tx, release, owed)
    return {
        "urgent": bool(release.urgent_since),
        "is_history": release.is_history,
        "delivery_statuses": delivery_statuses(tx, release),
        "calls": calls_for(tx, release),
        "confirmation": confirmation,
        "overdue": bool(confirmation and confirmation.state(tx.now) is State.OVERDUE),
        "lacks_its_day": release.lacks_its_day,
        "responsible": release.reporter_responsible,
    }


def send_receipts(
    tx: Transaction, release: Release, obligations: list[Obligation], to: list[Correspondent]
) -> None:
    if not (to := [row for row in to if row.address != release.call_only]):
        return
    reached = write(tx, release, "receipt", to, **receipt_context(tx, release, obligations))
    for row in to:
        if row not in reached:
            # It never got its link, so it gets no reminders either.
            row.muted = True
            entries.append(tx, release.id, "receipt_withheld", entries.SYSTEM, channel=row.channel)


def choose_texts(tx: Transaction, release: Release, wants_texts: bool, actor: str) -> bool:
    """Returns whether that changed their answer. Any text that is waiting is taken back."""
    is_changed = texting_consent.choose(tx, release, wants_texts, actor)
    if is_changed and release.call_only:
        theirs = Message.audience.in_((Audience.REPORTER, Audience.TYPED))
        queue.cancel(tx, release.id, Message.address == release.call_only, theirs)
    return is_changed


def text_receipt(tx: Transaction, release: Release) -> None:
    """For a reporter who has only now agreed to texts."""
    to = [row for row in release.correspondents if row.address == release.reporter_phone]
    send_receipts(tx, release, obligations_of(tx, release.id), to)


def write(
    tx: Transaction,
    release: Release,
    name: str,
    to: Iterable[Correspondent],
    /,
    *,
    round: str = "",
    at_once: bool = False,
    rank: Rank = Rank.REPLY,
    expires_at: datetime | None = None,
    **context: Any,
) -> list[Correspondent]:
    """Returns those to whom it was queued."""
    agreed = (row for row in to if row.address != release.call_only)
    reached = [row for row in agreed if is_open(tx, row) and _is_within_limits(tx, release, row)]
    drafts = []
    for row in reached:
        recipient = "the person responsible" if row.of_party else "the reporter"
        audience = Audience.TYPED if row.unproven else Audience.REPORTER
        words = queue.compose(
            tx,
            name,
            row.channel,
            language=language_for(release, row.address),
            reference=release.reference,
            link=tx.url(private_path(tx, release, row.address)),
            unproven=row.unproven,
            **context,
        )
        route = Route(row.channel, row.address, recipient, audience)
        drafts.append(Draft(route, words, at_once, rank=rank, expires_at=expires_at))
    queue.enqueue(tx, release.id, name, drafts, round=round)
    return reached


def _is_within_limits(tx: Transaction, release: Release, row: Correspondent) -> bool:
    if not row.unproven:
        return True
    theirs = sa.select(Release.id).filter_by(sender=release.sender)
    return may_write(tx, row.address) and not (release.sender and has_had_its_share(tx, theirs))


def is_open(tx: Transaction, row: Correspondent) -> bool:
    return not row.muted and not has_stopped(tx, row.channel, row.address)
