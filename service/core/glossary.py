"""Sentences and names from the `glossary` folders in templates/."""

import tomllib
from collections.abc import Callable, Iterable
from datetime import date
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from service import limits
from workflows.common.addresses import show_phone
from workflows.money import dollars

TEMPLATES = Path(str(files("templates")))


def say(name: str, /, **context: Any) -> str:
    """The sentence that is named "table.key". `Renderer.phrase` also knows the town."""
    table, _, key = name.partition(".")
    return _compiled(phrases()[table, key]).render(context).strip()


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
    return f"{day:%a %b} {day.day}, {day.year}"


def listed(words: Iterable[str]) -> str:
    *rest, last = list(words) or [""]
    return f"{', '.join(rest)} and {last}" if rest else last


FILTERS: dict[str, Callable[..., str]] = {
    "day": show_day,
    "listed": listed,
    "dollars": dollars,
    "phone": show_phone,
    "commas": "{:,}".format,
    "number": lambda n: f"{n:.2g}" if n < 1 else f"{n:,.1f}".removesuffix(".0"),
}
_environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
_environment.filters.update(FILTERS)
_environment.globals.update(limits=limits)
_compiled = cache(_environment.from_string)
