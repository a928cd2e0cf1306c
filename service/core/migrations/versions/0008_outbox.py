"""The order and pace in which messages leave."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("messages", sa.Column("rank", sa.Integer(), nullable=False, server_default="60"))
    op.add_column("messages", sa.Column("news_at", sa.DateTime(), nullable=True))
    op.add_column("messages", sa.Column("expires_at", sa.DateTime(), nullable=True))
