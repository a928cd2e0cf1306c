"""Catching up on texts that no webhook brought."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("inbound_texts", sa.Column("picked_up_at", sa.DateTime(), nullable=True))
    op.add_column(
        "inbound_texts",
        sa.Column("by_outbox", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.add_column("inbound_texts", sa.Column("owed", sa.JSON(), nullable=True))
    op.create_index("ix_inbound_texts_picked_up_at", "inbound_texts", ["picked_up_at"])
    op.add_column("conversations", sa.Column("asked_at", sa.DateTime(), nullable=True))
    op.create_table(
        "seen_texts",
        sa.Column("sid", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("sid", name=op.f("pk_seen_texts")),
    )
    position = op.create_table(
        "catch_up",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("not_before", sa.DateTime(), nullable=False),
        sa.Column("complete_to", sa.DateTime(), nullable=False),
        sa.Column("failing_since", sa.DateTime(), nullable=True),
        sa.Column("failure", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_catch_up")),
    )
    # Of earlier texts, one that is not on record may have been disposed of.
    now = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
    op.bulk_insert(position, [{"id": 1, "not_before": now, "complete_to": now, "failure": ""}])
