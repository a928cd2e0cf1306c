"""Reading a release's rows with the reporter's name, phone and e-mail masked."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from service.core.journal.entries import JournalLine
from service.releases.lookup import former
from service.releases.models import Release
from service.toolkit.redaction import Censor, Personal

Hide = Callable[[str], str]
IDENTITY = ("reporter_name", "reporter_phone", "reporter_email")
_MARK = "[…]"


def hiding_identity(release: Release, lines: list[JournalLine]) -> Hide:
    """Their whole name, e-mail and phone, past or present, however it is punctuated."""
    corrections = [line for line in lines if "changes" in line.details]

    def ever(fact: str) -> list[str]:
        given = (line.details.get(fact) for line in lines)
        return list(filter(None, (getattr(release, fact), *given, *former(corrections, fact))))

    words = sorted((*ever("reporter_email"), *ever("reporter_name")), key=len, reverse=True)
    numbers = (re.findall(r"\d", each.partition(" x")[0])[-10:] for each in ever("reporter_phone"))
    patterns = [rf"(?<!\w){re.escape(each)}(?!\w)" for each in words]
    patterns += [r"(?:\+1)?" + r"\D{0,3}".join(digits) for digits in numbers if digits]
    hidden = re.compile("|".join(patterns) or r"(?!)", re.IGNORECASE)
    return lambda text: hidden.sub(_MARK, text)


def hiding_clues(release: Release, lines: list[JournalLine]) -> Hide:
    """Also each part of the name, and any phone, e-mail or coordinates. It may hide too much."""
    personal = Personal()
    personal.add(*(getattr(release, fact) for fact in IDENTITY))
    personal.learn_from([line.details for line in lines if line.kind != "note"])
    return Censor(personal, _MARK, hides_points=True).text


def masked(row: Any, hide: Hide, **instead: object) -> Any:
    """Reads like the row, but for the values given `instead` and what is hidden in its text."""
    return _Masked(row, hide, instead)


def nameless(release: Release, hide: Hide, **instead: object) -> Any:
    unusable = release.unusable_answers or {}
    blanks = {"unusable_answers": unusable | {name: "" for name in IDENTITY if name in unusable}}
    return masked(release, hide, **dict.fromkeys(IDENTITY, "") | blanks | instead)


def masked_line(line: JournalLine, hide: Hide) -> JournalLine:
    def within(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: within(each) for key, each in value.items()}
        return hide(value) if isinstance(value, str) else value

    return replace(line, details=within(line.details))


class _Masked:
    def __init__(self, row: object, hide: Hide, instead: Mapping[str, object]) -> None:
        vars(self).update(instead)
        self._row, self._hide = row, hide

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._row, name)
        return self._hide(value) if type(value) is str and name != "reference" else value
