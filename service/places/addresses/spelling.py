"""One spelling for the many ways in which people and assessors write an address."""

import re
import string
import unicodedata
from functools import lru_cache

from rapidfuzz.distance import OSA

from workflows.common.text import visible

#: A break between phrases, kept as a word of its own.
BREAK = ","

_KINDS = {
    "st": "street str",
    "rd": "road",
    "ave": "avenue av",
    "ln": "lane",
    "dr": "drive",
    "ct": "court crt",
    "cir": "circle",
    "pl": "place",
    "sq": "square",
    "ter": "terrace terr",
    "way": "wy",
    "blvd": "boulevard",
    "hwy": "highway",
    "pkwy": "parkway",
    "tpke": "turnpike",
    "hts": "heights",
    "ext": "extension",
    "pt": "point",
    "wharf": "whf warf",
}
#: The last word of a street's name, where it says what kind of street it is.
KINDS = frozenset(_KINDS)
LONG_KINDS = {kind: max(kind, *longs.split(), key=len) for kind, longs in _KINDS.items()}
_OTHERS = {"mt": "mount mnt", "n": "north", "s": "south", "e": "east", "w": "west"}
_SHORT = {long: short for short, longs in (_KINDS | _OTHERS).items() for long in longs.split()}
_OFTEN_MISTYPED = ("street", "avenue", "terrace", "circle", "square", "boulevard")
_WORD = re.compile(r"\d+(?:\.5|/2)?[a-z]{0,2}(?:-\d+[a-z]?)?(?![a-z\d])|\d+|[a-z]+|[,;:()!?\n]")
_HALF = re.compile(r"(?<=\d)[- ]*(?<!\d)1/2")
_UNIT = re.compile(r"\s*(?:\b(?:CONDO|UNIT|UN|APT|APARTMENT|SUITE|STE)(?![A-Z])|#).*")
_STRAY_START = re.compile(r"^(?:[-/][A-Z]?|UN|[A-Z]-[A-Z])\s+")
_NUMBER_FIRST = re.compile(
    r"(\d+(?:\.5|[- ]+1/2)?[A-Z]{0,2}(?:\s*[-+&/]\s*(?:\d+[A-Z]?|[A-Z])\b)*),?\s+(.+)"
)
#: "12-14" is two houses; "1-18" is a unit.
_WIDEST_RANGE = 12


def _plain(text: str) -> str:
    """Folded as it stands, "17½" would become "171/2"."""
    return visible(text.replace("½", " 1/2"))


def words_of(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", _plain(text).casefold()).replace("'", "")
    plain = _HALF.sub(".5", "".join(c for c in plain if not unicodedata.combining(c)))
    return [_usual(word) for word in _WORD.findall(plain)]


@lru_cache(maxsize=4096)
def _usual(word: str) -> str:
    if not word[0].isalnum():
        return BREAK
    if len(word) >= 5:
        word = next((each for each in _OFTEN_MISTYPED if OSA.distance(word, each) == 1), word)
    return _SHORT.get(word, word)


@lru_cache(maxsize=4096)
def street_key(street: str) -> str:
    return "".join(word for word in words_of(street) if word != BREAK)


def split_address(text: str) -> tuple[str, str]:
    """The number, if it has one, and the street of "12A Main St, Rockport"."""
    found = _NUMBER_FIRST.fullmatch(text := _plain(text).upper().strip())
    number, street = found.groups() if found else ("", text)
    return number, street.partition(",")[0]


@lru_cache(maxsize=4096)
def tidy_street(text: str) -> str:
    """Without the unit, in ordinary capitals."""
    street = _STRAY_START.sub("", _plain(text).upper().strip())
    street = _UNIT.sub("", street).partition("/")[0].replace(".", " ")
    return re.sub(r"\bMc[a-z]", lambda mc: "Mc" + mc[0][2].upper(), string.capwords(street))


def tidy_number(text: str) -> str:
    """Assessors write one house as the range "4-4", and a lot without a number as 0."""
    number = _UNIT.sub("", _HALF.sub(".5", _plain(text).upper())).replace(" ", "")
    number = re.sub(r"^(.+)-\1$", r"\1", re.sub(r"^(\d+)[.,]0+$", r"\1", number))
    number = re.sub(r"^0+(?=\d)", "", re.sub(r"^(\d+),5$", r"\1.5", number))
    return "" if re.fullmatch(r"0(-.*)?", number) else number


def houses_in(number: str) -> list[str]:
    """The plain numbers that "12A", "12-14" or "3&5" stands for."""
    if number.isdecimal():
        return [number]
    found = [int(each) for each in re.findall(r"(?<![.\d])\d{1,6}", number)]
    if len(found) == 2 and 0 < (width := found[1] - found[0]) <= _WIDEST_RANGE and width % 2 == 0:
        return [str(each) for each in range(found[0], found[1] + 1, 2)]
    return [str(each) for each in found[:1]]
