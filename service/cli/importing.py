"""`spillwire import`."""

from pathlib import Path

import click

from service import limits
from service.cli import import_addresses, import_materials
from service.cli.opening import ACTOR, open_site


@click.group("import", commands=[import_addresses.command, import_materials.command])
def import_() -> None:
    """Load a file. All or nothing, and safe to repeat."""


@import_.command()
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--replace", is_flag=True, help="Also retire the contacts that the file lacks.")
def contacts(file: Path, replace: bool) -> None:
    """Add or update contacts, by body and name, from a CSV file or an Excel workbook."""
    from service.contacts.importing import import_contacts

    content = _read(file)
    with open_site().writing() as tx:
        done = import_contacts(tx, content, ACTOR, replace=replace)
    click.echo(
        f"Contacts: {done.added} added, {done.updated} updated, {done.unchanged} unchanged, "
        f"{done.retired} retired."
    )
    for heading in done.ignored_columns:
        click.echo(f'Warning: the column "{heading}" was not read.', err=True)
    for body in done.nobody_for:
        click.echo(f"Warning: nobody can be told for {tx.town.body_name(body)} ({body}).", err=True)


@import_.command()
@click.argument("file", type=click.Path(path_type=Path, readable=False))
def facilities(file: Path) -> None:
    """Add or update facilities and the people who report for them, by name and address."""
    from service.facilities.importing import import_facilities

    content = _read(file)
    with open_site().writing() as tx:
        counts, ignored = import_facilities(tx, content, ACTOR)
    click.echo(f"Facilities: {', '.join(f'{count} {what}' for what, count in counts.items())}.")
    for heading in ignored:
        click.echo(f'Warning: the column "{heading}" was not read.', err=True)


def _read(file: Path) -> bytes:
    """One byte over the limit is enough for the importer to refuse."""
    with file.open("rb") as opened:
        return opened.read(limits.IMPORT_BYTES + 1)
