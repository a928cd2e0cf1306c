"""Texts that wait on the board, the weight of an addition, and advice that still stands."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("inbound_texts", sa.Column("cards", sa.JSON(), nullable=True))
    op.add_column("inbound_texts", sa.Column("listed_at", sa.DateTime(), nullable=True))
    op.add_column("inbound_texts", sa.Column("dealt_with_by", sa.Text(), nullable=True))
    op.create_index("ix_inbound_texts_listed_at", "inbound_texts", ["listed_at"])
    # Nobody has said that these were dealt with.
    op.execute("UPDATE inbound_texts SET listed_at = at WHERE outcome = 'no_report'")
    op.add_column("additions", sa.Column("weight", sa.String(length=32), nullable=True))
    op.add_column("releases", sa.Column("earlier_advice", sa.JSON(), nullable=True))
    op.add_column("releases", sa.Column("unusable_answers", sa.JSON(), nullable=True))
