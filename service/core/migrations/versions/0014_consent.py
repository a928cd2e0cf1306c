"""Keep consent to texts, who sent each photo, and which parties the public typed."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    for table in ("releases", "complaints", "exemption_filings", "permits"):
        op.add_column(table, sa.Column("wants_texts", sa.Boolean()))
    for table in ("photos", "held_photos"):
        op.add_column(table, sa.Column("sender", sa.Text(), nullable=False, server_default=""))
    for name in ("call_only", "is_from_public"):
        op.add_column(
            "parties", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    _mark_parties_from_the_public(op.get_bind())
    _index_what_is_open()
    # Starts the job that deletes Twilio's copies of the photos that are stored already.
    op.execute(
        "INSERT INTO timers (record_id, kind, key, fire_at, failures) "
        "SELECT record_id, 'delete_earlier_media', CAST(id AS TEXT), received_at, 0 FROM photos "
        "WHERE id = (SELECT MAX(id) FROM photos WHERE url IS NOT NULL)"
    )


def _index_what_is_open() -> None:
    """The board lists unanswered alerts and undecided releases however old they are."""
    op.add_column(
        "pages", sa.Column("is_awaited", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.execute(
        "UPDATE pages SET is_awaited = TRUE WHERE must_acknowledge AND acknowledged_at IS NULL "
        "AND EXISTS (SELECT 1 FROM alerts WHERE id = pages.alert_id AND ended_at IS NULL)"
    )
    undecided = (
        "closed_at IS NULL AND no_release_at IS NULL"
        " AND (class_doubtful OR (NOT reporter_responsible AND party_name = ''))"
    )
    for name, table, column, where in (
        ("ix_pages_awaited", "pages", "alert_id", sa.text("is_awaited")),
        ("ix_releases_undecided", "releases", "received_at", sa.text(undecided)),
    ):
        op.create_index(name, table, [column], sqlite_where=where, postgresql_where=where)


def _mark_parties_from_the_public(connection: sa.Connection) -> None:
    """Not one that staff have named, corrected or merged: fines may rest on its being matched."""
    typed: set[str] = set()
    named_by_staff: set[int] = set()
    filings = (
        "SELECT applicant_id, owner_id, content FROM permits "
        "JOIN journal_entries e ON e.record_id = permits.id AND e.kind = 'application_filed' "
        "JOIN journal_payloads p ON p.record_id = e.record_id AND p.position = e.position"
    )
    for applicant_id, owner_id, content in connection.execute(sa.text(filings)):
        if (said := json.loads(content))["actor"] == "the applicant":
            typed |= {said["details"]["applicant"], said["details"]["owner"]}
        else:
            named_by_staff |= {applicant_id, owner_id}
    untouched = (
        "SELECT id, name, address FROM parties p "
        "WHERE merged_into_id IS NULL AND phone = '' AND email = '' "
        "AND NOT EXISTS (SELECT 1 FROM parties WHERE merged_into_id = p.id) "
        "AND NOT EXISTS (SELECT 1 FROM cases WHERE p.id IN (violator_id, owner_id))"
    )
    mark = sa.text("UPDATE parties SET is_from_public = TRUE WHERE id = :id")
    for party_id, name, address in connection.execute(sa.text(untouched)).all():
        line = ", ".join(filter(None, (name, *address.splitlines())))
        if line in typed and party_id not in named_by_staff:
            connection.execute(mark, {"id": party_id})
