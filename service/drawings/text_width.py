"""How much room words need, judged generously since a page's font is the reader's own."""

import unicodedata

from service.drawings.styles import STYLES
from workflows.common.text import one_line

_MOST_CHARACTERS = 200


def width_of(text: str, style: str) -> float:
    paint = STYLES[style]
    return sum(map(_ems, text)) * paint.font_size * (1.08 if paint.bold else 1)


def shortened(text: str, style: str, room: float) -> str:
    text = one_line(text)[:_MOST_CHARACTERS]
    if width_of(text, style) <= room:
        return text
    used = width_of("…", style)
    for end, character in enumerate(text):
        if (used := used + width_of(character, style)) > room:
            return text[:end].rstrip() + "…"
    return text


def _ems(character: str) -> float:
    if character in " .,:;'!|iljtfrI-()":
        return 0.36
    if character in "mwMW@%…" or unicodedata.east_asian_width(character) in "WF":
        return 1
    return 0.72 if character.isupper() else 0.62
