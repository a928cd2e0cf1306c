"""Keep a digest of each link in place of its token, and give accounts recovery codes."""

import base64
import hashlib
import json
import logging
import re
import secrets
from collections.abc import Iterator
from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import context, op

revision = "0013"
down_revision = "0012"

_TOKEN = re.compile(
    r"((?:/|%2[Ff])[prPR](?:/|%2[Ff]))([a-z2-7]{20}|[A-Z2-7]{20}|[0-9a-f]{40})(?![A-Za-z0-9])"
)
#: The words that no hash or signature covers, and that can therefore be changed.
_SCRUBBED = {"messages": ("subject", "text"), "inbound_texts": ("body", "reply")}
_LINKS = sa.table(
    "links",
    *map(sa.column, ("digest", "seed", "record_id", "purpose", "holder")),
    *(sa.column(name, sa.DateTime()) for name in ("created_at", "expires_at", "revoked_at")),
)


def upgrade() -> None:
    connection, now = op.get_bind(), datetime.now(UTC).replace(tzinfo=None)
    had_tokens = connection.scalar(sa.text("SELECT 1 FROM records LIMIT 1"))
    _digest_links(connection)
    _move_account_links(connection, now)
    _scrub_words(connection)
    _replace_pasted_links(connection, now)
    _revoke_returned_letters(connection, now)
    op.add_column(
        "users", sa.Column("recovery_codes", sa.JSON(), nullable=False, server_default="[]")
    )
    _give_tokens_owners(connection)
    if had_tokens and connection.dialect.name == "sqlite":
        context.config.attributes["vacuum"] = True
    elif had_tokens:
        # This rewrites the table's files, without the old versions of its rows.
        for table, column in (
            ("links", "holder"),
            ("messages", "text"),
            ("inbound_texts", "body"),
            ("users", "email"),
        ):
            op.alter_column(table, column, type_=sa.Text(), postgresql_using=f"{column} || ''")


def _give_tokens_owners(connection: sa.Connection) -> None:
    """The journal names who made each API token, at the instant that it was made."""
    with op.batch_alter_table("api_tokens") as table:
        table.add_column(sa.Column("owner_id", sa.Integer()))
        table.create_foreign_key(op.f("fk_api_tokens_owner_id"), "users", ["owner_id"], ["id"])
    made = sa.text(
        "SELECT t.id, t.name, p.content FROM api_tokens t "
        "JOIN journal_entries e ON e.at = t.created_at AND e.kind = 'token_created' "
        "JOIN journal_payloads p ON p.record_id = e.record_id AND p.position = e.position"
    )
    own = sa.text(
        "UPDATE api_tokens SET owner_id = (SELECT id FROM users WHERE email = :maker) "
        "WHERE id = :id"
    )
    for token_id, name, content in connection.execute(made).all():
        if (said := json.loads(content))["details"]["name"] == name:
            connection.execute(own, {"id": token_id, "maker": said["actor"]})


def _digest_links(connection: sa.Connection) -> None:
    with op.batch_alter_table("links") as table:
        table.alter_column("token", new_column_name="digest")
        table.add_column(sa.Column("seed", sa.Text()))
        table.add_column(sa.Column("expires_at", sa.DateTime()))
    if rows := [
        {"token": token, "digest": _digest(token), "seed": secrets.token_hex(16)}
        for token in connection.scalars(sa.select(_LINKS.c.digest))
    ]:
        change = "UPDATE links SET digest = :digest, seed = :seed WHERE digest = :token"
        connection.execute(sa.text(change), rows)
    with op.batch_alter_table("links") as table:
        table.alter_column("seed", nullable=False)


def _move_account_links(connection: sa.Connection, now: datetime) -> None:
    """Calendar addresses and password links become links on the town's record."""
    town_id = connection.scalar(sa.text("SELECT id FROM records WHERE reference = 'TOWN'"))
    feeds = sa.text("SELECT email, feed_token FROM users WHERE feed_token IS NOT NULL")
    passwords = sa.text(
        "SELECT email, sha256, expires_at FROM password_links JOIN users ON users.id = user_id"
    ).columns(expires_at=sa.DateTime())
    moved = [("calendar", to, _digest(token), None) for to, token in connection.execute(feeds)]
    moved += [
        ("password", to, _shortened(bytes.fromhex(sha256)), expires_at)
        for to, sha256, expires_at in connection.execute(passwords)
    ]
    for purpose, holder, digest, expires_at in moved:
        link = {"digest": digest, "seed": secrets.token_hex(16), "expires_at": expires_at}
        whose = {"record_id": town_id, "purpose": purpose, "holder": holder}
        connection.execute(sa.insert(_LINKS).values(**link, **whose, created_at=now))
    op.drop_table("password_links")
    with op.batch_alter_table("users") as table:
        table.drop_index("ix_users_feed_token")
        table.drop_column("feed_token")


def _scrub_words(connection: sa.Connection) -> None:
    for name, columns in _SCRUBBED.items():
        for column in columns:
            query = sa.text(f"SELECT id, {column} FROM {name}").execution_options(yield_per=1000)
            if rows := [
                {"id": row_id, "words": scrubbed}
                for row_id, words in connection.execute(query)
                if (scrubbed := _TOKEN.sub(lambda x: x[1] + _digest(x[2]), words or ""))
                if scrubbed != words
            ]:
                change = f"UPDATE {name} SET {column} = :words WHERE id = :id"
                connection.execute(sa.text(change), rows)


def _replace_pasted_links(connection: sa.Connection, now: datetime) -> None:
    """A link that someone pasted into the record must stay there, so it must stop opening."""
    count = 0
    for digest in set(map(_digest, _pasted_tokens(connection))):
        live = _LINKS.c.digest == digest, _LINKS.c.revoked_at.is_(None)
        if not (link := connection.execute(sa.select(_LINKS).where(*live)).mappings().first()):
            continue
        connection.execute(sa.update(_LINKS).where(*live).values(revoked_at=now))
        # Nothing has this digest. The successor gains a real one when it is first sent.
        unsent = {"digest": _digest(secrets.token_hex(16)), "seed": secrets.token_hex(16)}
        connection.execute(sa.insert(_LINKS).values({**link, **unsent}))
        count += 1
    if count:
        log = logging.getLogger("service.core.migrations")
        log.warning("Private links that had been pasted into records were replaced: %d.", count)


def _revoke_returned_letters(connection: sa.Connection, now: datetime) -> None:
    """The scan of a letter that came back signed shows the link that was printed on it."""
    returned = sa.text(
        "holder = 'letter' AND revoked_at IS NULL AND record_id IN "
        "(SELECT release_id FROM confirmations WHERE scan_id IS NOT NULL)"
    )
    connection.execute(sa.update(_LINKS).where(returned).values(revoked_at=now))


def _pasted_tokens(connection: sa.Connection) -> Iterator[str]:
    inspector = sa.inspect(connection)
    # The search index has only words that are in other tables too.
    for name in (each for each in inspector.get_table_names() if not each.startswith("search_")):
        for column in inspector.get_columns(name):
            is_scrubbed = column["name"] in _SCRUBBED.get(name, ())
            if isinstance(column["type"], (sa.Text, sa.JSON)) and not is_scrubbed:
                words = sa.cast(sa.column(column["name"]), sa.Text)
                has_path = words.contains("/") | words.contains("%", autoescape=True)
                query = sa.select(words).select_from(sa.table(name)).where(has_path)
                for text in connection.scalars(query):
                    yield from (token for _, token in _TOKEN.findall(text))


def _digest(token: str) -> str:
    return _shortened(hashlib.sha256(token.lower().encode()).digest())


def _shortened(sha256: bytes) -> str:
    return "0" + base64.b32encode(sha256).decode().lower()[:19]
