"""`spillwire import`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from service import limits
from service.app.cli.installation import ACTOR, open_installation

if TYPE_CHECKING:
    from service.places.shapes.storing import ImportedShapes

_NAMES_SHOWN = 10

_file = click.argument("file", type=click.Path(path_type=Path, readable=False))
_crs = click.option("--crs", help="The coordinate system, such as EPSG:26986. Overrules the file.")
_member = click.option("--member", help="Which shapefile of the archive to read.")


@click.group("import")
def import_() -> None:
    """Load a table (CSV or Excel) or a map. All or nothing, and safe to repeat."""


@import_.command()
@_file
@click.option("--replace", is_flag=True, help="Also retire the contacts that the file lacks.")
def contacts(file: Path, replace: bool) -> None:
    """Add or update contacts, by body and name."""
    _import("contacts", file, replace=replace)


@import_.command()
@_file
@click.option("--replace", is_flag=True, help="Also retire the facilities that the file lacks.")
def facilities(file: Path, replace: bool) -> None:
    """Add or update facilities and the people who report for them, by name and address."""
    _import("facilities", file, replace=replace)


@import_.command()
@_file
@click.option("--replace", is_flag=True, help="Also remove the addresses that the file lacks.")
def addresses(file: Path, replace: bool) -> None:
    """Add or move address points."""
    from service.places.addresses.importing import import_addresses

    content = _read(file)
    with open_installation().writing() as tx:
        done = import_addresses(tx, content, ACTOR, replace=replace)
    # The state's files have many columns that are of no use here, so this is no warning.
    _report("Addresses", vars(done), ())
    if done.ignored_columns:
        click.echo(f"Columns not read: {', '.join(done.ignored_columns)}.")


@import_.command()
@_file
@click.option("--replace", is_flag=True, help="Also forget all that earlier files said.")
def materials(file: Path, replace: bool) -> None:
    """Add to the built-in materials, by name."""
    from service.materials.file_reader import read_listing
    from service.materials.importing import import_materials
    from service.materials.merging import Unused

    listing = read_listing(_read(file))
    with open_installation().writing() as tx:
        done = import_materials(tx, listing, ACTOR, replace=replace)
    _report("Materials", vars(done), listing.ignored_columns)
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


@import_.command()
@_file
@click.option("--town", help="The town that they are in. Without it, the file's CITY.")
@_crs
@_member
@click.option("--replace", is_flag=True, help="Also remove the parcels of every other town.")
def parcels(
    file: Path, town: str | None, crs: str | None, member: str | None, replace: bool
) -> None:
    """Load one town's parcels in place of its earlier ones: GeoJSON or a zipped shapefile."""
    from service.places.parcels import import_parcels

    content = _read(file, limits.MAP_BYTES)
    done = import_parcels(
        open_installation(), content, ACTOR, town=town, crs=crs, member=member, replace=replace
    )
    _report_map(f"Parcels of {done.name}" if done.name else "Parcels", done)


@import_.command()
@_file
@click.option("--name", help="What staff see it called. Without it, the file's name.")
@click.option(
    "--kind",
    type=click.Choice(["resource", "drain", "town"], case_sensitive=False),
    help="Resource areas, drains or the town's outline. Without it, judged from the file.",
)
@_crs
@_member
@click.option("--replace", is_flag=True, help="Also remove the other layers of its kind.")
def layer(
    file: Path,
    name: str | None,
    kind: str | None,
    crs: str | None,
    member: str | None,
    replace: bool,
) -> None:
    """Load a map layer in place of any of the same name: GeoJSON or a zipped shapefile."""
    from service.places.layers import import_layer

    content = _read(file, limits.MAP_BYTES)
    if name is None:
        name = Path(member or file).stem.replace("_", " ")
    done = import_layer(
        open_installation(),
        content,
        ACTOR,
        name=name,
        kind=kind,
        crs=crs,
        member=member,
        replace=replace,
    )
    _report_map(f'Layer "{done.name}" ({done.kind})', done)
    if kind is None:
        click.echo(f"If its kind is not {done.kind}, import it again with --kind.")


def _import(kind: str, file: Path, *, replace: bool) -> None:
    from service.desk.imports.importers import read

    make_plan = read(kind, _read(file), replace=replace)
    with open_installation().writing() as tx:
        plan = make_plan(tx)
        plan.carry_out(ACTOR)
    counts: dict[str, object] = dict(plan.counts)
    if kind == "facilities" and not replace:
        del counts["retired"]
    _report(kind.capitalize(), counts, ())
    for warning in plan.warnings:
        click.echo(f"Warning: {warning}", err=True)


def _read(file: Path, most_bytes: int = limits.IMPORT_BYTES) -> bytes:
    """One byte over the limit is enough for the importer to refuse."""
    with file.open("rb") as opened:
        return opened.read(most_bytes + 1)


def _report(kind: str, outcome: dict[str, object], ignored_columns: Iterable[str]) -> None:
    names = ("added", "updated", "unchanged", "retired", "removed")
    counts = (f"{outcome[name]} {name}" for name in names if name in outcome)
    click.echo(f"{kind}: {', '.join(counts)}.")
    for heading in ignored_columns:
        click.echo(f'Warning: the column "{heading}" was not read.', err=True)


def _report_map(title: str, done: "ImportedShapes") -> None:
    _report(title, vars(done), ())
    click.echo(f"Coordinates were read as {done.system}.")
    for warning in done.warnings:
        click.echo(f"Warning: {warning}", err=True)


def _warn(trouble: str, names: list[str]) -> None:
    if names:
        shown = ", ".join(f'"{name}"' for name in names[:_NAMES_SHOWN])
        more = f" and {len(names) - _NAMES_SHOWN:,} more" if names[_NAMES_SHOWN:] else ""
        click.echo(f"Warning: {trouble}: {shown}{more}.", err=True)
