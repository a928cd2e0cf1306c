"""Numbers as people type them: "1,200", "12,5", "2 1/2", "two hundred fifty", "half a"."""

import re
from collections.abc import Sequence


def _counted(words: str, start: int = 1, step: int = 1) -> dict[str, float]:
    return {word: start + step * n for n, word in enumerate(words.split())}


_WHOLE = (
    _counted("one two three four five six seven eight nine ten eleven twelve thirteen fourteen")
    | _counted("fifteen sixteen seventeen eighteen nineteen", 15)
    | _counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
    | _counted("uno dos tres cuatro cinco seis siete ocho nueve diez")
    | _counted("veinte treinta cuarenta cincuenta", 20, 10)
    | _counted("vinte trinta quarenta cinquenta", 20, 10)
    | {"dois": 2, "duas": 2, "quatro": 4, "sete": 7, "oito": 8, "nove": 9, "dez": 10}
    | {"quince": 15, "quinze": 15, "cien": 100, "cem": 100, "couple": 2, "coupla": 2, "par": 2}
    | _counted("doce trece catorce", 12)
    | _counted("doze treze quatorze", 12)
    | _counted("sesenta setenta ochenta noventa", 60, 10)
    | {"sessenta": 60, "oitenta": 80, "onze": 11, "veinticinco": 25, "ciento": 100, "cento": 100}
    | {"doscientos": 200, "duzentos": 200, "trescientos": 300, "trezentos": 300}
    | {"quinientos": 500, "quinhentos": 500, "fiddy": 50, "fitty": 50, "fourty": 40}
)
_FRACTIONS = {"half": 0.5, "quarter": 0.25, "third": 1 / 3, "medio": 0.5, "meio": 0.5}
_MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 1000, "k": 1000, "mil": 1000}
ARTICLES = frozenset({"a", "an", "un", "una", "um", "uma"})
#: "Hundred and five" is one number and "fifty and five" two, but "treinta y cinco" is one.
_JOINED_AT = {"and": 100, "y": 10, "e": 10}
#: As most of the world writes them. A measured "3.785" does not end in a nought.
_DECIMAL_COMMA = re.compile(r"[\d.]+,\d\d?|[1-9]\d{0,2}(?:\.\d\d0|(?:\.\d{3}){2,})")
_MOST_WORDS = 8
_LONGEST_NUMBER = 20
_PADDING = frozenset(
    {"of", "or", "so", "more", "us", "fluid", "fl", "whole", "full", "entire", "plus", "ish"}
    | {"odd", "good", "de"}
)


def number_before(words: Sequence[str], end: int) -> tuple[float, int] | None:
    """The longest number that ends just before `end`, and where it starts."""
    for start in range(max(0, end - _MOST_WORDS), end):
        # "²" folds to a digit, so a word that begins with it can hold more than any float.
        if len(words[start]) > _LONGEST_NUMBER:
            continue
        if (value := _value(words[start:end])) is not None:
            return value, start
    return None


def count_before(words: list[str], end: int) -> tuple[float, int] | None:
    """The number that counts the unit at `end`, as in "five or so gallons"."""
    for at in range(end, max(0, end - 4), -1):
        if number := number_before(words, at):
            return number
        is_counted = words[at - 2 : at - 1] in (["a"], ["half"])
        if words[at - 1] in ("whole", "full", "entire") and not is_counted:
            return number_before(words, at - 1) or (1, at - 1)
        if words[at - 1] not in _PADDING:
            break
    return None


def _value(words: Sequence[str]) -> float | None:
    match words:
        case [word] if word in ARTICLES:
            return 1
        case [*part, "of", "a" | "an"] | [*part, "a" | "an"] if part:
            return _fraction(part)
        case [*whole, "and", "a", "half"] if whole:
            return value + 0.5 if (value := _whole(whole)) else None
        case [whole_part, part_of_one] if "/" in part_of_one and whole_part.isdecimal():
            fraction = _fraction([part_of_one])
            return int(whole_part) + fraction if fraction else None
    return _fraction(words) or _whole(words)


def _fraction(words: Sequence[str]) -> float | None:
    match words:
        case [word] if "/" in word:
            above, _, below = word.partition("/")
            proper = above.isdecimal() and below.isdecimal() and int(above) < int(below)
            return int(above) / int(below) if proper else None
        case [word] | ["a" | "one", word]:
            return _FRACTIONS.get(word)
        case [count, ("quarters" | "thirds") as parts] if count in _WHOLE:
            return _WHOLE[count] * _FRACTIONS[parts[:-1]]
    return None


def _figure(word: str) -> float | None:
    if _DECIMAL_COMMA.fullmatch(word):
        word = word.replace(".", "").replace(",", ".")
    digits = word.replace(",", "")
    return float(digits) if digits.replace(".", "", 1).isdecimal() else None


def _whole(words: Sequence[str]) -> float | None:
    total = group = 0.0
    # What may still be added: after "fifty" only units, so "two five" is not seven.
    room = float("inf")
    for n, word in enumerate(words):
        if word in _MULTIPLES:
            group = (group or 1) * _MULTIPLES[word]
            room = _MULTIPLES[word]
            if room == 1000:
                total, group = total + group, 0
        elif word in _WHOLE and _WHOLE[word] < room:
            group += _WHOLE[word]
            room = 10 if _WHOLE[word] >= 20 else 0
        elif n == 0 and (figure := _figure(word)) is not None:
            group, room = figure, 0
        elif not (0 < n < len(words) - 1 and room >= _JOINED_AT.get(word, float("inf"))):
            return None
    return total + group
