"""Opening the installation that the environment names."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from service.core.installation import Installation

#: The journal's name for whoever ran a command.
ACTOR = "the command line"


def open_installation(*, migrating: bool = True, port: int | None = None) -> "Installation":
    """A database that another program has restored is first made safe to run."""
    from service.app.backups.identity import needs_recovery

    installation = open_as_it_is(migrating=migrating, port=port)
    if needs_recovery(installation):
        from service.app.backups.recovery import recover

        click.echo(recover(installation), err=True)
    return installation


def open_as_it_is(*, migrating: bool = True, port: int | None = None) -> "Installation":
    from service.core import migrations
    from service.core.installation import Installation
    from service.core.settings import DEFAULT_PORT, read_settings

    installation = Installation(read_settings(port=port or DEFAULT_PORT))
    if migrating:
        migrations.migrate(installation.database, installation.town)
    else:
        migrations.require_current(installation.database)
    return installation
