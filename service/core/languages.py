"""The languages that have a catalogue in templates/translations, and the one in use just now.

That is English unless a public page, or code that writes to one person, has said otherwise.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from pathlib import Path

import jinja2
from babel import Locale, UnknownLocaleError
from babel.dates import format_datetime
from babel.messages.pofile import PoFileError, read_po

from workflows.common.language_guess import guess_language, telltales
from workflows.common.text import one_line, to_gsm

ENGLISH = "en"
_OWN = ("language.name", "language.locale")
CATALOGUES = Path(str(files("templates"))) / "translations"


@dataclass(frozen=True)
class Language:
    code: str
    #: By context and English wording.
    translations: Mapping[tuple[str | None, str], str] = field(default_factory=dict)

    def setting(self, name: str) -> str:
        """One of those in templates/translations/settings.toml, named "table.key"."""
        english = english_settings()[name]
        # A catalogue that has only been begun is still known by its own name.
        default = self.code if name in _OWN and self.code != ENGLISH else english
        return self.translations.get((name, english), default)

    def words(self, name: str) -> list[str]:
        """A setting that is a list. English's are never another language's."""
        if self.code != ENGLISH and (name, english_settings()[name]) not in self.translations:
            return []
        return [word for each in self.setting(name).split(",") if (word := each.strip())]

    @property
    def name(self) -> str:
        """As it calls itself."""
        return self.setting("language.name")

    @property
    def english_name(self) -> str:
        return str(Locale.parse(self.locale).get_language_name(ENGLISH))

    @property
    def locale(self) -> str:
        return self.setting("language.locale")

    @property
    def tag(self) -> str:
        """For a page's `lang`."""
        return self.code if self.code == ENGLISH else self.locale.replace("_", "-")

    @property
    def voice(self) -> str:
        return self.setting("calls.voice")

    @property
    def speech(self) -> str:
        return self.setting("calls.speech")


@cache
def english_settings() -> dict[str, str]:
    tables = tomllib.loads((CATALOGUES / "settings.toml").read_text(encoding="utf-8"))
    return {
        f"{table}.{key}": " ".join(value.split())
        for table, rows in tables.items()
        for key, value in rows.items()
    }


@cache
def languages() -> dict[str, Language]:
    """English first, then by code."""
    found = map(read_catalogue, sorted(CATALOGUES.glob("*.po")))
    return {each.code: each for each in (Language(ENGLISH), *found)}


def read_catalogue(path: Path) -> Language:
    """A slip in it must stop the start, and never a report."""
    try:
        with path.open("rb") as file:
            catalogue = read_po(file, abort_invalid=True)
        done = (each for each in catalogue if each.id and each.string and not each.fuzzy)
        translations = {(each.context, str(each.id)): str(each.string) for each in done}
        for (context, english), words in translations.items():
            if "." not in (context or "") and not _fills_in(english, words):
                raise ValueError(f"the placeholders of {words!r} are not those of its English")
        language = Language(path.stem, translations)
        for name in ("dates.day", "dates.brief_day", "dates.time"):
            format_datetime(
                datetime.fromtimestamp(0, UTC), language.setting(name), locale=language.locale
            )
    except (PoFileError, UnknownLocaleError, ValueError, KeyError) as error:
        raise OSError(f"The catalogue {path} cannot be used: {error}") from error
    return language


def _fills_in(english: str, words: str) -> bool:
    if "{" in english + words:
        return _variables(words) <= _variables(english)
    theirs, ours = (set(re.findall(r"%(?:\(\w+\)s|%)?", each)) for each in (words, english))
    return theirs - {"%%"} == ours - {"%%"}


def _variables(sentence: str) -> set[str]:
    """Of one from the glossary, which is a small template."""
    try:
        names = jinja2.Environment().parse(sentence).find_all(jinja2.nodes.Name)
    except jinja2.TemplateSyntaxError as error:
        raise ValueError(f"{sentence!r} is no template: {error}") from error
    return {each.name for each in names}


#: The one that is being spoken, and that of whoever's page or text is being answered.
_current: ContextVar[tuple[str, str]] = ContextVar("language", default=(ENGLISH, ENGLISH))


def current() -> Language:
    return language_of(_current.get()[0])


def readers() -> Language:
    """For a refusal, which may be raised in the midst of wording something for staff."""
    return language_of(_current.get()[1])


def language_of(code: str | None) -> Language:
    """A record may name one whose catalogue has since been removed."""
    return languages().get(code or ENGLISH) or languages()[ENGLISH]


def switch_to(code: str) -> None:
    """Answer someone in it, until the enclosing `speaking`, or the web request, ends."""
    _current.set((code, code))


@contextmanager
def speaking(code: str | None) -> Iterator[None]:
    """Also serves as a decorator."""
    before = _current.set((code or ENGLISH, _current.get()[1]))
    try:
        yield
    finally:
        _current.reset(before)


def translated(english: str, context: str | None = None) -> str:
    """Wording that the catalogue lacks stays as it is."""
    return current().translations.get((context, english), english)


def written_in(text: str, instead_of: str | None = None) -> str | None:
    """The language of a text, if it leaves no doubt. It takes more to displace a known one."""
    return guess_language(text, _telltale_words(*languages()), instead_of)


def may_be_written_in(text: str) -> list[str]:
    """The other languages of which a text, unless plainly English, has a long word or several."""
    found = telltales(text, _telltale_words(*languages()))
    others = [
        code
        for code, words in found.items()
        if code != ENGLISH and (len(words) > 2 or any(len(word) > 3 for word in words))
    ]
    return others if others and written_in(text) != ENGLISH else []


@cache
def _telltale_words(*codes: str) -> dict[str, frozenset[str]]:
    return {code: frozenset(language_of(code).words("texts.common_words")) for code in codes}


def as_text_message(words: str) -> str:
    """On one line and in GSM-7, since one letter outside it can triple a text's cost."""
    return to_gsm(one_line(words))


def install(environment: jinja2.Environment) -> None:
    """Give templates `_()`, `pgettext()`, `{% trans %}` and `language()`.

    `N_()` only marks wording for the catalogues. The filter `translated` words it later.
    """
    languages()  # Read now, so that no report waits for it and a bad catalogue stops the start.
    environment.add_extension("jinja2.ext.i18n")
    environment.policies["ext.i18n.trimmed"] = True
    environment.install_gettext_callables(  # type: ignore[attr-defined]
        translated,
        lambda one, many, count: translated(one if count == 1 else many),
        newstyle=True,
        pgettext=lambda context, english: translated(english, context),
    )
    environment.globals.update(language=current, languages=languages, language_of=language_of)
    environment.globals.update(N_=str, speaking=_call_speaking)


def _call_speaking(code: str, caller: jinja2.runtime.Macro) -> str:
    """`{% call speaking("en") %}` words its body in another language."""
    with speaking(code):
        return caller()
