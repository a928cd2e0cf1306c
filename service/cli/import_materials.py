"""`spillwire import materials`."""

from pathlib import Path

import click

from service import limits
from service.cli.opening import ACTOR, open_site

_NAMES_SHOWN = 10


@click.command("materials")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--replace", is_flag=True, help="Also forget all that earlier files said.")
def command(file: Path, replace: bool) -> None:
    """Add to the built-in materials, by name, from a CSV file or an Excel workbook."""
    from service.materials.importing import import_materials
    from service.materials.listing import read_listing
    from service.materials.merging import Unused

    with file.open("rb") as opened:
        # One byte over the limit is enough for the importer to refuse.
        listing = read_listing(opened.read(limits.IMPORT_BYTES + 1))
    with open_site().writing() as tx:
        done = import_materials(tx, listing, ACTOR, replace=replace)
    click.echo(
        f"Materials: {done.added} added, {done.updated} updated, {done.unchanged} unchanged, "
        f"{done.removed} removed."
    )
    for heading in listing.ignored_columns:
        click.echo(f'Warning: the column "{heading}" was not read.', err=True)
    _warn("these have several guides, and the first was kept", listing.several_guides)
    _warn(
        "these keep the higher class of a built-in material that they name",
        done.unused.get(Unused.BUILT_IN_HAZARD, []),
    )
    _warn(
        "these are everyday words and keep their usual meaning; to change a material's, "
        "state its class",
        done.unused.get(Unused.EVERYDAY, []),
    )


def _warn(trouble: str, names: list[str]) -> None:
    if names:
        shown = ", ".join(f'"{name}"' for name in names[:_NAMES_SHOWN])
        more = f" and {len(names) - _NAMES_SHOWN:,} more" if names[_NAMES_SHOWN:] else ""
        click.echo(f"Warning: {trouble}: {shown}{more}.", err=True)
