"""The DPW's desk: cleanup and closing, the facility register, audits, holds and disposal."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "audit_rounds",
        sa.Column("year", sa.Integer(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("year", name=op.f("pk_audit_rounds")),
    )
    op.create_table(
        "uploads",
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("filename", sa.Text(), nullable=False),
        sa.Column("replace", sa.Boolean(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("uploaded_at", sa.DateTime(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.Column("outcome", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("token", name=op.f("pk_uploads")),
    )
    op.create_table(
        "no_facility_findings",
        sa.Column("record_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["record_id"], ["records.id"], name=op.f("fk_no_facility_findings_record_id")
        ),
        sa.PrimaryKeyConstraint("record_id", name=op.f("pk_no_facility_findings")),
    )
    op.create_table(
        "audits",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("facility_id", sa.Integer(), nullable=True),
        sa.Column("requested_at", sa.DateTime(), nullable=True),
        sa.Column("business_days", sa.Integer(), nullable=False),
        sa.Column("citation", sa.Text(), nullable=False),
        sa.Column("attested_at", sa.DateTime(), nullable=True),
        sa.Column("waived_at", sa.DateTime(), nullable=True),
        sa.Column("unreachable", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["facility_id"], ["facilities.id"], name=op.f("fk_audits_facility_id")
        ),
        sa.ForeignKeyConstraint(["id"], ["records.id"], name=op.f("fk_audits_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audits")),
    )
    with op.batch_alter_table("audits") as batch_op:
        batch_op.create_index(batch_op.f("ix_audits_facility_id"), ["facility_id"], unique=False)

    op.create_table(
        "disposals",
        sa.Column("record_id", sa.Integer(), nullable=False),
        sa.Column("disposed_at", sa.DateTime(), nullable=False),
        sa.Column("disposed_by", sa.Text(), nullable=False),
        sa.Column("approver", sa.Text(), nullable=False),
        sa.Column("approval", sa.Text(), nullable=False),
        sa.Column("approved_on", sa.Date(), nullable=False),
        sa.Column("scan_id", sa.Integer(), nullable=True),
        sa.Column("erased_through", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["record_id"], ["records.id"], name=op.f("fk_disposals_record_id")),
        sa.ForeignKeyConstraint(["scan_id"], ["attachments.id"], name=op.f("fk_disposals_scan_id")),
        sa.PrimaryKeyConstraint("record_id", name=op.f("pk_disposals")),
    )
    with op.batch_alter_table("disposals") as batch_op:
        batch_op.create_index(batch_op.f("ix_disposals_disposed_at"), ["disposed_at"], unique=False)

    op.create_table(
        "holds",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("record_id", sa.Integer(), nullable=True),
        sa.Column("facility_id", sa.Integer(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("placed_by", sa.Text(), nullable=False),
        sa.Column("placed_at", sa.DateTime(), nullable=False),
        sa.Column("lifted_at", sa.DateTime(), nullable=True),
        sa.Column("lifted_by", sa.Text(), nullable=False),
        sa.Column("lifted_because", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["facility_id"], ["facilities.id"], name=op.f("fk_holds_facility_id")
        ),
        sa.ForeignKeyConstraint(["record_id"], ["records.id"], name=op.f("fk_holds_record_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_holds")),
    )
    with op.batch_alter_table("holds") as batch_op:
        batch_op.create_index(batch_op.f("ix_holds_lifted_at"), ["lifted_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_holds_record_id"), ["record_id"], unique=False)

    op.create_table(
        "audit_items",
        sa.Column("audit_id", sa.Integer(), nullable=False),
        sa.Column("release_id", sa.Integer(), nullable=False),
        sa.Column("on_site", sa.Boolean(), nullable=True),
        sa.Column("signed_by", sa.Text(), nullable=False),
        sa.Column("attested_at", sa.DateTime(), nullable=True),
        sa.Column("wants_visit", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["audit_id"], ["audits.id"], name=op.f("fk_audit_items_audit_id")),
        sa.ForeignKeyConstraint(
            ["release_id"], ["releases.id"], name=op.f("fk_audit_items_release_id")
        ),
        sa.PrimaryKeyConstraint("audit_id", "release_id", name=op.f("pk_audit_items")),
    )
    with op.batch_alter_table("audit_items") as batch_op:
        batch_op.create_index(batch_op.f("ix_audit_items_release_id"), ["release_id"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_audit_items_wants_visit"), ["wants_visit"], unique=False
        )

    op.create_table(
        "findings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("audit_id", sa.Integer(), nullable=False),
        sa.Column("release_id", sa.Integer(), nullable=False),
        sa.Column("seen", sa.Boolean(), nullable=False),
        sa.Column("inspected_on", sa.Date(), nullable=False),
        sa.Column("inspector", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("resolved_at", sa.DateTime(), nullable=True),
        sa.Column("cleared_because", sa.Text(), nullable=False),
        sa.Column("referred_to", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["audit_id"], ["audits.id"], name=op.f("fk_findings_audit_id")),
        sa.ForeignKeyConstraint(
            ["referred_to"], ["records.id"], name=op.f("fk_findings_referred_to")
        ),
        sa.ForeignKeyConstraint(
            ["release_id"], ["releases.id"], name=op.f("fk_findings_release_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_findings")),
    )
    with op.batch_alter_table("findings") as batch_op:
        batch_op.create_index(batch_op.f("ix_findings_audit_id"), ["audit_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_findings_release_id"), ["release_id"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_findings_seen_resolved_at"), ["seen", "resolved_at"], unique=False
        )

    op.create_table(
        "site_periods",
        sa.Column("release_id", sa.Integer(), nullable=False),
        sa.Column("look_after", sa.Date(), nullable=True),
        sa.Column("ended_on", sa.Date(), nullable=True),
        sa.ForeignKeyConstraint(
            ["release_id"], ["releases.id"], name=op.f("fk_site_periods_release_id")
        ),
        sa.PrimaryKeyConstraint("release_id", name=op.f("pk_site_periods")),
    )
    with op.batch_alter_table("site_periods") as batch_op:
        batch_op.create_index(
            batch_op.f("ix_site_periods_look_after"), ["look_after"], unique=False
        )

    with op.batch_alter_table("facilities") as batch_op:
        batch_op.add_column(sa.Column("merged_into_id", sa.Integer(), nullable=True))
        batch_op.add_column(sa.Column("retired_at", sa.DateTime(), nullable=True))
        batch_op.add_column(sa.Column("record_id", sa.Integer(), nullable=True))
        batch_op.add_column(sa.Column("poster_code", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("name_key", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("address_key", sa.Text(), nullable=True))
        batch_op.create_index(
            batch_op.f("ix_facilities_address_key"), ["address_key"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_facilities_name_key"), ["name_key"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_facilities_poster_code"), ["poster_code"], unique=False
        )
        batch_op.create_foreign_key(
            batch_op.f("fk_facilities_record_id"), "records", ["record_id"], ["id"]
        )
        batch_op.create_foreign_key(
            batch_op.f("fk_facilities_merged_into_id"), "facilities", ["merged_into_id"], ["id"]
        )

    with op.batch_alter_table("facility_people") as batch_op:
        batch_op.create_index(batch_op.f("ix_facility_people_email"), ["email"], unique=False)

    with op.batch_alter_table("releases") as batch_op:
        batch_op.add_column(sa.Column("facility_id", sa.Integer(), nullable=True))
        batch_op.add_column(sa.Column("contained_at", sa.DateTime(), nullable=True))
        batch_op.add_column(sa.Column("cleaned_up_at", sa.DateTime(), nullable=True))
        batch_op.add_column(sa.Column("closed_at", sa.DateTime(), nullable=True))
        batch_op.add_column(sa.Column("disposed_at", sa.DateTime(), nullable=True))
        batch_op.create_index(
            batch_op.f("ix_releases_facility_id"),
            ["facility_id"],
            unique=False,
            sqlite_where=sa.text("facility_id IS NOT NULL"),
            postgresql_where=sa.text("facility_id IS NOT NULL"),
        )
        batch_op.create_foreign_key(
            batch_op.f("fk_releases_facility_id"), "facilities", ["facility_id"], ["id"]
        )

    with op.batch_alter_table("users") as batch_op:
        batch_op.add_column(sa.Column("wants_digest", sa.Boolean(), nullable=True))
        batch_op.add_column(sa.Column("feed_token", sa.Text(), nullable=True))
        batch_op.create_index(batch_op.f("ix_users_feed_token"), ["feed_token"], unique=True)
