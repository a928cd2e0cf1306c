"""Keywords and plain answers in another language, read as the English ones that they stand for."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from workflows.common.text import visible, without_accents
from workflows.conversation.keywords import Command, Reply, parse_reply

#: Nothing but manners may follow these.
_ALONE = ("help", "stop", "cancel", "start")
_LONGEST_ANSWER = 80
_FIGURE = r"\d+(?:[.,/-]\d+)*"


def folded(text: str) -> str:
    """In lower case and without accents, letter for letter."""
    if text.isascii():
        return text.lower()
    return "".join(without_accents(letter).lower()[:1] or " " for letter in text)


def _any_of(phrases: Iterable[str]) -> str:
    longest_first = sorted(map(folded, phrases), key=len, reverse=True)
    words = (r"\W+".join(re.findall(r"\w+", each)) for each in longest_first)
    return rf"(?:{'|'.join(filter(None, words)) or '(?!)'})\b"


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    code: str
    #: By the English keyword.
    keywords: Mapping[str, Sequence[str]]
    #: By the English answer, which is empty for words that add nothing.
    answers: Mapping[str, Sequence[str]]
    manners: Sequence[str]
    not_in_names: Sequence[str]
    #: The words that choose it.
    names: Sequence[str]
    is_day_first: bool
    has_decimal_comma: bool

    @cached_property
    def _opening(self) -> re.Pattern[str]:
        each = (f"(?P<{name}>{_any_of(words)})" for name, words in self.keywords.items())
        return re.compile(rf"\W*(?:{_any_of(self.manners)}\W+){{0,2}}(?:{'|'.join(each)})")

    @cached_property
    def _closing(self) -> re.Pattern[str]:
        return re.compile(rf"(?:\W+{_any_of(self.manners)}){{1,3}}\W*$")

    @cached_property
    def _answer(self) -> tuple[re.Pattern[str], dict[str, str]]:
        meanings = {"": [*self.manners]}
        for english, phrases in self.answers.items():
            meanings[english] = [*meanings.get(english, ()), *phrases]
        english_of = {
            " ".join(re.findall(r"\w+", folded(each))): english
            for english, phrases in meanings.items()
            for each in phrases
        }
        return re.compile(rf"\W*(?:(?P<word>{_any_of(english_of)})|({_FIGURE})\b)"), english_of

    def command_in(self, text: str) -> Reply | None:
        if not (opening := self._opening.match(plain := folded(text))):
            return None
        name, start = str(opening.lastgroup), opening.end()
        is_short = len(text) < 200
        closing = self._closing.search(plain, start) if is_short else None
        rest = text[start : closing.start() if closing else None]
        if name in _ALONE:
            # "Ayuda, no entiendo" asks twice.
            again = self.command_in(rest) if is_short else None
            if re.search(r"\w", rest) and not (again and again.keyword == name):
                return None
            rest = ""
        keyword = name.replace("_", " ")
        reply = parse_reply(keyword + rest)
        return replace(reply, keyword=keyword) if reply.command else None

    def is_named(self, text: str, manners: Iterable[str]) -> bool:
        filler = rf"(?:{_any_of(manners)}\W*){{0,3}}"
        return bool(re.fullmatch(rf"\W*{filler}{_any_of(self.names)}\W*{filler}", folded(text)))

    def gloss(self, text: str) -> str:
        """The English of a plain answer. Empty unless every word of it is known."""
        rest, words = folded(visible(text)).strip(), []
        pattern, english_of = self._answer
        while len(rest) < _LONGEST_ANSWER and (found := pattern.match(rest)):
            phrase = " ".join(re.findall(r"\w+", found["word"] or ""))
            words.append(english_of[phrase] if phrase else self._figure(found[2]))
            rest = rest[found.end() :]
        if re.search(r"\w", rest):
            return ""
        english = " ".join(filter(None, words))
        # English has the month first.
        return re.sub(r"\b(\d{1,2}) ([A-Z][a-z]{2})\b", r"\2 \1", english)

    def _figure(self, figure: str) -> str:
        date = re.fullmatch(r"(\d\d?)([/-])(\d\d?)((?:[/-]\d+)?)", figure)
        if date and self.is_day_first and int(date[3]) <= 12:
            return date.expand(r"\3\2\1\4")
        if self.has_decimal_comma and re.fullmatch(r"\d{1,3}(?:\.\d{3})+(?:,\d+)?", figure):
            figure = figure.replace(".", "")
        return re.sub(r",(\d\d?)$", r".\1", figure)


def read_reply(body: str, vocabularies: Sequence[Vocabulary]) -> Reply:
    """English keywords always work, and come first."""
    reply = parse_reply(body)
    if not reply.command:
        text = " ".join(visible(body).split())
        found = {each.code: said for each in vocabularies if (said := each.command_in(text))}
        if found:
            reply = replace(next(iter(found.values())), languages=tuple(found))
    if reply.command is Command.SIGN:
        words = set(re.findall(r"[\w'-]+", folded(reply.rest)))
        theirs = (
            each for each in vocabularies if each.code in reply.languages or not reply.keyword
        )
        if any(folded(word) in words for each in theirs for word in each.not_in_names):
            return replace(reply, rest="")
    return reply
