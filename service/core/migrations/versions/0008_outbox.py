"""The order and pace in which messages leave."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("messages", sa.Column("rank", sa.Integer(), nullable=False, server_default="60"))
    op.add_column("messages", sa.Column("news_at", sa.DateTime(), nullable=True))
    op.add_column("messages", sa.Column("expires_at", sa.DateTime(), nullable=True))
    op.add_column("messages", sa.Column("preface", sa.Text(), nullable=False, server_default=""))
    _rank_what_is_waiting()
    _review_cases_whose_closing_waived_an_overflow_report()
    lines = op.create_table(
        "lines",
        sa.Column("channel", sa.String(length=32), nullable=False),
        sa.Column("clear_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("channel", name=op.f("pk_lines")),
    )
    op.bulk_insert(lines, [{"channel": "sms"}, {"channel": "voice"}])


def _rank_what_is_waiting() -> None:
    """Urgent messages and warnings go as pages, and reminders and what was put off as paperwork."""
    op.execute(
        "UPDATE messages SET rank = CASE WHEN urgent OR cause = 'warning' THEN 20 "
        "WHEN cause = 'reminder' OR (attempts = 0 AND due_at > created_at) THEN 70 ELSE 60 END "
        "WHERE due_at IS NOT NULL"
    )


def _review_cases_whose_closing_waived_an_overflow_report() -> None:
    op.execute(
        "INSERT INTO timers (record_id, kind, key, fire_at, failures) "
        "SELECT record_id, 'review_case', '', min(waived_at), 0 FROM obligations "
        "WHERE kind IN ('overflow_oral_notice', 'overflow_written_notice') "
        "AND waived_at IS NOT NULL GROUP BY record_id ON CONFLICT DO NOTHING"
    )
