"""Keep the parcels that a file gave no place on the map."""

import sqlalchemy as sa
from alembic import op

revision = "0025"
down_revision = "0024"


def upgrade() -> None:
    op.add_column(
        "land_sources", sa.Column("unplaced", sa.JSON(), nullable=False, server_default="[]")
    )
