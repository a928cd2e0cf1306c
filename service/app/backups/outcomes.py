"""Writing down how a backup went, so that a failed or missing one is noticed."""

from typing import Any

from service.app.backups.swap_in import DATABASE
from service.app.health.backups import FAILED
from service.core import migrations
from service.core.installation import Installation
from service.core.journal import entries
from service.core.journal.records import town_record
from service.core.settings import Settings
from service.releases.alerts.admin_warnings import warn_administrator


def record_outcome(settings: Settings, kind: str, actor: str, **details: Any) -> None:
    """It neither makes a database nor migrates one: the last release may still be running on it."""
    if not (settings.database_url or (settings.data_dir / DATABASE).is_file()):
        return
    installation = Installation(settings)
    try:
        is_current = migrations.is_current(installation.database)
        with installation.writing() as tx:
            entries.append(tx, town_record(tx).id, kind, actor, **details)
            if kind == FAILED and is_current:
                warn_administrator(tx, FAILED, about="", **details)
    finally:
        installation.database.engine.dispose()
