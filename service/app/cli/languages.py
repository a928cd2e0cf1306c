"""The command for whoever translates."""

import os

import click


@click.command("language")
@click.argument("code")
def language(code: str) -> None:
    """Begin a language's catalogue, or bring it up to date. CODE is like `fr` or `ht`."""
    from babel import localedata

    from service.app.catalogues import update_catalogue
    from service.core.errors import Refusal
    from service.core.glossary import say
    from service.core.languages import ENGLISH
    from service.core.settings import load_town

    if code == ENGLISH or not (code.isalpha() and code.islower() and localedata.exists(code)):
        raise Refusal("languages.bad_code", code=code)
    profiles = {"rockport", "juniper_ford", os.environ.get("SPILLWIRE_TOWN", "").strip()} - {""}
    path, missing = update_catalogue(code, map(load_town, sorted(profiles, reverse=True)))
    click.echo(say("languages.updated", path=path, missing=missing))


COMMANDS = (language,)
