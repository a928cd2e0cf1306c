"""`spillwire import`."""

from pathlib import Path
from typing import Any

import click

from service.app.cli import map_commands
from service.app.cli.installation import ACTOR, open_installation
from service.app.cli.table_options import (
    file_argument,
    import_table,
    read_file,
    report,
    table_options,
)
from service.core.glossary import say


@click.group("import", commands=[*map_commands.COMMANDS])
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
@file_argument
@click.option("--replace", is_flag=True, help="Also remove the addresses that the file lacks.")
def addresses(file: Path, replace: bool) -> None:
    """Add or move address points."""
    from service.places.addresses.importing import import_addresses

    done = import_addresses(open_installation(), read_file(file), ACTOR, replace=replace)
    report("Addresses", done.counts)
    # The state's files have many columns that are of no use here, so this is no warning.
    if done.ignored_columns:
        click.echo(f"Columns not read: {', '.join(done.ignored_columns)}.")


@import_.command()
@file_argument
@click.option("--replace", is_flag=True, help="Also forget all that earlier files said.")
def materials(file: Path, replace: bool) -> None:
    """Add to the built-in materials, by name."""
    from service.materials.file_reader import read_listing
    from service.materials.importing import import_materials
    from service.toolkit.spreadsheets.reading import unread

    listing = read_listing(read_file(file))
    done = import_materials(open_installation(), listing, ACTOR, replace=replace)
    doubtful = [("several_guides", listing.several_guides), *done.unused.items()]
    warnings = [
        say("materials.warning", trouble=say(f"materials.{trouble}"), names=names)
        for trouble, names in doubtful
        if names
    ]
    report("Materials", done.counts, unread(listing.ignored_columns) + warnings)


def _unread(headings: list[str]) -> list[str]:
    return [say("import_warnings.unread", heading=heading) for heading in headings]
