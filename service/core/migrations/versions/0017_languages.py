"""The language in which each person is written to. Until now that was English."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    for table in ("releases", "complaints", "messages"):
        op.add_column(table, sa.Column("language", sa.Text(), nullable=False, server_default="en"))
    op.add_column(
        "releases", sa.Column("party_language", sa.Text(), nullable=False, server_default="en")
    )
    for table in ("inbound_texts", "facility_people"):
        op.add_column(table, sa.Column("language", sa.Text()))
