"""Keeping private links out of anything that leaves, and personal details out of what is public.

What is public never prints a field that is personal by nature. This is the second line of defense,
for details that were typed into other text.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from service.core.journal.entries import JournalLine
from workflows.triage.coordinates import without_locations

_LINK = re.compile(r"/\w{1,20}/[a-z2-7]{20}(?![a-z0-9])|/[pr]/\w{20}", re.IGNORECASE)
#: In a journal entry's details, at any depth.
_PERSONAL_KEY = re.compile(r"reporter_(name|phone|email)|sender")
_WITHHELD_KEY = re.compile(
    r"reporter_name|sender|holder|pin|(\w+_)?(phone|email)|party_address|addresses"
)
_DIGIT_WORDS = ("zero|oh|o", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_NOT_NAMES = frozenset({"the", "of", "and", "at", "for", "in", "mr", "mrs", "ms", "dr"})
_INTRODUCTION = re.compile(
    r"(?i:\bmy name(?: is|['’]s)|\bname:)\s+(\w[\w'’-]*(?: [A-ZÀ-Þ][\w'’-]*){0,2})"
    r"|(?i:\bthis is|\bi am|\bi['’]m)\s+([A-ZÀ-Þ][a-zß-ÿ'’]\w*(?: [A-ZÀ-Þ][\w'’-]+){1,2})"
)
_NUMBERED = re.compile(r"\bbox (\d+)|(?<![\w-])(\d[\w-]*) +(\w+)")
_ANY_PHONE = (
    r"(?<!\d)(?:\+?1[ .-]?)?\(?[2-9]\d\d[ ).,/_-]{0,3}[2-9]\d\d[ .,/_-]{0,3}\d{4}(?!\d)"
    r"|(?<![\w.-])[2-9]\d\d[.-]\d{4}(?!\d)|\+\d(?:[ ().-]{0,2}\d){7,14}"
)
_ANY_EMAIL = r"(?<![\w.+'-])[\w.+'-]{1,64} ?@ ?[\w-]{1,63}(?:\.[\w-]{1,63})+"


def has_link(text: str) -> bool:
    return bool(_LINK.search(text))


def unlinked(text: str) -> str:
    """Like the `without_links` filter, for every kind of private link and in any letter case."""
    return re.sub(r"\S+", lambda word: "[private link]" if has_link(word[0]) else word[0], text)


@dataclass
class Personal:
    """Names, numbers and addresses that are known to be a private person's."""

    values: set[str] = field(default_factory=set)
    #: Street addresses, of which the house's number is withheld and the street is not.
    homes: set[str] = field(default_factory=set)

    def add(self, *values: str) -> None:
        self.values.update(filter(None, values))

    def learn_from(self, details: Any, *, is_personal: bool = False) -> None:
        """Finds the values that a correction replaced, and names that people gave in passing."""
        if isinstance(details, str):
            self.add(details if is_personal else "")
            self.add(*(found[1] or found[2] for found in _INTRODUCTION.finditer(details)))
        elif isinstance(details, Mapping):
            for key, value in details.items():
                self.learn_from(value, is_personal=is_personal or bool(_PERSONAL_KEY.match(key)))
        elif isinstance(details, list):
            for value in details:
                self.learn_from(value, is_personal=is_personal)


class Censor:
    def __init__(self, personal: Personal, mark: str, *, hides_points: bool = False) -> None:
        """`hides_points` withholds coordinates and web links, which is how a pin is shared."""
        self._mark, self._hides_points = mark, hides_points
        known = {pattern for value in personal.values for pattern in _patterns(_folded(value))}
        known.update(pattern for home in personal.homes for pattern in _house_numbers(home))
        patterns = (re.escape(mark), _ANY_EMAIL, _ANY_PHONE, *sorted(known, key=len, reverse=True))
        self._patterns = [re.compile(pattern) for pattern in patterns]
        self._repeats = re.compile(rf"{re.escape(mark)}(?:[ .'’-]{{0,2}}{re.escape(mark)})+")

    def text(self, typed: str) -> str:
        typed = unlinked(typed)
        if self._hides_points:
            typed = self._without_points(typed)
        pieces = list(map(_folded, typed))
        folded = "".join(pieces)
        origins = [at for at, piece in enumerate(pieces) for _ in piece] + [len(typed)]
        kept, end = [], 0
        for start, stop in sorted(m.span() for p in self._patterns for m in p.finditer(folded)):
            if origins[start] >= end:
                kept += [typed[end : origins[start]], self._mark]
            end = max(end, origins[stop])
        return self._repeats.sub(self._mark, "".join(kept) + typed[end:])

    def _without_points(self, typed: str) -> str:
        def mark_if_blanked(gap: re.Match[str]) -> str:
            was = typed[gap.start() : gap.end()]
            return was if was == gap[0] else self._mark + was[len(was.rstrip()) :]

        return re.sub(", +", mark_if_blanked, without_locations(typed))

    def line(self, line: JournalLine) -> JournalLine:
        """Before it is worded, since the wording may cut a name or a number short."""
        details = self._details(line.details)
        if line.kind in ("party_named", "link_revoked") and details.get("address"):
            details["address"] = self._mark
        return replace(line, details=details)

    def _details(self, value: Any, *, is_withheld: bool = False) -> Any:
        if isinstance(value, Mapping):
            return {
                key: self._details(
                    each, is_withheld=is_withheld or bool(_WITHHELD_KEY.fullmatch(key))
                )
                for key, each in value.items()
            }
        if isinstance(value, list):
            return [self._details(each, is_withheld=is_withheld) for each in value]
        if is_withheld and value:
            return self._mark
        # A single word may be a key that the wording looks up. The whole sentence is censored too.
        return self.text(value) if isinstance(value, str) and " " in value else value


def is_at(home: str, words: str) -> bool:
    return any(re.search(pattern, _folded(words)) for pattern in _house_numbers(home))


def _house_numbers(address: str) -> Iterator[str]:
    """Each is known by the word beside it, since "Street" may be written "St"."""
    for box, number, street in _NUMBERED.findall(_folded(address)):
        yield rf"(?<=box ){box}(?!\w)" if box else rf"(?<!\w){number}(?=\W{{1,3}}{street}\b)"


def _patterns(value: str) -> Iterator[str]:
    if "@" in value:
        local, _, domain = value.partition("@")
        spelled = r"(?:\W{1,3}|\W{1,3}dot\W{1,3})".join(map(re.escape, domain.split(".")))
        yield rf"{re.escape(local)}\W{{0,3}}(?:@|at)\W{{0,3}}{spelled}"
    elif number := re.fullmatch(r"\+(\d{8,15})(?: x\d+)?", value):
        digits = [f"(?:{digit}|{_DIGIT_WORDS[int(digit)]})" for digit in number[1]]
        gap = r"[\W_]{0,3}"
        before = "".join(f"(?:{digit}{gap})?" for digit in digits[:-7])
        yield rf"[+(]?{before}{gap.join(digits[-7:])}"
    else:
        words = re.findall(r"[^\W_]+", value)
        parts = [word for word in words if len(word) > 1 and word not in _NOT_NAMES]
        whole = [r"[\W_]{0,3}".join(each) for each in (words, words[::-1]) if each]
        for name in (*whole, *parts):
            # Chinese and Japanese put no space around a name.
            yield rf"(?<![a-z]){name}s?(?![a-z])"


def _folded(text: str) -> str:
    """Without case, accents, invisible marks, or unusual forms of digits and dashes."""
    return "".join(
        "-" if unicodedata.category(each) == "Pd" else str(unicodedata.digit(each, each))
        for each in unicodedata.normalize("NFKD", text).casefold()
        if unicodedata.category(each) not in ("Mn", "Cf")
    )
