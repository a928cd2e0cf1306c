"""Telling a restored database from the one that was in use, whatever program restored it."""

from contextlib import suppress

import sqlalchemy as sa

from service.app.backups.models import DatabaseIdentity
from service.core.installation import Installation, Transaction

#: Run on a SQLite copy as it is made. It fits a schema of any age.
MARK_AS_COPY = "PRAGMA application_id = 1"

#: `pg_restore` makes the tables anew, in this database or another.
_TABLE = (
    "SELECT oid || '/' || 'records'::regclass::oid FROM pg_database"
    " WHERE datname = current_database()"
)
#: A new cluster can give out the same numbers, and recovery to a point in time begins a timeline.
_CLUSTER = (
    "SELECT system_identifier FROM pg_control_system()",
    "SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8)",
)
#: For a dump that has no identity in it. Spillwire writes an entry and its payload in one
#: transaction. `pg_restore` writes them in two, or else in the one that makes the table.
_ALL_COPIED_IN = """
    SELECT bool_and(NOT entry.xmin = payload.xmin OR entry.xmin = made.xmin)
    FROM journal_entries entry JOIN journal_payloads payload USING (record_id, position)
    JOIN pg_type made ON made.oid = 'journal_entries'::regtype
"""


def is_restored(tx: Transaction) -> bool:
    if tx.installation.database.is_sqlite:
        return bool(tx.session.scalar(sa.text("PRAGMA application_id")))
    if stored := _stored(tx):
        parts = zip(stored.split(" "), _identity(tx).split(" "), strict=True)
        return any(was and now and was != now for was, now in parts)
    return bool(tx.session.scalar(sa.text(_ALL_COPIED_IN)))


def adopt(tx: Transaction) -> None:
    """From now on this is the database that is in use."""
    if tx.installation.database.is_sqlite:
        tx.session.execute(sa.text("PRAGMA application_id = 0"))
    else:
        tx.session.execute(sa.delete(DatabaseIdentity))
        tx.session.add(DatabaseIdentity(identity=_identity(tx)))


def disown(tx: Transaction) -> None:
    """For a restore that has left no sign, such as that of a whole disk."""
    if tx.installation.database.is_sqlite:
        tx.session.execute(sa.text(MARK_AS_COPY))
    else:
        tx.session.execute(sa.delete(DatabaseIdentity))
        tx.session.add(DatabaseIdentity(identity="- - -"))


def needs_recovery(installation: Installation) -> bool:
    """It writes only once, so that a process still starts when the disk is full."""
    with installation.reading() as tx:
        if is_restored(tx):
            return True
        is_known = installation.database.is_sqlite or _stored(tx)
    if not is_known:
        with installation.writing() as tx:
            adopt(tx)
    return False


def _stored(tx: Transaction) -> str | None:
    return tx.session.scalar(sa.select(DatabaseIdentity.identity))


def _identity(tx: Transaction) -> str:
    return " ".join([tx.session.scalar(sa.text(_TABLE)), *(_ask(tx, each) for each in _CLUSTER)])


def _ask(tx: Transaction, query: str) -> str:
    """Empty if the host does not allow the question."""
    with suppress(sa.exc.DBAPIError), tx.session.begin_nested():
        return str(tx.session.scalar(sa.text(query)))
    return ""
