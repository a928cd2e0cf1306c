"""The search index. It starts empty, and the worker fills it."""

from alembic import op

revision = "0003"
down_revision = "0002"

_ADD = "INSERT INTO search_index (rowid, words) VALUES (NEW.release_id, NEW.words);"
_DROP = (
    "INSERT INTO search_index (search_index, rowid, words) "
    "VALUES ('delete', OLD.release_id, OLD.words);"
)


def upgrade() -> None:
    op.execute(
        "CREATE TABLE search_texts "
        "(release_id INTEGER PRIMARY KEY, words TEXT NOT NULL, stale BOOLEAN NOT NULL)"
    )
    op.execute("CREATE INDEX search_stale ON search_texts (release_id) WHERE stale")
    op.execute(
        "CREATE INDEX search_logged_later ON releases (notified_at) "
        "WHERE notified_at != received_at"
    )
    if op.get_bind().dialect.name == "sqlite":
        # With its prefixes indexed, a common word is read only as far as the page needs.
        op.execute(
            "CREATE VIRTUAL TABLE search_index USING fts5(words, content=search_texts, "
            "content_rowid=release_id, tokenize=ascii, detail=none, columnsize=0, "
            "prefix='1 2 3 4 5 6 7 8 9 10')"
        )
        for name, event, steps in (
            ("insert", "INSERT", _ADD),
            ("delete", "DELETE", _DROP),
            ("update", "UPDATE OF words", _DROP + _ADD),
        ):
            op.execute(
                f"CREATE TRIGGER search_texts_{name} AFTER {event} ON search_texts "
                f"BEGIN {steps} END"
            )
    else:
        op.execute(
            "ALTER TABLE search_texts ADD COLUMN vector tsvector "
            "GENERATED ALWAYS AS (array_to_tsvector(string_to_array(words, ' '))) STORED"
        )
        op.execute(
            "CREATE INDEX search_index ON search_texts USING gin (vector) WITH (fastupdate = off)"
        )
