"""Channels that a provider refuses, beginning with the last such refusal on each."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "refused_channels",
        sa.Column("channel", sa.String(32), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("attempt_id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("sent_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("channel", name=op.f("pk_refused_channels")),
    )
    op.execute(
        """
        INSERT INTO refused_channels (channel, detail, attempt_id, at, sent_at)
        SELECT m.channel, a.detail, a.id, a.at, m.sent_at
        FROM message_attempts a JOIN messages m ON m.id = a.message_id
        WHERE a.id IN (
            SELECT max(a.id) FROM message_attempts a JOIN messages m ON m.id = a.message_id
            WHERE m.fault = 'technical' AND m.status != 'cancelled' AND a.detail = m.fault_detail
            GROUP BY m.channel
        )
        """
    )
