"""Commands that void, all at once, the secrets that a leaked database or backup gives away."""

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
    from service.core.journal.private_links import replace_all
    from service.core.outbox.queue import replace_tokens
    from service.town.accounts.rotate_keys import revoke_feeds

    if not yes:
        raise Refusal("commands.confirm_links")
    with open_installation().writing() as tx:
        fresh = replace_all(tx, ACTOR)
        replace_tokens(tx, fresh)
        revoke_feeds(tx, ACTOR)
    click.echo(f"Links revoked: {len(fresh)}. Waiting and later messages carry new ones.")
