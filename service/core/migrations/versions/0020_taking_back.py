"""Confirmations and agency calls can be taken back, and linked reports can share a confirmation.

An open release that changed after it was confirmed is reviewed, so that the difference is flagged.
"""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.create_table(
        "confirmation_voidings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("release_id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("voided_by", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["id"], ["confirmations.id"], name=op.f("fk_confirmation_voidings_id")
        ),
        sa.ForeignKeyConstraint(
            ["release_id"], ["releases.id"], name=op.f("fk_confirmation_voidings_release_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_confirmation_voidings")),
    )
    op.create_index("ix_confirmation_voidings_release_id", "confirmation_voidings", ["release_id"])
    op.add_column("agency_calls", sa.Column("withdrawn_at", sa.DateTime()))
    op.add_column("releases", sa.Column("joint_id", sa.Integer()))
    op.add_column("releases", sa.Column("jointly_confirmed_at", sa.DateTime()))
    op.add_column(
        "releases", sa.Column("has_papers", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.execute(
        "UPDATE releases SET has_papers = TRUE WHERE id IN (SELECT release_id FROM confirmations)"
    )
    op.execute(
        """
        INSERT INTO timers (record_id, kind, key, fire_at, failures)
        SELECT id, 'recount_release', 'papers', received_at, 0 FROM releases
        WHERE has_papers AND closed_at IS NULL AND EXISTS (
            SELECT 1 FROM journal_entries signed, journal_entries later
            WHERE signed.record_id = releases.id AND signed.kind = 'confirmed'
            AND later.record_id = releases.id AND later.position > signed.position
            AND later.kind IN ('report_corrected', 'reclassified', 'amended'))
        """
    )
