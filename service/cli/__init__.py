"""The `spillwire` command. Each subcommand imports what it needs, so that all start quickly."""

import logging
import sys

import click

from service.cli import accounts, data, running
from service.errors import Refusal


@click.group(commands=[*running.COMMANDS, *data.COMMANDS, *accounts.COMMANDS])
@click.version_option(package_name="spillwire")
def spillwire() -> None:
    """One town's release desk. Settings come from the environment: see docs/settings.md."""


def main() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("service").setLevel(logging.INFO)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
    try:
        spillwire(prog_name="spillwire", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        sys.exit(error.format_message())
    except click.Abort:
        sys.exit("spillwire: Interrupted.")
    except Exception as error:
        sys.exit(f"spillwire: {_explain(error)}")


def _explain(error: Exception) -> str:
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, click.ClickException):
        return " ".join(error.format_message().split())
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    if cause := getattr(error, "orig", None):
        return f"The database cannot be used: {' '.join(str(cause).split())}"
    return f"An unforeseen fault: {type(error).__name__}: {error}"
