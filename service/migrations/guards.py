"""Triggers by which the database itself keeps the record, whatever program connects to it."""

import sqlalchemy as sa

#: The Town's copy is a public record, so no release is ever deleted, retained on site or not.
NEVER_DELETED = (
    "records",
    "releases",
    "confirmations",
    "attachments",
    "journal_entries",
    "journal_payloads",
    "obligations",
    "messages",
    "message_attempts",
)
NEVER_CHANGED = (
    "confirmations",
    "attachments",
    "journal_entries",
    "journal_payloads",
    "message_attempts",
)


def install(connection: sa.Connection) -> None:
    refused = [(table, "DELETE") for table in NEVER_DELETED]
    refused += [(table, "UPDATE") for table in NEVER_CHANGED]
    if connection.dialect.name == "sqlite":
        for table, verb in refused:
            connection.exec_driver_sql(
                f"CREATE TRIGGER IF NOT EXISTS {table}_no_{verb.lower()} BEFORE {verb} ON {table} "
                f"BEGIN SELECT RAISE(ABORT, '{table} is a retained record: {verb} is refused'); END"
            )
        # REPLACE removes the old row without firing a DELETE trigger.
        for table in ("releases", *NEVER_CHANGED):
            key = sa.inspect(connection).get_pk_constraint(table)["constrained_columns"]
            same = " AND ".join(f"{column} = NEW.{column}" for column in key)
            connection.exec_driver_sql(
                f"CREATE TRIGGER IF NOT EXISTS {table}_no_replace BEFORE INSERT ON {table} "
                f"WHEN EXISTS (SELECT 1 FROM {table} WHERE {same}) "
                f"BEGIN SELECT RAISE(ABORT, '{table} is a retained record: REPLACE is refused'); "
                "END"
            )
        return
    connection.exec_driver_sql(
        "CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        "RAISE integrity_constraint_violation USING "
        "MESSAGE = TG_TABLE_NAME || ' is a retained record: ' || TG_OP || ' is refused'; END $$"
    )
    for table, verb in refused + [(table, "TRUNCATE") for table in NEVER_DELETED]:
        each = "STATEMENT" if verb == "TRUNCATE" else "ROW"
        connection.exec_driver_sql(
            f"CREATE OR REPLACE TRIGGER {table}_no_{verb.lower()} BEFORE {verb} ON {table} "
            f"FOR EACH {each} EXECUTE FUNCTION refuse_change()"
        )
