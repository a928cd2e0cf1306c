"""`spillwire import addresses`."""

from pathlib import Path

import click

from service import limits
from service.cli.opening import ACTOR, open_site


@click.command("addresses")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--replace", is_flag=True, help="Also remove the addresses that the file lacks.")
def command(file: Path, replace: bool) -> None:
    """Add or move address points, from a CSV file or an Excel workbook."""
    from service.places.importing import import_addresses

    with file.open("rb") as opened:
        content = opened.read(limits.IMPORT_BYTES + 1)
    with open_site().writing() as tx:
        done = import_addresses(tx, content, ACTOR, replace=replace)
    click.echo(
        f"Addresses: {done.added} added, {done.updated} updated, {done.unchanged} unchanged, "
        f"{done.removed} removed."
    )
    if done.ignored_columns:
        click.echo(f"Columns not read: {', '.join(done.ignored_columns)}.")
