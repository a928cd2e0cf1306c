"""Turns the templates of messages and documents into text, with or without a web request."""

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, time
from functools import cache
from itertools import groupby
from typing import Any, Protocol

import jinja2
from babel.dates import format_date, format_time

from service.core import languages
from service.core.glossary import (
    FILTERS,
    TEMPLATES,
    listed,
    never_raw,
    phrases,
    say,
    show_day,
    worded,
)
from service.core.languages import ENGLISH, current, translated
from service.core.settings import Settings
from workflows.conversation.updates import how_much
from workflows.releases.old_logs.dates import as_given
from workflows.town.profile import Town

#: Templates are grouped as `service/` is, and a name such as "pages/cases/show.html" is looked
#: for in each group. Documents stay together, in templates/documents, for counsel to read.
LOADER = jinja2.FileSystemLoader([TEMPLATES, *sorted(TEMPLATES.glob("*/"))])


class Renderer:
    def __init__(self, town: Town, settings: Settings) -> None:
        self._environment = jinja2.Environment(
            loader=LOADER,
            extensions=["jinja2.ext.do"],
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        languages.install(self._environment)
        self._environment.filters.update(filters(town))
        self._environment.globals.update(
            town=town, public_url=settings.public_url, phrase=self.phrase, told=self.told
        )
        self._environment.globals.update(takes_mail=bool(settings.spill_address))
        # An old journal entry may lack a detail that a newer one has.
        self._phrases = cache(
            self._environment.overlay(
                undefined=jinja2.ChainableUndefined, finalize=never_raw
            ).from_string
        )

    def render(self, template: str, /, **context: Any) -> str:
        return self._environment.get_template(template).render(context).strip()

    def phrase(self, table: str, key: str, /, **context: Any) -> str:
        """Plain text from the glossary. A key that it lacks stands for itself."""
        if (source := phrases().get((table, key))) is None:
            return key.replace("_", " ").capitalize()
        return worded(source, self._phrases, context)

    def told(self, line: "JournalItem") -> str:
        """A journal entry as a sentence. One whose payload was erased has only its kind."""
        if line.actor and ("entries", line.kind) in phrases():
            return self.phrase("entries", line.kind, d=line.details)
        return f"{line.kind.replace('_', ' ').capitalize()}."


class JournalItem(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def actor(self) -> str: ...
    @property
    def details(self) -> Mapping[str, Any]: ...


def filters(town: Town) -> dict[str, Callable[..., str]]:
    """How pages, messages and documents all write dates, numbers and lists."""

    def day(value: date | str) -> str:
        if isinstance(value, str):
            # As the journal keeps it.
            value = date.fromisoformat(value)
        if isinstance(value, datetime):
            if not as_given(value, town.zone):
                return say("history.no_date")
            value = value.astimezone(town.zone).date()
        return show_day(value)

    def clock_time(value: datetime | time) -> str:
        local = value.astimezone(town.zone) if isinstance(value, datetime) else value
        if (language := current()).code != ENGLISH:
            clock = time(local.hour, local.minute)
            return format_time(clock, language.setting("dates.time"), locale=language.locale)
        return f"{local.hour % 12 or 12}:{local:%M} {'AM' if local.hour < 12 else 'PM'}"

    def moment(value: datetime) -> str:
        """An old log may have given only the day."""
        has_time = isinstance(as_given(value, town.zone), datetime)
        return f"{day(value)}, {clock_time(value)}" if has_time else day(value)

    def brief_moment(value: datetime) -> str:
        language, local = current(), value.astimezone(town.zone).date()
        brief_day = format_date(local, language.setting("dates.brief_day"), language.locale)
        return f"{brief_day} {clock_time(value)}"

    def body(key: str) -> str:
        return translated(town.body_name(key))

    def days(values: Iterable[date]) -> str:
        """A run of days is given by its ends."""
        runs = groupby(enumerate(sorted(values)), lambda each: each[1].toordinal() - each[0])
        spans = ([day(value) for _, value in run] for _, run in runs)
        return listed(f"{span[0]} to {span[-1]}" if span[1:] else span[0] for span in spans)

    return FILTERS | {
        "day": day,
        "clock_time": clock_time,
        "moment": moment,
        "brief_moment": brief_moment,
        "days": days,
        # Staff may read what was sent, but not borrow its recipient's private link.
        "without_links": lambda text: re.sub(r"\S+/[pr]/\w{20}\S*", "[private link]", text),
        "how_much": lambda spill: _amount(how_much(spill.amount, spill.gallons, spill.pounds)),
        "amount": _amount,
        "body": body,
        "bodies": lambda bodies: listed(map(body, bodies)),
    }


def _amount(words: str) -> str:
    """An amount that was worked out is stored in English. One in the reporter's words stays so."""
    figure = re.fullmatch(r"(\d{1,3}(?:,?\d{3})*(?:\.\d)?) (gallon|pound)s?", words)
    if figure and current().code != ENGLISH:
        return say(f"languages.{figure[2]}s", figure=float(figure[1].replace(",", "")))
    return translated(words)
