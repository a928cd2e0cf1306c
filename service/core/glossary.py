"""Sentences and names from the `glossary` folders in templates/."""

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from babel.dates import format_date
from babel.lists import format_list
from babel.numbers import format_decimal

from service import limits
from service.core.languages import ENGLISH, current, language_of, speaking, translated
from workflows.common.addresses import show_phone
from workflows.money import dollars

TEMPLATES = Path(str(files("templates")))


def say(name: str, /, **context: Any) -> str:
    """The sentence that is named "table.key". `Renderer.phrase` also knows the town."""
    table, _, key = name.partition(".")
    return worded(phrases()[table, key], _compiled, context)


def worded(source: str, compiled: Callable[[str], jinja2.Template], context: dict[str, Any]) -> str:
    """A sentence that has no translation is English throughout, its dates and names too."""
    language = current()
    if language.code != ENGLISH and (None, source) not in language.translations:
        with speaking(ENGLISH):
            return compiled(source).render(context).strip()
    return compiled(translated(source)).render(context).strip()


@cache
def phrases() -> dict[tuple[str, str], str]:
    found: dict[tuple[str, str], str] = {}
    for path in sorted(TEMPLATES.glob("*/glossary/*.toml")):
        for table, rows in tomllib.loads(path.read_text(encoding="utf-8")).items():
            for key, source in rows.items():
                if (table, key) in found:
                    raise ValueError(f"{path.name} words {table}.{key} a second time.")
                found[table, key] = " ".join(source.split())
    return found


def show_day(day: date) -> str:
    if (language := current()).code != ENGLISH:
        return format_date(day, language.setting("dates.day"), language.locale)
    return f"{day:%a %b} {day.day}, {day.year}"


def never_raw(value: object) -> object:
    """A date in a sentence is written out, also one that the journal keeps as text."""
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        with suppress(ValueError):
            value = date.fromisoformat(value)
    return show_day(value) if type(value) is date else value


def show_number(number: float) -> str:
    if (language := current()).code != ENGLISH:
        return format_decimal(number, "@#" if number < 1 else "#,##0.#", language.locale)
    return f"{number:.2g}" if number < 1 else f"{number:,.1f}".removesuffix(".0")


def with_commas(number: float) -> str:
    language = current()
    return (
        f"{number:,}" if language.code == ENGLISH else format_decimal(number, None, language.locale)
    )


def listed(words: Iterable[str]) -> str:
    if (language := current()).code != ENGLISH:
        return format_list(list(words), locale=language.locale)
    *rest, last = list(words) or [""]
    return f"{', '.join(rest)} and {last}" if rest else last


def _translated(english: Any) -> Any:
    """A name, or each of a list's or a mapping's."""
    if isinstance(english, Mapping):
        return {key: translated(words) for key, words in english.items()}
    if isinstance(english, list | tuple):
        return [translated(each) for each in english]
    return english and translated(english)


FILTERS: dict[str, Callable[..., str]] = {
    "day": show_day,
    "listed": listed,
    "dollars": dollars,
    "phone": show_phone,
    "commas": with_commas,
    "number": show_number,
    "translated": _translated,
    "language_name": lambda code: language_of(code).english_name,
}
_environment = jinja2.Environment(finalize=never_raw, undefined=jinja2.StrictUndefined)
_environment.filters.update(FILTERS)
_environment.globals.update(limits=limits)
_compiled = cache(_environment.from_string)
