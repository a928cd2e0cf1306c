"""Writing to whoever filed, and to the desk.

Anyone can type any address into a public form. So a message to a filer holds nothing that was
typed, and a receipt comes out of the same ration as a spill reporter's.
"""

from datetime import timedelta

import sqlalchemy as sa

from service import limits
from service.core.installation import Transaction
from service.core.journal import entries, private_links
from service.core.outbox import queue
from service.core.outbox.blocked_addresses import has_stopped
from service.core.outbox.models import Audience, Message
from service.core.outbox.queue import Draft, Route
from service.core.providers.sending import Channel
from service.enforcement.exemptions.models import Filing
from service.releases.send_limits import may_write
from service.town.contacts.directory import letter_routes
from service.town.contacts.office_hours import decent_hour, send_letter
from workflows.common.addresses import is_textable
from workflows.town.profile import Via

LINK_PURPOSE = "exemption"
FILER = "the sender"
_RECEIPT = "exemption_receipt"


def private_path(tx: Transaction, filing: Filing, holder: str = "") -> str:
    return (
        f"/exemptions/r/{private_links.tokens_for(tx, filing.id, LINK_PURPOSE, [holder])[holder]}"
    )


def send_receipt(tx: Transaction, filing: Filing) -> None:
    is_typed = filing.via is Via.WEB
    for channel, address in _addresses(tx, filing):
        if is_typed and not _is_within_ration(tx, address):
            entries.append(tx, filing.id, "receipt_withheld", entries.SYSTEM, channel=channel)
            continue
        route = Route(channel, address, FILER, Audience.TYPED if is_typed else Audience.REPORTER)
        queue.enqueue(tx, filing.id, _RECEIPT, [Draft(route, _words(tx, filing, route))])


def send_outcome(tx: Transaction, filing: Filing) -> None:
    """Unrationed, since only staff can cause it."""
    for channel, address in _addresses(tx, filing):
        route = Route(channel, address, FILER, Audience.REPORTER)
        draft = Draft(route, _words(tx, filing, route), not_before=decent_hour(tx, channel))
        queue.enqueue(tx, filing.id, "exemption_outcome", [draft], round=filing.state)


def tell_desk(tx: Transaction, filing: Filing) -> None:
    routes = letter_routes(tx, [tx.town.desk])
    send_letter(tx, filing.id, "exemption_for_desk", routes, {"filing": filing}, round=filing.state)


def take_back_unsent(tx: Transaction, filing: Filing) -> None:
    """A text that waits for the morning must not bring news that no longer holds."""
    queue.cancel(tx, filing.id, Message.audience != Audience.OFFICE)


def mute(tx: Transaction, filing: Filing) -> None:
    if not filing.muted:
        filing.muted = True
        take_back_unsent(tx, filing)
        entries.append(tx, filing.id, "filing_muted", FILER)


def _words(tx: Transaction, filing: Filing, route: Route) -> queue.Words:
    link = tx.url(private_path(tx, filing, route.address))
    return queue.compose(tx, "exemption_status", route.channel, filing=filing, link=link)


def _addresses(tx: Transaction, filing: Filing) -> list[tuple[Channel, str]]:
    phone = filing.phone if filing.phone and is_textable(filing.phone) else ""
    return [
        (channel, address)
        for channel, address in ((Channel.SMS, phone), (Channel.EMAIL, filing.email))
        if address and not filing.muted and not has_stopped(tx, channel, address)
    ]


def _is_within_ration(tx: Transaction, address: str) -> bool:
    today = sa.select(sa.func.count()).where(
        Message.audience == Audience.TYPED,
        Message.created_at > tx.now - timedelta(days=1),
        Message.cause == _RECEIPT,
    )
    is_room = tx.session.execute(today).scalar_one() < limits.EXEMPTION_RECEIPTS_PER_DAY
    return is_room and may_write(tx, address)
