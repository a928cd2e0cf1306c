"""Keep what a drain layer says of each pipe and structure."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    op.add_column(
        "layer_features", sa.Column("drain", sa.Text(), nullable=False, server_default="")
    )
