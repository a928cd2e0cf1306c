"""All that the spine holds about one record, gathered in a transaction to be printed outside it."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.attachments import attachments_of
from service.core.journal.entries import JournalLine
from service.core.journal.models import Entry, Payload, Record
from service.core.obligations.ledger import obligations_of
from service.core.obligations.models import Obligation
from service.core.outbox.models import Attempt, Message
from service.desk.exports.facts import ExportFacts, facts_of
from service.releases.inbound_sms.models import InboundText
from service.toolkit.photos.models import Photo


@dataclass(frozen=True)
class Part:
    """The record itself, or the summary that spoke for it."""

    record: Record
    lines: list[JournalLine]
    chain: list[tuple[Entry, Payload | None]]
    #: The position of the journal's first altered entry.
    fault: int | None
    messages: list[tuple[Message, list[Attempt]]]
    texts: list[InboundText]


@dataclass(frozen=True)
class ExportedFile:
    """A file, without its content."""

    #: An attachment's, or for an original a photo's.
    id: int
    is_original: bool
    kind: str
    filename: str
    sha256: str
    at: datetime


@dataclass(frozen=True)
class Dossier:
    now: datetime
    facts: ExportFacts
    #: Each with the first message that told the body, if that is how it was met.
    deadlines: list[tuple[Obligation, Message | None]]
    parts: list[Part]
    files: list[ExportedFile]

    @property
    def record(self) -> Record:
        return self.parts[0].record


def gather(tx: Transaction, record: Record) -> Dossier:
    records = [record]
    if record.bundled_in:
        records.append(tx.session.get_one(Record, record.bundled_in))
    parts = [_part(tx, each) for each in records]
    messages = [message for part in parts for message, _ in part.messages]
    deadlines = [(each, _met_by(each, messages)) for each in obligations_of(tx, record.id)]
    return Dossier(tx.now, facts_of(tx, record), deadlines, parts, _files(tx, record))


def _part(tx: Transaction, record: Record) -> Part:
    chain = sa.select(Entry, Payload).outerjoin(Payload).where(Entry.record_id == record.id)
    messages = sa.select(Message).filter_by(record_id=record.id).order_by(Message.id)
    tries = sa.select(Attempt).join(Message).where(Message.record_id == record.id)
    attempts = defaultdict(list)
    for attempt in tx.session.scalars(tries.order_by(Attempt.at, Attempt.id)):
        attempts[attempt.message_id].append(attempt)
    texts = sa.select(InboundText).filter_by(record_id=record.id).order_by(InboundText.id)
    return Part(
        record,
        entries.read(tx, record.id),
        [(entry, payload) for entry, payload in tx.session.execute(chain.order_by(Entry.position))],
        entries.first_fault(tx, record),
        [(message, attempts[message.id]) for message in tx.session.scalars(messages)],
        list(tx.session.scalars(texts)),
    )


def _met_by(owed: Obligation, messages: list[Message]) -> Message | None:
    its = (each for each in messages if each.meets == owed.kind and owed.occurrence in each.bodies)
    return next((each for each in its if owed.met_at and each.told_at == owed.met_at), None)


def _files(tx: Transaction, record: Record) -> list[ExportedFile]:
    attachments = attachments_of(tx, record.id)
    names = {each.id: each.filename.rpartition(".")[0] for each in attachments}
    photos = sa.select(Photo).where(Photo.record_id == record.id, Photo.original.is_not(None))
    return [
        ExportedFile(each.id, False, each.kind, each.filename, each.sha256, each.created_at)
        for each in attachments
    ] + [
        ExportedFile(
            each.id,
            True,
            "photo_original",
            names.get(each.attachment_id or 0, "photo"),
            each.sha256 or "",
            each.received_at,
        )
        for each in tx.session.scalars(photos.order_by(Photo.id))
    ]
