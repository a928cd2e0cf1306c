"""The language of a public page: a choice, else the record's, else the browser's."""

from collections.abc import Collection
from urllib.parse import urlencode

from flask import Flask, Response, current_app, g, request

from service.core.languages import ENGLISH, current, language_of, languages, switch_to
from service.toolkit.web.schemas import API_PREFIX

#: Both the parameter that makes a choice and the cookie that remembers it.
CHOICE = "lang"
_REMEMBERED_SECONDS = 365 * 24 * 3600


def install(app: Flask, blueprints: Collection[str]) -> None:
    """The pages of these blueprints are translated, and so is the page for a wrong address."""

    @app.before_request
    def begin() -> None:
        is_lost = not request.endpoint and not request.path.startswith((API_PREFIX, "/staff"))
        g.is_translated = is_lost or request.blueprint in blueprints
        if g.is_translated:
            switch_to(_chosen() or _browsers())

    app.after_request(_remember)
    app.teardown_request(lambda _error: switch_to(ENGLISH))
    app.jinja_env.globals.update(url_in_language=_url_in)


def follow_record(language: str, offer: str = "") -> None:
    """Show the rest of this request in a record's language, unless the visitor has chosen one.

    English may be the record's only for want of better, so the browser's comes before it.
    If the two differ, the page has a button that posts to `offer`, to change the record's.
    """
    if g.get("is_translated") and not _chosen() and language != ENGLISH:
        switch_to(language)
    elif offer and current() is not language_of(language):
        url = f"{offer}?{CHOICE}={current().code}"
        g.language_offer = {"url": url, "language": language_of(language)}


def asked_for() -> str:
    """For a new record. Empty where English is only the default, so that the words may decide."""
    return current().code if _chosen() or current().code != ENGLISH else ""


def _chosen() -> str | None:
    choices = (request.args.get(CHOICE), request.cookies.get(CHOICE))
    return next((code for code in choices if code in languages()), None)


def _browsers() -> str:
    wanted = (tag.lower().partition("-")[0] for tag, weight in request.accept_languages if weight)
    return next((code for code in wanted if code in languages()), ENGLISH)


def _remember(response: Response) -> Response:
    if g.get("is_translated"):
        response.vary.update(("Accept-Language", "Cookie"))
        if (code := request.args.get(CHOICE)) in languages():
            response.set_cookie(
                CHOICE,
                code,
                _REMEMBERED_SECONDS,
                path=request.script_root or "/",
                secure=current_app.config["SESSION_COOKIE_SECURE"],
                httponly=True,
                samesite="Lax",
            )
    return response


def _url_in(code: str) -> str:
    return "?" + urlencode(request.args.to_dict() | {CHOICE: code})
