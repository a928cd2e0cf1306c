"""The day of a release, and the calendar by which each record's deadlines are counted."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("releases", sa.Column("released_on", sa.Date(), nullable=True))
    op.add_column("records", sa.Column("calendar", sa.Text(), nullable=True))
