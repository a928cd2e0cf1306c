"""An inspector's finding can be taken back. Whatever cites evidence is checked against it once."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column("findings", sa.Column("withdrawn_at", sa.DateTime(), nullable=True))
    op.execute(
        """
        INSERT INTO timers (record_id, kind, key, fire_at, failures)
        SELECT id, 'recount_evidence', '', created_at, 0 FROM records WHERE id IN (
            SELECT record_id FROM journal_entries WHERE kind = 'release_exemption_found'
            UNION SELECT release_id FROM findings WHERE NOT seen)
        """
    )
