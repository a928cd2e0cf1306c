"""E-mail is kept beside the texts, and an answer to one joins its thread."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    for column in (
        sa.Column("is_doubted", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("mail", sa.JSON(), nullable=True),
        sa.Column("original", sa.LargeBinary(), nullable=True),
    ):
        op.add_column("inbound_texts", column)
    op.add_column("messages", sa.Column("in_reply_to", sa.Text(), nullable=True))
