"""Commands for accounts and tokens."""

import secrets
import sys

import click

from service import limits
from service.app.cli.installation import ACTOR, open_installation
from service.app.cli.rotate_secrets import rotate
from service.core.errors import Refusal
from workflows.common.addresses import AddressError, parse_email
from workflows.common.text import one_line

_name = click.argument("name", type=one_line)
_email = click.argument("email", type=lambda typed: one_line(typed).lower())
_role = click.option(
    "--role",
    required=True,
    type=click.Choice(["admin", "dpw", "responder", "conservation", "viewer"]),
)


@click.group()
def token() -> None:
    """API tokens."""


@token.command("create")
@_name
@_role
def create_token(name: str, role: str) -> None:
    """Make a token, and print it as the last line."""
    from service.toolkit.web.access import Role
    from service.town.accounts import actions

    if not name:
        raise Refusal("commands.name_the_token")
    with open_installation().writing() as tx:
        made = actions.create_token(tx, name, Role(role), ACTOR)
    click.echo("Keep this token safe. It cannot be shown again.", err=True)
    click.echo(made)


@token.command("revoke")
@_name
def revoke_token(name: str) -> None:
    """Revoke every token of that name."""
    from service.town.accounts import actions

    with open_installation().writing() as tx:
        if not (tokens := actions.live_tokens(tx, name)):
            raise Refusal("commands.no_token", name=name)
        for each in tokens:
            actions.revoke_token(tx, each, ACTOR)
    click.echo(f'Revoked {len(tokens)} token{"s" * (len(tokens) > 1)} named "{name}".')


@click.group()
def user() -> None:
    """Staff accounts."""


@user.command("create")
@click.argument("email")
@_role
@click.option("--password-stdin", is_flag=True, help="Read the password instead of making one.")
def create_user(email: str, role: str, password_stdin: bool) -> None:
    """Make an account, and print its first password as the last line."""
    from service.app.flask_app import create_app
    from service.toolkit.web.access import Role
    from service.town.accounts import actions, passwords

    try:
        email = parse_email(email)
    except AddressError as error:
        raise Refusal.worded(str(error)) from error
    password = sys.stdin.readline().rstrip("\r\n") if password_stdin else secrets.token_urlsafe(15)
    if len(password) < limits.SHORTEST_PASSWORD:
        raise Refusal("commands.short_password")
    installation = open_installation()
    with create_app(installation).app_context():
        hashed = passwords.hashed(password)
    with installation.writing() as tx:
        actions.create_user(tx, email, Role(role), hashed, ACTOR)
    click.echo(f"{email} can sign in at {installation.url('/login')}", err=True)
    if not password_stdin:
        click.echo(password)


@user.command("reset-password")
@_email
def reset_password(email: str) -> None:
    """Print a new password as the last line, for someone whom no e-mailed link can reach."""
    from service.app.flask_app import create_app
    from service.town.accounts import actions, passwords

    password, installation = secrets.token_urlsafe(15), open_installation()
    with create_app(installation).app_context():
        hashed = passwords.hashed(password)
    with installation.writing() as tx:
        if not (found := actions.find_user(tx, email)):
            raise Refusal("commands.no_account", email=email)
        if not found.active:
            raise Refusal("commands.deactivated", email=email)
        actions.set_password(tx, found, hashed, "password_reset", ACTOR)
    click.echo(f"{email} can sign in at {installation.url('/login')}", err=True)
    click.echo(password)


@user.command("reset-second-factor")
@_email
def reset_second_factor(email: str) -> None:
    """Let someone who has lost their authenticator sign in by password."""
    from service.town.accounts import actions, passwords

    with open_installation().writing() as tx:
        if not (found := actions.find_user(tx, email)):
            raise Refusal("commands.no_account", email=email)
        passwords.remove(tx, found, ACTOR)
    click.echo(f"{email} can sign in with a password alone.")


COMMANDS = (token, user, rotate)
