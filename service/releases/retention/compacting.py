"""Ridding SQLite's file of the last traces of what was disposed of.

SQLite overwrites a row that is deleted, but not a piece of it that stayed behind when the row moved
to another page. Only writing the file afresh does, and that must not hold up a running service.
"""

import sqlalchemy as sa

from service.core.installation import Installation
from service.core.journal import entries
from service.core.journal.records import town_record
from service.core.migrations import compact
from service.releases.retention.models import Disposal

_COMPACTED = "compacted"


def compact_after_disposals(installation: Installation) -> None:
    """Call it before reports are taken."""
    if not installation.database.is_sqlite:
        return
    with installation.reading() as tx:
        count = tx.session.scalar(sa.select(sa.func.count()).select_from(Disposal))
        done = entries.read(tx, town_record(tx).id, _COMPACTED) if count else []
    if not count or (done and done[-1].details["disposals"] == count):
        return
    with installation.database.engine.connect() as connection:
        if not compact(connection):
            return
    with installation.writing() as tx:
        entries.append(tx, town_record(tx).id, _COMPACTED, entries.SYSTEM, disposals=count)
