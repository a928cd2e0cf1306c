"""Keep what the import of a drain layer was told of its types and fields."""

import sqlalchemy as sa
from alembic import op

revision = "0029"
down_revision = "0028"


def upgrade() -> None:
    op.add_column("land_sources", sa.Column("told", sa.JSON(), nullable=False, server_default="{}"))
