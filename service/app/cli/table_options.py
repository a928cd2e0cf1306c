"""What every command that imports a table takes and does."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from service import limits
from service.app.cli.installation import ACTOR, open_installation

if TYPE_CHECKING:
    from service.toolkit.spreadsheets.import_plans import Plan

F = TypeVar("F", bound=Callable[..., Any])


def _by_field(_context: click.Context, _option: object, given: tuple[str, ...]) -> dict[str, str]:
    chosen: dict[str, str] = {}
    for each in given:
        name, equals, heading = each.partition("=")
        if not equals:
            raise click.BadParameter(f'"{each}" is not FIELD=HEADING, as in "name=Store Name".')
        if chosen.setdefault(name.strip(), heading) != heading:
            raise click.BadParameter(f"{name} is given twice.")
    return chosen


file_argument = click.argument("file", type=click.Path(path_type=Path, readable=False))
column_option = click.option(
    "--column",
    "columns",
    metavar="FIELD=HEADING",
    multiple=True,
    callback=_by_field,
    help="The column that holds a field. With no heading, the field is left out. Repeatable.",
)
_TABLE_OPTIONS = (
    file_argument,
    column_option,
    click.option("--sheet", default="", help="Which sheet of a workbook to read."),
    click.option(
        "--header-row",
        type=click.IntRange(0),
        help="The row of the headings. 0 if there are none: --column then takes letters.",
    ),
    click.option(
        "--hidden-rows",
        type=click.Choice(["include", "skip"]),
        help="What to do with a workbook's hidden or filtered-out rows.",
    ),
)


def table_options(command: F) -> F:
    """Pass all that the command is given on to `import_table`."""
    for option in reversed(_TABLE_OPTIONS):
        command = option(command)
    return command


def import_table(
    kind: str,
    file: Path,
    columns: dict[str, str],
    sheet: str,
    header_row: int | None,
    hidden_rows: str | None,
    replace: bool = False,
    **settings: str | None,
) -> tuple["Plan", list[str]]:
    """What was done, and the headings that were not read."""
    from service.desk.imports.importers import layout_of, planner
    from service.toolkit.spreadsheets.import_plans import carry_out
    from service.toolkit.spreadsheets.reading import Choices, Options, table_of

    choices = Choices(columns, sheet, header_row, hidden_rows or "")
    given = {name: text for name, text in settings.items() if text}
    content, installation = read_file(file), open_installation()
    table = table_of(layout_of(kind, installation.town, content, choices, given.get("crs", "")))
    options = Options(replace, file.name, ACTOR, given)
    return carry_out(installation, planner(kind, table, options), ACTOR), table.ignored


def read_file(file: Path, most_bytes: int = limits.IMPORT_BYTES) -> bytes:
    """One byte over the limit is enough for the importer to refuse."""
    with file.open("rb") as opened:
        return opened.read(most_bytes + 1)


def report(title: str, counts: dict[str, int], warnings: Iterable[str] = ()) -> None:
    click.echo(f"{title}: {', '.join(f'{count} {name}' for name, count in counts.items())}.")
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)
