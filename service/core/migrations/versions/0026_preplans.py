"""A facility has a pre-plan, and the state's written form is a duty.

A release with a recorded call is recounted, so that a form which is still to come is tracked.
"""

import sqlalchemy as sa
from alembic import op

revision = "0026"
down_revision = "0025"


def upgrade() -> None:
    op.create_table(
        "preplan_entries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("facility_id", sa.Integer(), nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("written_by", sa.Text(), nullable=False),
        sa.Column("by_operator", sa.Boolean(), nullable=False),
        sa.Column("replaced_by_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["facility_id"], ["facilities.id"], name=op.f("fk_preplan_entries_facility_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_preplan_entries")),
    )
    op.create_index("ix_preplan_entries_facility_id", "preplan_entries", ["facility_id"])
    op.execute(
        """
        INSERT INTO timers (record_id, kind, key, fire_at, failures)
        SELECT id, 'recount_release', 'forms', received_at, 0 FROM releases
        WHERE disposed_at IS NULL AND id IN (
            SELECT release_id FROM agency_calls WHERE was_made AND withdrawn_at IS NULL)
        """
    )
