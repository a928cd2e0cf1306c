"""Making a restored database safe to run. Every step can be repeated, and the last one ends it."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa

from service.app.backups import credentials, holding, identity
from service.core.installation import Installation, Transaction
from service.core.journal import entries
from service.core.journal.models import Counter, Entry, Record
from service.core.journal.records import RESTORED, skip_lost_references, town_record
from service.core.outbox import queue
from service.core.outbox.models import UNSENT, Audience, Message, Rank, Status
from service.core.providers.sending import Channel
from service.desk.board.held import HELD_MESSAGES, HELD_PAGES
from service.releases.alerts.admin_warnings import administrator_routes
from service.town.accounts.actions import end_sessions
from service.town.accounts.models import User

#: After a restore, messages are numbered from the seconds since then. That fits until 2093.
_MESSAGE_ZERO = datetime(2025, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Recovered:
    held_messages: int
    held_escalations: int
    #: They are recent, or not due yet.
    queued_messages: int
    #: Whether `credentials` is just what was revoked since the backup, and not all that is live.
    is_exact: bool
    credentials: dict[str, list[str]]


def recover(installation: Installation, replaced: Installation | None = None) -> str:
    """`replaced` is the database that was in use, if it can be read. Returns what to tell."""
    with installation.writing() as tx:
        if replaced:
            with replaced.reading() as old:
                _skip_lost_numbers(tx, old)
                if is_exact := _follows(old, tx):
                    holding.note_what_went(tx, old)
                revived = credentials.to_revoke(tx, old if is_exact else None)
        else:
            _skip_lost_numbers(tx, None)
            is_exact, revived = False, credentials.to_revoke(tx, None)
        for user in tx.session.scalars(sa.select(User)):
            end_sessions(user)
    holding.hold_stale(installation)
    with installation.writing() as tx:
        queued = sa.select(Message).where(Message.status.in_(UNSENT))
        messages, pages, queued_messages = (
            _count(tx, each) for each in (HELD_MESSAGES, HELD_PAGES, queued)
        )
        done = Recovered(messages, pages, queued_messages, is_exact, revived)
        # Processes that start together all come here, and one of them tells.
        if identity.is_restored(tx):
            _tell(tx, done)
            identity.adopt(tx)
        return tx.render("messages/restored/report.txt", done=done)


def _follows(old: Transaction, tx: Transaction) -> bool:
    """Whether it holds all that happened since the backup, with no other restore between."""
    town = town_record(tx)
    since = sa.select(Entry).where(Entry.record_id == town.id)
    later = old.session.scalars(since.where(Entry.position >= town.journal_length)).all()
    length = sa.select(sa.func.coalesce(sa.func.sum(Record.journal_length), 0))
    return (
        any(each.hash == town.journal_head for each in later)
        and not any(e.kind == RESTORED and e.position > town.journal_length for e in later)
        and old.session.scalars(length).one() >= tx.session.scalars(length).one()
    )


def _skip_lost_numbers(tx: Transaction, old: Transaction | None) -> None:
    """References, and the ids by which a provider's receipt or a key press names a message."""
    skip_lost_references(tx, old.session.scalars(sa.select(Counter)) if old else ())
    used = (each.session.scalar(sa.select(sa.func.max(Message.id))) for each in (tx, old) if each)
    first = max([(tx.now - _MESSAGE_ZERO) // timedelta(seconds=1), *filter(None, used)]) + 1
    # SQLite numbers a row after the highest that is there, so one that is never sent must be.
    blank = dict.fromkeys(("address", "recipient", "subject", "text"), "")
    tx.session.add(
        Message(
            id=first,
            record_id=town_record(tx).id,
            cause=RESTORED,
            round=str(first),
            channel=Channel.EMAIL,
            audience=Audience.STAFF,
            bodies=[],
            attachment_ids=[],
            urgent=False,
            status=Status.CANCELLED,
            created_at=tx.now,
            **blank,
        )
    )
    if not tx.installation.database.is_sqlite:
        sequence = sa.func.pg_get_serial_sequence("messages", "id")
        tx.session.execute(sa.select(sa.func.setval(sequence, first)))


def _tell(tx: Transaction, done: Recovered) -> None:
    town = town_record(tx)
    counts = {"messages": done.held_messages, "escalations": done.held_escalations}
    entries.append(tx, town.id, RESTORED, entries.SYSTEM, **counts)
    closed = done.credentials.get("accounts", []) if done.is_exact else []
    gone = {each.partition(" ")[0] for each in closed}
    routes = [each for each in administrator_routes(tx) if each.address not in gone]
    round = f"entry {town.journal_length}"
    queue.send(tx, town.id, RESTORED, routes, round=round, rank=Rank.ALERT, done=done)


def _count(tx: Transaction, query: sa.Select[Any]) -> int:
    return tx.session.scalars(sa.select(sa.func.count()).select_from(query.subquery())).one()
