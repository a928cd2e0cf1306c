"""Erasing what other records repeat of a release that is being disposed of."""

import re
from collections.abc import Iterable, Sequence

import msgspec
import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Link
from service.core.journal.records import town_record
from service.core.outbox.models import DeadEnd, Message
from service.releases import flood_control
from service.releases.alerts.models import Alert
from service.releases.inbound_sms.models import Conversation, InboundText
from service.releases.models import Correspondent, Release
from service.town.contacts.models import Contact
from service.town.facilities.models import Facility, FacilityPerson


def erase_from_others(tx: Transaction, release: Release) -> None:
    """Their words go. To whom and when they were sent stays, as proof for the other records."""
    gone = tx.phrase("audits", "erased_words", reference=release.reference)
    names_it = re.compile(rf"{release.reference}(?!\d)").search
    facilities = sa.select(Facility.record_id).where(
        (Facility.id == release.facility_id) | (Facility.merged_into_id == release.facility_id)
    )
    holders = [town_record(tx).id, *(tx.session.scalars(facilities) if release.facility_id else ())]
    quoting = sa.select(Message).where(
        Message.record_id.in_(holders), Message.text.contains(release.reference)
    )
    messages = [each for each in tx.session.scalars(quoting) if names_it(each.text)]
    answering = sa.select(InboundText).where(
        InboundText.record_id.is_(None), InboundText.reply.contains(release.reference)
    )
    texts = [each for each in tx.session.scalars(answering) if names_it(each.reply)]
    if summary_id := release.record.bundled_in:
        _leave_summary(tx.session.get_one(Alert, summary_id), release)
        messages += tx.session.scalars(sa.select(Message).filter_by(record_id=summary_id))
        texts += tx.session.scalars(sa.select(InboundText).filter_by(record_id=summary_id))
    for message in messages:
        message.subject, message.text = gone if message.subject else "", gone
    for text in texts:
        text.reply = gone if text.reply else ""


def addresses_of(release: Release) -> set[str]:
    known = {row.address for row in release.correspondents}
    return (known | {release.reporter_phone, release.reporter_email}) - {""}


def forget_addresses(tx: Transaction, addresses: Iterable[str], audit_ids: Sequence[int]) -> None:
    """An address that nothing else knows goes altogether, with its stray texts.

    Twilio keeps its own list of the numbers that have replied STOP, and goes on refusing them.
    """
    for address in addresses:
        uses = (
            sa.exists().where(Correspondent.address == address),
            sa.exists().where(Conversation.sender == address),
            sa.exists().where(
                (FacilityPerson.phone == address) | (FacilityPerson.email == address)
            ),
            sa.exists().where((Contact.phone == address) | (Contact.email == address)),
        )
        if tx.session.scalar(sa.select(sa.or_(*uses))):
            continue
        tx.session.execute(
            sa.delete(InboundText).filter_by(sender=address, record_id=None, listed_at=None)
        )
        tx.session.execute(sa.delete(DeadEnd).filter_by(address=address))
        theirs = sa.delete(Link).where(Link.record_id.in_(audit_ids), Link.holder == address)
        tx.session.execute(theirs)


def _leave_summary(alert: Alert, release: Release) -> None:
    rest = tuple(each for each in alert.briefing.members if each.reference != release.reference)
    briefing = msgspec.structs.replace(
        alert.briefing, members=rest, description=flood_control.gist(rest)
    )
    alert.stored_briefing = msgspec.to_builtins(briefing)
