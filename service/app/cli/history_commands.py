"""Importing an old spill log, and withdrawing one."""

from typing import Any

import click

from service.app.cli.installation import ACTOR, open_installation
from service.app.cli.table_options import import_table, report, table_options
from service.core.glossary import say
from workflows.common.text import one_line


@click.command()
@table_options
def releases(**options: Any) -> None:
    """Add the spills of an old log, as history. Nobody is told, and nothing falls due."""
    plan, unread = import_table("releases", **options)
    report("Releases", {name: plan.counts[name] for name in ("added", "unchanged")}, plan.warnings)
    click.echo(say("history.columns", taken=plan.details.taken, unread=unread))


@click.command("withdraw")
@click.argument("number", type=int, required=False)
@click.option("--reason", default="", help="Why, for the Town's journal.")
@click.option("--worked-on-too", is_flag=True, help="Also rows with notes, photos or corrections.")
def withdraw(number: int | None, reason: str, worked_on_too: bool) -> None:
    """Take back an import of releases. Without its number, list them."""
    from service.releases.history import lookup, withdrawing

    installation = open_installation()
    if number is None:
        with installation.reading() as tx:
            lines = [tx.phrase("history", "listed", log=g, left=n) for g, n in lookup.loaded(tx)]
        click.echo("\n".join(lines) or say("history.none_yet"))
    elif not (reason := one_line(reason)):
        raise click.UsageError(say("history.ask_reason"))
    else:
        click.echo(
            withdrawing.withdraw(installation, number, reason, ACTOR, worked_on_too=worked_on_too)
        )


COMMANDS = (releases, withdraw)
