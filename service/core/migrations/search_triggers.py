"""Triggers that mark a release's row in the search index as stale, whatever changed the release.

They are dropped for the length of a migration, since SQLite cannot rebuild a table that another's
trigger names. So a migration that rewrites people's words must set `search_texts.stale` itself.
"""

import sqlalchemy as sa

_SEARCHED = (
    "description, location, amount, facility_name, reporter_name, reporter_phone, reporter_email, "
    "party_name, party_address, hazard_class, via, materials, gallons, reached_water, "
    "facility_id, no_release_at, closed_at, disposed_at"
)
#: name: (table, event, condition, the ids of the releases that it touches)
_TRIGGERS = {
    "corrected": ("releases", f"UPDATE OF {_SEARCHED}", "TRUE", "NEW.id"),
    "added_to": ("additions", "INSERT", "TRUE", "NEW.release_id"),
    "noted": ("journal_entries", "INSERT", "NEW.kind = 'note'", "NEW.record_id"),
    "party_named": ("correspondents", "INSERT", "NEW.of_party", "NEW.release_id"),
    "party_changed": (
        "correspondents",
        "UPDATE OF of_party, muted, address",
        "NEW.of_party OR OLD.of_party",
        "NEW.release_id",
    ),
    "facility_renamed": (
        "facilities",
        "UPDATE OF name",
        "TRUE",
        "SELECT id FROM releases WHERE facility_id = NEW.id",
    ),
}


def is_modelled(name: str | None, _kind: str, _parents: object) -> bool:
    """For Alembic's comparisons. The search index differs by database, so no model describes it."""
    return not (name or "").startswith("search_")


def remove(connection: sa.Connection) -> None:
    for name in _TRIGGERS:
        connection.exec_driver_sql(
            f"DROP TRIGGER IF EXISTS search_{name}"
            if connection.dialect.name == "sqlite"
            else f"DROP FUNCTION IF EXISTS search_{name} CASCADE"
        )


def install(connection: sa.Connection) -> None:
    if not sa.inspect(connection).has_table("search_texts"):
        return
    for name, (table, event, condition, ids) in _TRIGGERS.items():
        trigger = (
            f"CREATE TRIGGER search_{name} AFTER {event} ON {table} FOR EACH ROW WHEN ({condition})"
        )
        mark = f"UPDATE search_texts SET stale = TRUE WHERE release_id IN ({ids})"
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql(f"{trigger} BEGIN {mark}; END")
        else:
            connection.exec_driver_sql(
                f"CREATE FUNCTION search_{name}() RETURNS trigger LANGUAGE plpgsql "
                f"AS $$ BEGIN {mark}; RETURN NULL; END $$"
            )
            connection.exec_driver_sql(f"{trigger} EXECUTE FUNCTION search_{name}()")
