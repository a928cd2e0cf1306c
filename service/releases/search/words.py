"""Cutting text into words. The index and every query share it, so both databases agree."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

from workflows.common.text import visible

_LONGEST = 40
#: Chinese and Japanese put no space between words.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[0-9]+|[{_UNSPACED}]|[^\W0-9_{_UNSPACED}]+")
_PHONE = re.compile(
    r"(?<![0-9])(?:(?:\+?1[ .-]?)?\(?([0-9]{3})\)?[ ./-]{0,3})?"
    r"([0-9]{3})[ .-]{0,3}([0-9]{4})(?![0-9])"
)
_FOREIGN_PHONE = re.compile(r"\+[2-9][0-9 ().-]{6,20}[0-9]")


@dataclass(frozen=True)
class SearchTerm:
    word: str
    is_prefix: bool = False

    def is_among(self, words: Collection[str]) -> bool:
        if self.is_prefix:
            return any(word.startswith(self.word) for word in words)
        return self.word in words


def words_in(text: str) -> set[str]:
    """Every word by which the text should be found."""
    text = _fold(text)
    words = {*_WORD.findall(text), *_WORD.findall(text.replace("'", ""))}
    for area, exchange, line in _PHONE.findall(text):
        words |= {area + exchange + line, exchange + line, area, exchange, line}
    if _FOREIGN_PHONE.search(text):
        words.update(term.word for term in terms_of(text))
    return {word[:_LONGEST] for word in words if word}


def terms_of(query: str) -> list[SearchTerm]:
    """Letters and digits only, so that nothing typed can be an operator."""
    text = _FOREIGN_PHONE.sub(lambda phone: f" {_digits(phone[0])} ", _fold(query))
    text = _PHONE.sub(lambda phone: f" {''.join(phone.groups(''))} ", text)
    words = dict.fromkeys(word[:_LONGEST] for word in _WORD.findall(text.replace("'", "")))
    # "20 gal" must not find every reference of 2027, nor "2 Wharf" find 27 Wharf Road.
    return [SearchTerm(word, not re.fullmatch("[1-9][0-9]{0,2}", word)) for word in words]


def _fold(text: str) -> str:
    if text.isascii():
        return visible(text).lower()
    parts = unicodedata.normalize("NFKD", visible(text).casefold().replace("ø", "o"))
    return "".join(part for part in parts if unicodedata.category(part)[0] != "M").casefold()


def _digits(text: str) -> str:
    return re.sub("[^0-9]", "", text)
