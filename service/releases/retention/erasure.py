"""Deleting a record's content. The triggers allow it only once its disposal is recorded."""

import re
from collections.abc import Callable, Iterable, Sequence

import msgspec
import sqlalchemy as sa

from service.core.db import Model
from service.core.installation import Installation, Transaction
from service.core.journal.models import Link
from service.core.journal.records import town_record
from service.core.obligations.timers import Due, NotYet
from service.core.outbox import queue
from service.core.outbox.models import REPLY, Attempt, BlockedAddress, Message
from service.releases.alerts.briefing import summary_lines
from service.releases.alerts.models import Alert
from service.releases.inbound_calls.erasing import erase_calls_of, erase_stray_calls
from service.releases.inbound_mail.erasing import erase_quotations
from service.releases.inbound_sms.answering import QUESTION
from service.releases.inbound_sms.models import Conversation, InboundText
from service.releases.models import Correspondent, ImportedRow, Release
from service.releases.retention.models import SitePeriod
from service.town.contacts.models import Contact
from service.town.facilities.models import Facility, FacilityPerson

EMPTY_LOG = "empty_log"

#: Each table whose rows go, with the columns that tie them to the record. Children come first.
ERASED = {
    "message_attempts": (),
    "messages": ("record_id",),
    "confirmation_voidings": ("release_id",),
    "confirmations": ("release_id",),
    "issued_papers": ("record_id",),
    "photos": ("record_id",),
    "attachments": ("record_id",),
    "additions": ("release_id",),
    "agency_calls": ("release_id",),
    "correspondents": ("release_id",),
    "conversations": ("release_id",),
    "inbound_texts": ("record_id",),
    "inbound_calls": ("record_id",),
    "pages": ("alert_id",),
    "alerts": ("id",),
    "places": ("record_id",),
    "links": ("record_id",),
    "request_keys": ("record_id",),
    "timers": ("record_id",),
    "release_groups": ("release_id",),
    "link_dismissals": ("release_id", "other_id"),
    "no_facility_findings": ("record_id",),
    "findings": ("release_id",),
    "audit_items": ("release_id",),
    "holds": ("record_id",),
    "journal_payloads": ("record_id",),
}
#: Each other table that points at a record, however indirectly, and why its rows may stay.
KEPT = {
    "records": "the reference and the journal's head",
    "releases": "blanked, but for STUB",
    "journal_entries": "kinds, times and hashes",
    "obligations": "deadlines, and whether they were met",
    "disposals": "the authority for the erasure",
    "audits": "dates",
    "site_periods": "dates",
    "imported_rows": "blanked, but for the digests that keep it from being imported again",
    "cases": "a record of its own",
    "permits": "a record of its own",
    "abutter_lists": "part of a permit",
    "abutters": "part of a permit",
    "fee_postings": "the fees' account",
    "fee_voidings": "the fees' account",
    "complaints": "a record of its own",
    "exemption_filings": "a record of its own",
    "mandates": "who may sign, which is the town's own record",
    "events": "part of a case or a permit",
    "voidings": "part of a case or a permit",
    "facilities": "the register, which is no part of a release",
    "facility_people": "the register",
    "preplan_entries": "the register",
}
#: The columns of a release that stay. Any other is blanked, so a new one is erased by default.
STUB = ("id", "via", "received_at", "notified_at", "terms", "hazard_class", "last_written_at")


def erase_rows(tx: Transaction, *record_ids: int) -> None:
    connection = tx.session.connection()
    its_messages = sa.select(Message.id).where(Message.record_id.in_(record_ids))
    connection.execute(sa.delete(Attempt).where(Attempt.message_id.in_(its_messages)))
    for name, columns in ERASED.items():
        for column in columns:
            table = sa.table(name, sa.column(column))
            connection.execute(sa.delete(table).where(table.c[column].in_(record_ids)))


def blank(tx: Transaction, release: Release) -> None:
    table = Model.metadata.tables["releases"]
    values = {each.name: _blank(each) for each in table.columns if each.name not in STUB}
    values |= {"disposed_at": tx.now, "closed_at": release.closed_at or tx.now}
    connection = tx.session.connection()
    connection.execute(sa.update(table).where(table.c.id == release.id).values(values))
    connection.execute(
        sa.update(SitePeriod).filter_by(release_id=release.id).values(look_after=None)
    )
    its_row = sa.update(ImportedRow).filter_by(id=release.id)
    connection.execute(its_row.values(old_number="", material="", rows=[]))
    tx.session.expire(release)


def empty_log(installation: Installation) -> bool:
    """SQLite's write-ahead log holds old copies of pages. False if a long reader put this off."""
    if not installation.database.is_sqlite:
        return True
    with installation.database.engine.connect() as connection:
        # Writers wait for as long as this does.
        connection.exec_driver_sql("PRAGMA busy_timeout=500")
        is_busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        connection.invalidate()
    return not is_busy


def empty_log_at_last(installation: Installation, _due: Due) -> Callable[[Transaction], None]:
    if not empty_log(installation):
        raise NotYet("a long read keeps erased words in the write-ahead log")
    return lambda _tx: None


def _blank(column: sa.Column[object]) -> object:
    if column.nullable:
        return None
    return [] if isinstance(column.type, sa.JSON) else column.type.python_type()


def erase_from_others(tx: Transaction, release: Release) -> None:
    """Their words go. To whom and when they were sent stays, as proof for the other records."""
    erase_calls_of(tx, release.id)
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
    erase_quotations(tx, release.reference, [*filter(None, (*holders, summary_id))], gone)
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
        erase_stray_calls(tx, address)
        answers = Message.address == address, Message.cause.in_((REPLY, QUESTION))
        queue.cancel(tx, town_id := town_record(tx).id, *answers)
        stray = sa.update(Message).where(Message.record_id == town_id, *answers)
        tx.session.execute(stray.values(address="", subject="", text="", in_reply_to=None))
        tx.session.execute(sa.delete(BlockedAddress).filter_by(address=address))
        theirs = sa.delete(Link).where(Link.record_id.in_(audit_ids), Link.holder == address)
        tx.session.execute(theirs)


def _leave_summary(alert: Alert, release: Release) -> None:
    rest = tuple(each for each in alert.briefing.members if each.reference != release.reference)
    briefing = msgspec.structs.replace(
        alert.briefing, members=rest, description="; ".join(summary_lines(rest))
    )
    alert.stored_briefing = msgspec.to_builtins(briefing)
