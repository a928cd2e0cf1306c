"""`spillwire import`."""

from typing import Any

import click

from service.app.cli import history_commands, map_commands
from service.app.cli.table_options import import_table, report, table_options
from service.core.glossary import say


@click.group("import", commands=[*history_commands.COMMANDS, *map_commands.COMMANDS])
def import_() -> None:
    """Load a table (CSV or Excel) or a map. All or nothing, and safe to repeat."""


@import_.command()
@table_options
@click.option("--replace", is_flag=True, help="Also retire the contacts that the file lacks.")
def contacts(**options: Any) -> None:
    """Add or update contacts, by body and name."""
    plan, ignored = import_table("contacts", **options)
    report("Contacts", plan.counts, _unread(ignored) + plan.warnings)


@import_.command()
@table_options
@click.option("--replace", is_flag=True, help="Also retire the facilities that the file lacks.")
def facilities(**options: Any) -> None:
    """Add or update facilities and the people who report for them, by name and address."""
    plan, ignored = import_table("facilities", **options)
    counts = {name: n for name, n in plan.counts.items() if options["replace"] or name != "retired"}
    report("Facilities", counts, _unread(ignored) + plan.warnings)


@import_.command()
@table_options
@click.option("--crs", help="The system of x and y, such as EPSG:2249. Without it, the profile's.")
@click.option("--replace", is_flag=True, help="Also remove the addresses that the file lacks.")
def addresses(**options: Any) -> None:
    """Add or move address points, from a table or a map."""
    plan, ignored = import_table("addresses", **options)
    report("Addresses", plan.counts, plan.warnings)
    # The state's files have many columns that are of no use here, so this is no warning.
    if ignored:
        click.echo(f"Columns not read: {', '.join(ignored)}.")


@import_.command()
@table_options
@click.option("--replace", is_flag=True, help="Also forget all that earlier files said.")
def materials(**options: Any) -> None:
    """Add to the built-in materials, by name."""
    plan, ignored = import_table("materials", **options)
    report("Materials", plan.counts, _unread(ignored) + plan.warnings)


def _unread(headings: list[str]) -> list[str]:
    return [say("import_warnings.unread", heading=heading) for heading in headings]
