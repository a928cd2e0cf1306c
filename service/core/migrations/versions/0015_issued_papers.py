"""The facts on which each paper rested. Every case and filing is reviewed, to record its own."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "issued_papers",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("record_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("rested_on", sa.Text(), nullable=False),
        sa.Column("changed", sa.Text(), nullable=False),
        sa.Column("words", sa.Text(), nullable=False),
        sa.Column("settled_at", sa.DateTime(), nullable=True),
        sa.Column("settled_by", sa.Text(), nullable=False),
        sa.Column("settled_how", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["record_id"], ["records.id"], name=op.f("fk_issued_papers_record_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_issued_papers")),
        sa.UniqueConstraint("record_id", "key", name=op.f("uq_issued_papers_record_id_key")),
    )
    flagged = sa.text("words <> '' AND settled_at IS NULL")
    op.create_index(
        "ix_issued_papers_flagged",
        "issued_papers",
        ["id"],
        sqlite_where=flagged,
        postgresql_where=flagged,
    )
    op.execute(
        """
        INSERT INTO timers (record_id, kind, key, fire_at, failures)
        SELECT id, 'recount_' || kind, 'papers', created_at, 0 FROM records
        WHERE kind IN ('case', 'wetlands_case', 'permit')
        """
    )
