"""Commands that void, all at once, the secrets that may have leaked."""

import click

from service.app.cli.installation import ACTOR, open_installation
from service.core.errors import Refusal

_yes = click.option("--yes", is_flag=True, help="Do it. Without this it only says what would end.")


@click.group()
def rotate() -> None:
    """Replace secrets that have leaked."""


@rotate.command()
@_yes
def passwords(yes: bool) -> None:
    """Replace the password and second-factor keys, and e-mail everyone a password link."""
    from service.town.accounts.rotate_keys import rotate_passwords

    if not yes:
        raise Refusal("commands.confirm_passwords")
    with open_installation().writing() as tx:
        told = rotate_passwords(tx, ACTOR)
    click.echo(f"Every password and second factor is void. Password links queued: {told}.")
    click.echo("If e-mail is down, get back in with `spillwire user reset-password EMAIL`.")


@rotate.command()
@_yes
def links(yes: bool) -> None:
    """Revoke every private link and calendar address."""
    from service.town.accounts.rotate_keys import rotate_links

    if not yes:
        raise Refusal("commands.confirm_links")
    with open_installation().writing() as tx:
        count = rotate_links(tx, ACTOR)
    click.echo(f"Links revoked: {count}. Waiting and later messages carry new ones.")
