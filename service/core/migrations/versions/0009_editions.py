"""Addresses and materials are written out of sight, as a numbered edition that then goes live."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from workflows.triage.lexicon import key

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    editions = op.create_table(
        "editions",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("live", sa.Integer(), nullable=False),
        sa.Column("latest", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_editions")),
    )
    op.add_column(
        "addresses", sa.Column("edition", sa.Integer(), nullable=False, server_default="1")
    )
    live = {"addresses": 1, "materials": _number_materials()}
    op.bulk_insert(editions, [{"name": k, "live": n, "latest": n} for k, n in live.items()])


def _number_materials() -> int:
    """Returns their edition."""
    connection = op.get_bind()
    old = sa.Table("materials", sa.MetaData(), autoload_with=connection)
    rows: list[dict[str, Any]] = [row._asdict() for row in connection.execute(old.select())]
    op.drop_table("materials")
    materials = op.create_table(
        "materials",
        sa.Column("id", sa.Integer(), nullable=False),
        *(sa.Column(each.name, each.type, nullable=each.nullable) for each in old.c),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_materials")),
    )
    names = op.create_table(
        "material_names",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("material_key", sa.Text(), nullable=False),
        sa.Column("edition", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_material_names")),
    )
    op.bulk_insert(materials, rows)
    op.bulk_insert(
        names,
        [
            {"name": name, "material_key": row["key"], "edition": row["edition"]}
            for row in rows
            for name in {row["key"], *map(key, row["aliases"])}
        ],
    )
    op.create_index(op.f("ix_materials_key"), "materials", ["key"])
    op.create_index(op.f("ix_material_names_name"), "material_names", ["name"])
    return max((row["edition"] for row in rows), default=0)
