"""Finding English where there should be none."""

import re
from functools import cache
from io import BytesIO

from bs4 import BeautifulSoup
from pypdf import PdfReader

from service.core.languages import Language, english_settings, languages
from workflows.common.text import without_accents

_NOT_WORDS = re.compile(r"https?://\S+|\S+@\S+|\S+\.pdf|\b[A-Z]-\d{4}-\d+|\b[0-9a-f]{20,}\b")
_KEPT = re.compile(r"(%\(\w+\)s|<[^>]*>|\{[{%].*?[%}]\}|&\w+;)")
_CHOSEN = re.compile(r"(?<!== )(?<!\()'[^' ][^']*'(?= if| }})")


def words_in(text):
    return set(re.findall(r"[a-z]{2,}", without_accents(_NOT_WORDS.sub(" ", text)).lower()))


@cache
def _only_english(code):
    """The words of the English sentences that no translation has."""
    pairs = languages()[code].translations.items()
    english = words_in(" ".join(_KEPT.sub(" ", source) for (_, source), _ in pairs))
    return english - words_in(" ".join(_KEPT.sub(" ", words) for _, words in pairs))


def english_in(text, code, typed=""):
    return words_in(text) & _only_english(code) - words_in(typed) - {"gal", "mar", "may"}


def pseudo_language():
    """Every marked word becomes "xx", so that any other word was never marked."""

    def crossed_out(english):
        parts = _KEPT.split(english)
        parts[::2] = (re.sub(r"[^\W\d]+", "xx", part) for part in parts[::2])
        return "".join(parts)

    translations = {}
    for (context, english), words in languages()["es"].translations.items():
        if "{" in english:
            # One from the glossary may choose its words inside its braces.
            translations[context, english] = crossed_out(_CHOSEN.sub("'xx'", words))
        elif context not in english_settings():
            translations[context, english] = crossed_out(english)
    settings = {"dates.day": "y-MM-dd", "dates.brief_day": "MM-dd", "dates.time": "H:mm"}
    settings |= {"language.name": "xx", "language.locale": "es_US"}
    translations |= {(name, english_settings()[name]): value for name, value in settings.items()}
    return Language("xx", translations)


def what_is_read(html):
    """All of a page's words but those that it says are in another language."""
    page = BeautifulSoup(html, "html.parser")
    for each in page.select("script, style, body [lang]"):
        each.extract()
    said = [
        value
        for tag in page.find_all()
        for name, value in tag.attrs.items()
        if name in ("alt", "title", "placeholder", "aria-label")
        or (name.startswith("data-") and " " in value)
    ]
    return " ".join([page.get_text(" "), *said])


def pages_of(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(BytesIO(pdf)).pages]
