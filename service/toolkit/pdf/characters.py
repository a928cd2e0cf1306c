"""Makes whatever people typed fit to print."""

import re
import unicodedata

from service.toolkit.pdf.fonts import face_for

#: Characters with no look of their own: soft hyphens, variation selectors, tags, fillers, joiners
#: and the direction controls with which one value could reverse the words around it. The keycap of
#: an emoji digit goes too, because outline fonts draw it over the digit.
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u20e3\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e0fff]"
)
#: Persian parts a word with a non-joiner, around which fpdf2 would swap the parts.
_HALF_SPACE = re.compile("(?<=[\u0600-\u06ff])\u200c")
_BREAKING_SPACES = re.compile(r"[^\S\u00a0]+")
_LEFT_TO_RIGHT_MARK, _RIGHT_TO_LEFT_MARK = "\u200e", "\u200f"
#: A taller stack of accents would print over the lines above.
_MOST_MARKS = 4


def printable(value: object) -> str:
    """None is blank. Line breaks are kept, and other white space becomes one space."""
    text = _HALF_SPACE.sub(" ", "" if value is None else str(value))
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    lines = (_BREAKING_SPACES.sub(" ", line).strip() for line in text.strip().splitlines())
    # A section sign stays on the line of its number.
    text = "\n".join(map(_with_code_points, lines)).replace("§ ", "§\u00a0")
    return _direction_mark(text) + text


def needs_shaping(text: str) -> bool:
    """Shaping is slow, so it is kept for accents that stack and for scripts that run leftward."""
    return any(_is_mark(each) or _direction(each) == "R" for each in set(text))


def is_right_to_left(text: str) -> bool:
    """The majority decides, since an English sentence may well begin with an Arabic name."""
    directions = list(map(_direction, text))
    return directions.count("R") > directions.count("L")


def _direction_mark(text: str) -> str:
    """fpdf2 takes the direction from the first letter, so a mark goes first if that misleads."""
    first = next((each for each in map(_direction, text) if each in ("L", "R")), "L")
    if (first == "R") == is_right_to_left(text):
        return ""
    return _LEFT_TO_RIGHT_MARK if first == "R" else _RIGHT_TO_LEFT_MARK


def _with_code_points(line: str) -> str:
    """What no font can print is named, so that nothing is silently lost."""
    pieces, marks = [], 0
    for character in line:
        marks = marks + 1 if _is_mark(character) else 0
        prints = marks <= _MOST_MARKS and face_for(character)
        pieces.append(character if prints else f"[U+{ord(character):04X}]")
    return "".join(pieces)


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def _direction(character: str) -> str:
    return unicodedata.bidirectional(character).replace("AL", "R")
