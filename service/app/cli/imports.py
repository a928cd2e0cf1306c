"""`spillwire import`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from service import limits
from service.app.cli.installation import ACTOR, open_installation
from service.core.glossary import say

if TYPE_CHECKING:
    from service.places.shapes.storing import ImportedShapes

file_argument = click.argument("file", type=click.Path(path_type=Path, readable=False))
_crs = click.option("--crs", help="The coordinate system, such as EPSG:26986. Overrules the file.")
_member = click.option("--member", help="Which shapefile of the archive to read.")


@click.group("import")
def import_() -> None:
    """Load a table (CSV or Excel) or a map. All or nothing, and safe to repeat."""


@import_.command()
@file_argument
@click.option("--replace", is_flag=True, help="Also retire the contacts that the file lacks.")
def contacts(file: Path, replace: bool) -> None:
    """Add or update contacts, by body and name."""
    _import("contacts", file, replace=replace)


@import_.command()
@file_argument
@click.option("--replace", is_flag=True, help="Also retire the facilities that the file lacks.")
def facilities(file: Path, replace: bool) -> None:
    """Add or update facilities and the people who report for them, by name and address."""
    _import("facilities", file, replace=replace)


@import_.command()
@file_argument
@click.option("--replace", is_flag=True, help="Also remove the addresses that the file lacks.")
def addresses(file: Path, replace: bool) -> None:
    """Add or move address points."""
    from service.places.addresses.importing import import_addresses

    done = import_addresses(open_installation(), _read(file), ACTOR, replace=replace)
    _report("Addresses", done.counts)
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

    listing = read_listing(_read(file))
    done = import_materials(open_installation(), listing, ACTOR, replace=replace)
    doubtful = [("several_guides", listing.several_guides), *done.unused.items()]
    warnings = [
        say("materials.warning", trouble=say(f"materials.{trouble}"), names=names)
        for trouble, names in doubtful
        if names
    ]
    _report("Materials", done.counts, unread(listing.ignored_columns) + warnings)


@import_.command()
@file_argument
@click.option("--town", help="The town that they are in. Without it, the file's CITY.")
@_crs
@_member
@click.option("--replace", is_flag=True, help="Also remove the parcels of every other town.")
def parcels(file: Path, **options: Any) -> None:
    """Load one town's parcels in place of its earlier ones: GeoJSON or a zipped shapefile."""
    from service.places.parcels import import_parcels

    done = import_parcels(open_installation(), _read(file, limits.MAP_BYTES), ACTOR, **options)
    _report_map(f"Parcels of {done.name}" if done.name else "Parcels", done)


@import_.command()
@file_argument
@click.option("--name", help="What staff see it called. Without it, the file's name.")
@click.option(
    "--kind",
    type=click.Choice(["resource", "drain", "town"], case_sensitive=False),
    help="Resource areas, drains or the town's outline. Without it, judged from the file.",
)
@_crs
@_member
@click.option("--replace", is_flag=True, help="Also remove the other layers of its kind.")
def layer(file: Path, name: str | None, **options: Any) -> None:
    """Load a map layer in place of any of the same name: GeoJSON or a zipped shapefile."""
    from service.places.layers import import_layer

    content = _read(file, limits.MAP_BYTES)
    if name is None:
        name = Path(options["member"] or file).stem.replace("_", " ")
    done = import_layer(open_installation(), content, ACTOR, name=name, **options)
    _report_map(f'Layer "{done.name}" ({done.kind})', done)
    if options["kind"] is None:
        click.echo(f"If its kind is not {done.kind}, import it again with --kind.")


def _import(kind: str, file: Path, *, replace: bool) -> None:
    from service.desk.imports.importers import carry_out, read

    make_plan = read(kind, _read(file), replace=replace)
    plan = carry_out(open_installation(), make_plan, ACTOR)
    counts = plan.counts
    if kind == "facilities" and not replace:
        del counts["retired"]
    _report(kind.capitalize(), counts, plan.warnings)


def _read(file: Path, most_bytes: int = limits.IMPORT_BYTES) -> bytes:
    """One byte over the limit is enough for the importer to refuse."""
    with file.open("rb") as opened:
        return opened.read(most_bytes + 1)


def _report(title: str, counts: dict[str, int], warnings: Iterable[str] = ()) -> None:
    click.echo(f"{title}: {', '.join(f'{count} {name}' for name, count in counts.items())}.")
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)


def _report_map(title: str, done: "ImportedShapes") -> None:
    _report(title, done.counts, done.warnings)
    click.echo(f"Coordinates were read as {done.system}.")
