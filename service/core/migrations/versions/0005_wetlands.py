"""Wetlands filings, parcels, map layers, abutters, meetings and the fees account."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "land_sources",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("town_id", sa.Text(), nullable=False),
        sa.Column("stage", sa.String(32), nullable=False),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.Column("imported_at", sa.DateTime(), nullable=False),
        sa.Column("west", sa.Double(), nullable=False),
        sa.Column("south", sa.Double(), nullable=False),
        sa.Column("east", sa.Double(), nullable=False),
        sa.Column("north", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_land_sources")),
    )
    op.create_table(
        "meetings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("at", sa.Time(), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("is_cancelled", sa.Boolean(), nullable=False),
        sa.Column("moved_to", sa.Date(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_meetings")),
        sa.UniqueConstraint("day", name=op.f("uq_meetings_day")),
    )
    op.create_table(
        "layer_features",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("cell", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("wkb", sa.LargeBinary(), nullable=False),
        sa.Column("west", sa.Double(), nullable=False),
        sa.Column("south", sa.Double(), nullable=False),
        sa.Column("east", sa.Double(), nullable=False),
        sa.Column("north", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["source_id"], ["land_sources.id"], name=op.f("fk_layer_features_source_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_layer_features")),
    )
    with op.batch_alter_table("layer_features") as batch_op:
        batch_op.create_index(batch_op.f("ix_layer_features_cell"), ["cell"], unique=False)

    op.create_table(
        "parcels",
        sa.Column("loc_id", sa.Text(), nullable=False),
        sa.Column("is_lot", sa.Boolean(), nullable=False),
        sa.Column("map_par_id", sa.Text(), nullable=False),
        sa.Column("site_address", sa.Text(), nullable=False),
        sa.Column("town", sa.Text(), nullable=False),
        sa.Column("owners", sa.JSON(), nullable=False),
        sa.Column("words", sa.Text(), nullable=False),
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("cell", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("wkb", sa.LargeBinary(), nullable=False),
        sa.Column("west", sa.Double(), nullable=False),
        sa.Column("south", sa.Double(), nullable=False),
        sa.Column("east", sa.Double(), nullable=False),
        sa.Column("north", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["source_id"], ["land_sources.id"], name=op.f("fk_parcels_source_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_parcels")),
    )
    with op.batch_alter_table("parcels") as batch_op:
        batch_op.create_index(batch_op.f("ix_parcels_cell"), ["cell"], unique=False)
        batch_op.create_index(batch_op.f("ix_parcels_loc_id"), ["loc_id"], unique=False)

    op.create_table(
        "permits",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("location", sa.Text(), nullable=False),
        sa.Column("parcels", sa.JSON(), nullable=False),
        sa.Column("applicant_id", sa.Integer(), nullable=False),
        sa.Column("owner_id", sa.Integer(), nullable=True),
        sa.Column("applicant_email", sa.Text(), nullable=False),
        sa.Column("applicant_phone", sa.Text(), nullable=False),
        sa.Column("owner_email", sa.Text(), nullable=False),
        sa.Column("received_on", sa.Date(), nullable=False),
        sa.Column("fee_name", sa.Text(), nullable=False),
        sa.Column("fee", sa.Text(), nullable=True),
        sa.Column("concerns", sa.Text(), nullable=False),
        sa.Column("concerns_id", sa.Integer(), nullable=True),
        sa.Column("rules", sa.JSON(), nullable=False),
        sa.Column("stage", sa.String(32), nullable=False),
        sa.Column("next_sitting_on", sa.Date(), nullable=True),
        sa.Column("needs_action", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["applicant_id"], ["parties.id"], name=op.f("fk_permits_applicant_id")
        ),
        sa.ForeignKeyConstraint(
            ["concerns_id"], ["permits.id"], name=op.f("fk_permits_concerns_id")
        ),
        sa.ForeignKeyConstraint(["id"], ["records.id"], name=op.f("fk_permits_id")),
        sa.ForeignKeyConstraint(["owner_id"], ["parties.id"], name=op.f("fk_permits_owner_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_permits")),
    )
    with op.batch_alter_table("permits") as batch_op:
        batch_op.create_index(batch_op.f("ix_permits_applicant_id"), ["applicant_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_permits_concerns_id"), ["concerns_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_permits_needs_action"), ["needs_action"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_permits_next_sitting_on"), ["next_sitting_on"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_permits_owner_id"), ["owner_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_permits_stage"), ["stage"], unique=False)

    op.create_table(
        "abutter_lists",
        sa.Column("permit_id", sa.Integer(), nullable=False),
        sa.Column("drawn_at", sa.DateTime(), nullable=True),
        sa.Column("past_loaded", sa.Boolean(), nullable=False),
        sa.Column("past_town_line", sa.Boolean(), nullable=False),
        sa.Column("lots", sa.JSON(), nullable=False),
        sa.Column("outlines", sa.LargeBinary(), nullable=True),
        sa.Column("changed_at", sa.DateTime(), nullable=True),
        sa.Column("changed_after_event", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["permit_id"], ["permits.id"], name=op.f("fk_abutter_lists_permit_id")
        ),
        sa.PrimaryKeyConstraint("permit_id", name=op.f("pk_abutter_lists")),
    )
    op.create_table(
        "abutters",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("permit_id", sa.Integer(), nullable=False),
        sa.Column("loc_id", sa.Text(), nullable=False),
        sa.Column("map_par_id", sa.Text(), nullable=False),
        sa.Column("site_address", sa.Text(), nullable=False),
        sa.Column("feet", sa.Double(), nullable=True),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("recorded_owner", sa.Text(), nullable=True),
        sa.Column("recorded_address", sa.Text(), nullable=True),
        sa.Column("is_struck", sa.Boolean(), nullable=False),
        sa.Column("is_dropped", sa.Boolean(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["permit_id"], ["permits.id"], name=op.f("fk_abutters_permit_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_abutters")),
    )
    with op.batch_alter_table("abutters") as batch_op:
        batch_op.create_index(batch_op.f("ix_abutters_permit_id"), ["permit_id"], unique=False)

    op.create_table(
        "fee_postings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("posted_on", sa.Date(), nullable=False),
        sa.Column("amount", sa.Text(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("approved_by", sa.Text(), nullable=False),
        sa.Column("approved_on", sa.Date(), nullable=True),
        sa.Column("scan_id", sa.Integer(), nullable=True),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.Column("entered_by", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["scan_id"], ["attachments.id"], name=op.f("fk_fee_postings_scan_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_fee_postings")),
    )
    op.create_table(
        "fee_voidings",
        sa.Column("posting_id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("by", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["posting_id"], ["fee_postings.id"], name=op.f("fk_fee_voidings_posting_id")
        ),
        sa.PrimaryKeyConstraint("posting_id", name=op.f("pk_fee_voidings")),
    )
