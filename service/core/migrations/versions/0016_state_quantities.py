"""The state's own reportable quantity of a material."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("materials", sa.Column("state_pounds", sa.Double(), nullable=True))
