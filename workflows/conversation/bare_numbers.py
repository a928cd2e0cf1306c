"""A number given in answer to "How many gallons?", as people say it: "um, thirty or forty"."""

import re

from workflows.conversation import cues
from workflows.triage.numbers import ARTICLES, number_before
from workflows.triage.tokens import tokenize

_LONGEST = 80
_HEDGES = cues.phrases(
    r"(?:i(?:'?d| would)? )?(?:think|guess|say)|it(?:'?s| is| was)|or so|give or take|ish"
    r"|about|around|roughly|approx(?:imately)?|maybe|probably|like|between|only|just|close to"
    r"|(?:less|more) than|under|over|at (?:least|most)|tops|u[mh]+|oh|well|yeah|ok(?:ay)?"
    r"|m[aá]s o menos|mais ou menos|un[oa]s|uns|umas|como|creo(?: que)?|(?:eu )?acho(?: que)?"
    r"|(?:cerca|alrededor|m[aá]s|mais|menos) de|aproximadamente|tal ?vez|quiz[aá]s?|entre"
)
_AT_LEAST = cues.phrases(r"more than|over|at least|m[aá]s de|mais de")
_RANGES = frozenset({"or", "to", "and", "o", "ou", "a", "y", "e"})


def gallons_answered(words: str) -> str:
    """The amount with its unit, or nothing if they said more. A range gives its top."""
    if len(words) > _LONGEST:
        return ""
    said = [each.word for each in tokenize(re.sub(r"(?<=\d) ?[-–] ?(?=\d)", " to ", _plain(words)))]
    figure = _number(said)
    for at, word in enumerate(said):
        low, high = _number(said[:at]), _number(said[at + 1 :])
        if not figure and word in _RANGES and low and high and low < high:
            figure = high
    if not figure:
        return ""
    digits = f"{figure:.2f}".rstrip("0").rstrip(".")
    return f"{'at least ' if _AT_LEAST.search(words) else ''}{digits} gallons"


def _plain(words: str) -> str:
    return _HEDGES.sub(" ", words.replace("’", "'"))


def _number(words: list[str]) -> float | None:
    """Only if it is all of the words. An article alone counts nothing."""
    words = words[1:] if words[:1] and words[0] in ARTICLES else words
    found = number_before(words, len(words))
    return found[0] if found and found[1] == 0 else None
