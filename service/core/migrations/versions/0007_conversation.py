"""Texts that wait on the board, the weight of an addition, and advice that still stands."""

import secrets

import msgspec
import sqlalchemy as sa
from alembic import context, op

from workflows.releases.facility_matching import address_key, name_key

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("inbound_texts", sa.Column("cards", sa.JSON(), nullable=True))
    op.add_column("inbound_texts", sa.Column("listed_at", sa.DateTime(), nullable=True))
    op.add_column("inbound_texts", sa.Column("dealt_with_by", sa.Text(), nullable=True))
    op.create_index("ix_inbound_texts_listed_at", "inbound_texts", ["listed_at"])
    # Nobody has said that these were dealt with.
    op.execute("UPDATE inbound_texts SET listed_at = at WHERE outcome = 'no_report'")
    op.add_column("additions", sa.Column("weight", sa.String(length=32), nullable=True))
    op.add_column("releases", sa.Column("earlier_advice", sa.JSON(), nullable=True))
    op.add_column("releases", sa.Column("unusable_answers", sa.JSON(), nullable=True))
    _give_old_records_their_rules()
    _give_old_facilities_their_keys()


def _give_old_records_their_rules() -> None:
    """Those from before 0006 kept no copy of the calendar or the agencies. They take today's."""
    town, connection = context.config.attributes["town"], op.get_bind()
    records = sa.table("records", sa.column("id"), sa.column("calendar"))
    releases = sa.table("releases", sa.column("id"), sa.column("terms", sa.JSON()))
    is_old, agencies = records.c.calendar.is_(None), msgspec.to_builtins(town.agencies)
    old = releases.select().where(releases.c.id == records.c.id, is_old)
    for release_id, terms in connection.execute(old).all():
        its = releases.update().where(releases.c.id == release_id)
        connection.execute(its.values(terms={"agencies": agencies} | terms))
    connection.execute(records.update().where(is_old).values(calendar=town.stored_calendar))


def _give_old_facilities_their_keys() -> None:
    """Those from 0001 had neither keys to be matched by nor a code for their poster."""
    columns = ("id", "name", "address", "name_key", "address_key", "poster_code")
    facilities, connection = sa.table("facilities", *map(sa.column, columns)), op.get_bind()
    lacking = facilities.c.name_key.is_(None) | facilities.c.poster_code.is_(None)
    for row in connection.execute(facilities.select().where(lacking)).all():
        code = row.poster_code or "".join(
            secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(10)
        )
        keys = {"name_key": name_key(row.name), "address_key": address_key(row.address)}
        its = facilities.update().where(facilities.c.id == row.id)
        connection.execute(its.values(poster_code=code, **keys))
