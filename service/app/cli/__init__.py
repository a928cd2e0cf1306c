"""The `spillwire` command. Each subcommand imports what it needs, so that all start quickly."""

import os
import sys

import click

from service.app.cli import accounts, data, languages, log_format, serve
from service.app.cli.trace import trace
from service.core.errors import Refusal


@click.group(
    commands=[*serve.COMMANDS, *data.COMMANDS, *accounts.COMMANDS, *languages.COMMANDS, trace]
)
@click.version_option(package_name="spillwire")
@click.pass_context
def spillwire(context: click.Context) -> None:
    """One town's release desk. Settings come from the environment: see docs/settings.md."""
    # Even a command that has no use for the profile, such as a nightly backup, names its mistake.
    profile = os.environ.get("SPILLWIRE_TOWN", "").strip()
    if profile and context.invoked_subcommand != "demo" and "--help" not in sys.argv:
        from service.core.settings import doubts_about, load_town

        for doubt in doubts_about(profile, load_town(profile)):
            click.echo(f"spillwire: Check the town profile {profile}: {doubt}.", err=True)


def main() -> None:
    scrubber = log_format.configure(os.environ)
    try:
        spillwire(prog_name="spillwire", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        sys.exit(error.format_message())
    except click.Abort:
        sys.exit("spillwire: Interrupted.")
    except Exception as error:
        sys.exit(f"spillwire: {_explain(error, scrubber)}")


def _explain(error: Exception, scrubber: log_format.Scrubber) -> str:
    """A refusal may quote what its reader typed or imported. Other faults could quote anything."""
    if isinstance(error, Refusal):
        return scrubber.without_secrets(str(error))
    if isinstance(error, click.ClickException):
        return " ".join(error.format_message().split())
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "There is not enough memory for this."
    said = " ".join(scrubber.scrub(log_format.said_by(error)).split())
    if isinstance(error, OSError):
        return said
    if getattr(error, "orig", None):
        return f"The database cannot be used: {said}"
    return f"An unforeseen fault: {type(error).__name__}: {said}"
