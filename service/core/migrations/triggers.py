"""Triggers by which the database itself keeps the record, whatever program connects to it.

A row in `disposals` is the only way past them. It lets that one record's content be deleted, can
itself be neither changed nor deleted, and is refused while a legal hold stands.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sa


def _disposed(record_id: str) -> str:
    return f"EXISTS (SELECT 1 FROM disposals WHERE disposals.record_id = {record_id})"


#: What is left of a record even after its disposal.
ALWAYS_KEPT = (
    "records",
    "journal_entries",
    "obligations",
    "audits",
    "disposals",
    "cases",
    "permits",
    "abutter_lists",
    "abutters",
    "fee_postings",
    "fee_voidings",
    "events",
    "voidings",
    "complaints",
    "exemption_filings",
    "mandates",
)
#: table: when a row may go
ERASABLE = {
    "additions": _disposed("OLD.release_id"),
    "agency_calls": _disposed("OLD.release_id"),
    "confirmations": _disposed("OLD.release_id"),
    "confirmation_voidings": _disposed("OLD.release_id"),
    "attachments": _disposed("OLD.record_id"),
    "journal_payloads": _disposed("OLD.record_id AND OLD.position <= disposals.erased_through"),
    "messages": _disposed("OLD.record_id"),
    "issued_papers": _disposed("OLD.record_id"),
    "message_attempts": _disposed("(SELECT record_id FROM messages WHERE id = OLD.message_id)"),
    # A download that proves to be a repeat is dropped before it has any content.
    "photos": f"OLD.sha256 IS NULL OR {_disposed('OLD.record_id')}",
    "audit_items": _disposed("OLD.release_id"),
    "findings": _disposed("OLD.release_id"),
    "holds": f"OLD.lifted_at IS NOT NULL AND {_disposed('OLD.record_id')}",
}
#: Likewise. A disposal leaves these, and only the withdrawal of an import takes them.
WITHDRAWABLE = {
    "releases": f"OLD.via = 'import' AND OLD.disposed_at IS NULL AND {_disposed('OLD.id')}",
    "imported_rows": "NOT EXISTS (SELECT 1 FROM releases WHERE releases.id = OLD.id)",
}
NEVER_DELETED = (*ALWAYS_KEPT, *ERASABLE, *WITHDRAWABLE)
NEVER_CHANGED = (
    "confirmations",
    "confirmation_voidings",
    "attachments",
    "journal_entries",
    "journal_payloads",
    "message_attempts",
    "disposals",
    "events",
    "voidings",
    "fee_postings",
    "fee_voidings",
)
#: table: columns that never change once they have a value
WRITTEN_ONCE = {
    "photos": ("record_id", "sha256", "original"),
    "issued_papers": ("record_id", "key", "rested_on"),
    "findings": (
        "audit_id",
        "release_id",
        "seen",
        "inspected_on",
        "inspector",
        "note",
        "resolved_at",
        "withdrawn_at",
    ),
    "holds": ("record_id", "facility_id", "reason", "placed_by", "placed_at", "lifted_at"),
}


def holds_over(record_id: str) -> str:
    """The condition that a row of `holds` stands over a record, given as a SQL expression.

    It is on the record, its summary, an audit of it, its facility or one merged into that, or on
    the town's own record, which stands for everything.
    """
    return f"""holds.lifted_at IS NULL AND (
        holds.record_id = {record_id}
        OR holds.record_id IN (SELECT bundled_in FROM records WHERE id = {record_id})
        OR holds.record_id IN (SELECT audit_id FROM audit_items WHERE release_id = {record_id})
        OR holds.record_id IN (SELECT id FROM records WHERE reference = 'TOWN')
        OR holds.facility_id IN (
            SELECT held.id FROM facilities held, facilities its
            WHERE COALESCE(held.merged_into_id, held.id) = COALESCE(its.merged_into_id, its.id)
            AND its.id IN (
                SELECT facility_id FROM releases WHERE id = {record_id}
                UNION SELECT facility_id FROM audits WHERE id = {record_id}
                UNION SELECT id FROM facilities WHERE record_id = {record_id})))"""


@dataclass(frozen=True)
class _Guard:
    table: str
    verb: str
    #: Refused when this holds; always if it is empty.
    when: str = ""
    #: What is refused, where the verb does not say.
    act: str = ""

    @property
    def name(self) -> str:
        return f"{self.table}_no_{(self.act or self.verb).lower()}"

    @property
    def message(self) -> str:
        if self.act == "HELD":
            return "this is a retained record under a legal hold: disposal is refused"
        return f"{self.table} is a retained record: {self.act or self.verb} is refused"


def install(connection: sa.Connection) -> None:
    """Adds the missing triggers, and replaces those of an earlier release."""
    if connection.dialect.name == "sqlite":
        _install_on_sqlite(connection)
    else:
        _install_on_postgresql(connection)


def _guards(differs: str) -> Iterator[_Guard]:
    yield from (_Guard(table, "DELETE") for table in ALWAYS_KEPT)
    for table, may in (ERASABLE | WITHDRAWABLE).items():
        yield _Guard(table, "DELETE", f"NOT ({may})")
    yield from (_Guard(table, "UPDATE") for table in NEVER_CHANGED)
    for table, columns in WRITTEN_ONCE.items():
        changes = (f"(OLD.{c} IS NOT NULL AND NEW.{c} {differs} OLD.{c})" for c in columns)
        yield _Guard(table, "UPDATE", " OR ".join(changes))
    yield _Guard("releases", "UPDATE", f"OLD.disposed_at IS NOT NULL AND {_disposed('OLD.id')}")
    held = f"EXISTS (SELECT 1 FROM holds WHERE {holds_over('NEW.record_id')})"
    yield _Guard("disposals", "INSERT", held, "HELD")


def _install_on_sqlite(connection: sa.Connection) -> None:
    guards = list(_guards("IS NOT"))
    # REPLACE removes the old row without firing a DELETE trigger.
    for table in ("releases", *NEVER_CHANGED, *WRITTEN_ONCE):
        key = sa.inspect(connection).get_pk_constraint(table)["constrained_columns"]
        same = " AND ".join(f"{column} = NEW.{column}" for column in key)
        is_there = f"EXISTS (SELECT 1 FROM {table} WHERE {same})"
        guards.append(_Guard(table, "INSERT", is_there, "REPLACE"))
    listed = connection.exec_driver_sql("SELECT name, sql FROM sqlite_master")
    installed = {row.name: row.sql for row in listed}
    for guard in guards:
        when = f"WHEN {guard.when} " if guard.when else ""
        statement = (
            f"CREATE TRIGGER {guard.name} BEFORE {guard.verb} ON {guard.table} {when}"
            f"BEGIN SELECT RAISE(ABORT, '{guard.message}'); END"
        )
        if installed.get(guard.name) != statement:
            connection.exec_driver_sql(f"DROP TRIGGER IF EXISTS {guard.name}")
            connection.exec_driver_sql(statement)


def _install_on_postgresql(connection: sa.Connection) -> None:
    connection.exec_driver_sql(
        "CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        "RAISE integrity_constraint_violation USING "
        "MESSAGE = TG_TABLE_NAME || ' is a retained record: ' || TG_OP || ' is refused'; END $$"
    )
    truncations = (_Guard(table, "TRUNCATE") for table in NEVER_DELETED)
    for guard in (*_guards("IS DISTINCT FROM"), *truncations):
        function = guard.name if guard.when else "refuse_change"
        if guard.when:
            # A trigger's own WHEN may hold no subquery.
            connection.exec_driver_sql(
                f"CREATE OR REPLACE FUNCTION {function}() RETURNS trigger LANGUAGE plpgsql AS $$ "
                f"BEGIN IF {guard.when} THEN "
                f"RAISE integrity_constraint_violation USING MESSAGE = '{guard.message}'; END IF; "
                f"RETURN {'OLD' if guard.verb == 'DELETE' else 'NEW'}; END $$"
            )
        each = "STATEMENT" if guard.verb == "TRUNCATE" else "ROW"
        connection.exec_driver_sql(
            f"CREATE OR REPLACE TRIGGER {guard.name} BEFORE {guard.verb} ON {guard.table} "
            f"FOR EACH {each} EXECUTE FUNCTION {function}()"
        )
