"""`spillwire import`."""

import click


@click.group("import")
def import_() -> None:
    """Load a file. All or nothing, and safe to repeat."""
