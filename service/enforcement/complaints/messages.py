"""Word of a complaint to the desk, and a receipt to whoever made it."""

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries, private_links
from service.core.journal.records import town_record
from service.core.outbox import queue
from service.core.outbox.blocked_addresses import has_stopped
from service.core.outbox.models import Audience
from service.core.outbox.queue import Route
from service.core.providers.sending import Channel
from service.enforcement.complaints.models import Complaint
from service.releases.alert_bundling import FLOOD
from service.releases.reporter_messages import has_had_its_share, may_write
from service.town.contacts.directory import letter_routes
from workflows.common.addresses import is_textable

LINK_PURPOSE = "complainant"


def private_path(tx: Transaction, complaint: Complaint, holder: str = "") -> str:
    tokens = private_links.tokens_for(tx, complaint.id, LINK_PURPOSE, [holder])
    return f"/complain/r/{tokens[holder]}"


def tell_desk(tx: Transaction, complaint: Complaint) -> None:
    """In a flood every complaint still reaches the board, and the desk is told once an hour."""
    routes = letter_routes(tx, [tx.town.desk])
    complaint.in_flood = _is_flood(tx, complaint)
    if not routes:
        entries.append(tx, complaint.id, "complaint_untold", entries.SYSTEM)
    elif complaint.in_flood:
        entries.append(tx, complaint.id, "complaint_in_flood", entries.SYSTEM)
        queue.send(tx, town_record(tx).id, "complaint_flood", routes, round=f"{tx.now:%F %H}")
    else:
        queue.send(tx, complaint.id, "complaint_for_desk", routes, complaint=complaint)


def _is_flood(tx: Transaction, complaint: Complaint) -> bool:
    """Only those told singly count, so a noisy sender silences nobody else."""
    if not complaint.sender:
        return False
    others = sa.select(Complaint.sender).where(Complaint.id != complaint.id)
    told = others.where(Complaint.sender != "", ~Complaint.in_flood)
    return FLOOD.is_used_up(tx, complaint.sender, told, Complaint.received_at)


def send_receipt(tx: Transaction, complaint: Complaint, *, by_text: bool = False) -> None:
    """One message of fixed wording. It counts towards the same send limit as the spill form's."""
    if complaint.email and not by_text:
        channel, address = Channel.EMAIL, complaint.email
    elif complaint.wants_texts is not False and is_textable(complaint.phone):
        channel, address = Channel.SMS, complaint.phone
    else:
        return
    theirs = sa.select(Complaint.id).filter_by(sender=complaint.sender)
    is_too_many = complaint.in_flood or (complaint.sender and has_had_its_share(tx, theirs))
    if is_too_many or has_stopped(tx, channel, address) or not may_write(tx, address):
        entries.append(tx, complaint.id, "complaint_receipt_withheld", entries.SYSTEM)
        return
    routes = [Route(channel, address, "the complainant", Audience.TYPED)]
    reference, link = complaint.reference, tx.url(private_path(tx, complaint, address))
    queue.send(
        tx,
        complaint.id,
        "complaint_receipt",
        routes,
        language=complaint.language,
        reference=reference,
        link=link,
    )
