"""Writing to whoever sent a notice or request, and to the desk.

Anyone can type any address into a public form. So a message to a sender holds nothing that was
typed, and a receipt counts towards the same send limit as a spill reporter's.
"""

from datetime import timedelta

import sqlalchemy as sa

from service import limits
from service.core.installation import Transaction
from service.core.journal import entries, private_links
from service.core.outbox import queue
from service.core.outbox.blocked_addresses import has_stopped
from service.core.outbox.models import Audience, Message, Rank
from service.core.outbox.queue import Draft, Route, send_letter
from service.core.providers.sending import Channel
from service.enforcement.exemptions.models import Exemption
from service.releases import texting_consent
from service.releases.reporter_messages import may_write
from service.town.contacts.directory import letter_routes
from workflows.common.addresses import is_textable
from workflows.town.profile import Via

LINK_PURPOSE = "exemption"
SENDER = "the sender"
_RECEIPT = "exemption_receipt"


def private_path(tx: Transaction, exemption: Exemption, holder: str = "") -> str:
    tokens = private_links.tokens_for(tx, exemption.id, LINK_PURPOSE, [holder])
    return f"/exemptions/r/{tokens[holder]}"


def offers_texts(exemption: Exemption) -> bool:
    return not exemption.muted and texting_consent.may_offer(exemption, exemption.phone)


def agree_to_texts(tx: Transaction, exemption: Exemption) -> None:
    if offers_texts(exemption):
        texting_consent.choose(tx, exemption, True, SENDER)
        send_receipt(tx, exemption, only=Channel.SMS)


def send_receipt(tx: Transaction, exemption: Exemption, only: Channel | None = None) -> None:
    is_typed = exemption.via is Via.WEB
    for channel, address in addresses_of(tx, exemption):
        if only not in (None, channel):
            continue
        if is_typed and not _is_within_limits(tx, address):
            entries.append(tx, exemption.id, "receipt_withheld", entries.SYSTEM, channel=channel)
            continue
        route = Route(channel, address, SENDER, Audience.TYPED if is_typed else Audience.REPORTER)
        draft = Draft(route, _words(tx, exemption, route), rank=Rank.REPLY)
        queue.enqueue(tx, exemption.id, _RECEIPT, [draft])


def send_outcome(tx: Transaction, exemption: Exemption) -> None:
    """No send limit applies, since only staff can cause it."""
    for channel, address in addresses_of(tx, exemption):
        route = Route(channel, address, SENDER, Audience.REPORTER)
        draft = Draft(route, _words(tx, exemption, route), rank=Rank.PAPERWORK)
        queue.enqueue(tx, exemption.id, "exemption_outcome", [draft], round=_round(exemption))


def tell_desk(tx: Transaction, exemption: Exemption) -> None:
    routes, context = letter_routes(tx, [tx.town.desk]), {"exemption": exemption}
    send_letter(tx, exemption.id, "exemption_for_desk", routes, context, round=_round(exemption))


def take_back_unsent(tx: Transaction, exemption: Exemption) -> None:
    """A text that waits for the morning must not bring news that no longer holds."""
    queue.cancel(tx, exemption.id, Message.audience != Audience.OFFICE)


def mute(tx: Transaction, exemption: Exemption) -> None:
    if not exemption.muted:
        exemption.muted = True
        take_back_unsent(tx, exemption)
        entries.append(tx, exemption.id, "filing_muted", SENDER)


def _round(exemption: Exemption) -> str:
    """A state can come again, once a decision has been taken back."""
    return f"{exemption.state} {exemption.record.journal_length}"


def _words(tx: Transaction, exemption: Exemption, route: Route) -> queue.Words:
    link = tx.url(private_path(tx, exemption, route.address))
    return queue.compose(tx, "exemption_status", route.channel, exemption=exemption, link=link)


def addresses_of(tx: Transaction, exemption: Exemption) -> list[tuple[Channel, str]]:
    may_text = exemption.wants_texts is not False and is_textable(exemption.phone)
    phone = exemption.phone if may_text else ""
    return [
        (channel, address)
        for channel, address in ((Channel.SMS, phone), (Channel.EMAIL, exemption.email))
        if address and not exemption.muted and not has_stopped(tx, channel, address)
    ]


def _is_within_limits(tx: Transaction, address: str) -> bool:
    today = sa.select(sa.func.count()).where(
        Message.audience == Audience.TYPED,
        Message.created_at > tx.now - timedelta(days=1),
        Message.cause == _RECEIPT,
    )
    is_room = tx.session.execute(today).scalar_one() < limits.EXEMPTION_RECEIPTS_PER_DAY
    return is_room and may_write(tx, address)
