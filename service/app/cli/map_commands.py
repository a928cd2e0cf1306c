"""`spillwire import parcels` and `spillwire import layer`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from service import limits
from service.app.cli.installation import ACTOR, open_installation
from service.app.cli.table_options import file_argument, read_file, report
from service.core.errors import Refusal
from service.core.glossary import say

if TYPE_CHECKING:
    from service.places.shapes.storing import ImportedShapes


def _pairs(_context: click.Context, option: click.Parameter, given: list[str]) -> dict[str, str]:
    pairs = [each.partition("=") for each in given]
    if odd := [key for key, equals, _ in pairs if not equals]:
        raise click.BadParameter(f'"{odd[0]}" is not {option.metavar}.')
    return {key.strip(): value.strip() for key, _, value in pairs}


_crs = click.option("--crs", help="The coordinate system, such as EPSG:26986. Overrules the file.")
_member = click.option("--member", help="Which layer of the file or the archive to read.")
_column = click.option(
    "--column",
    "fields",
    metavar="FIELD=HEADING",
    multiple=True,
    callback=_pairs,
    help="The file's name for a field. With no heading, the field is left out. Repeatable.",
)


@click.command()
@file_argument
@click.option("--town", help="The town that they are in. Without it, the file's CITY.")
@_crs
@_member
@_column
@click.option("--replace", is_flag=True, help="Also remove the parcels of every other town.")
def parcels(file: Path, **options: Any) -> None:
    """Load one town's parcels in place of its earlier ones."""
    from service.places.parcels import import_parcels

    content = read_file(file, limits.MAP_BYTES)
    with _naming_the_option():
        done = import_parcels(open_installation(), content, ACTOR, **options)
    _report_map(f"Parcels of {done.name}" if done.name else "Parcels", done)


@click.command()
@file_argument
@click.option("--name", help="What staff see it called. Without it, the file's name.")
@click.option(
    "--kind",
    type=click.Choice(["resource", "drain", "town"], case_sensitive=False),
    help="Resource areas, drains or the town's outline. Needed unless it is certain.",
)
@_crs
@_member
@_column
@click.option(
    "--type",
    "types",
    metavar="VALUE=ROLE",
    multiple=True,
    callback=_pairs,
    help="What a drain layer's type word means, as in 2=basin. Repeatable.",
)
@click.option("--replace", is_flag=True, help="Also remove the other layers of its kind.")
def layer(file: Path, name: str | None, **options: Any) -> None:
    """Load a map layer in place of any of the same name."""
    from service.places.layers import import_layer

    content, installation = read_file(file, limits.MAP_BYTES), open_installation()
    if name is None:
        name = Path(options["member"] or file).stem.replace("_", " ")
    with _naming_the_option():
        done = import_layer(installation, content, ACTOR, name=name, **options)
    _report_map(f'Layer "{done.name}" ({done.kind})', done)
    if done.kind == "drain":
        from service.places.drains.report import report_lines

        click.echo("\n".join(report_lines(installation)))


@contextmanager
def _naming_the_option() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        if refusal.field not in ("crs", "member", "kind", "fields"):
            raise
        raise Refusal.worded(f"{refusal} {say(f'map_options.{refusal.field}')}") from None


def _report_map(title: str, done: "ImportedShapes") -> None:
    report(title, done.counts, done.warnings)
    for heading, lines in (("Mended", done.report.mended), ("Left out", done.report.left_out)):
        for line in lines:
            click.echo(f"{heading}: {line}", err=True)
    click.echo(f"Coordinates were read as {done.report.system}.")


COMMANDS = (parcels, layer)
