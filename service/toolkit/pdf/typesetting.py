"""Breaks text into lines of runs, each run in one font and one direction. Lengths are in points.

fpdf2's own wrapping measures the whole line again for each character, and leaves a gap where it
has no glyph.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from service.toolkit.pdf.fonts import Face, base_face, fallback_face

#: Characters with no look of their own: soft hyphens, variation selectors, tags, fillers, and the
#: direction controls with which one value could reverse the words around it. The keycap of an
#: emoji digit goes too, because outline fonts draw it over the digit.
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b\u200e\u200f\u202a-\u202e"
    "\u2060-\u206f\u20e3\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e0fff]"
)
_BREAKING_SPACES = re.compile(r"[^\S\u00a0]+")
_JOINERS = "\u200c\u200d"
#: Controls, surrogates, and private use, where each font draws something different.
_MEANINGLESS = ("Cc", "Cs", "Co")
#: A taller stack of accents would print over the lines above.
_MOST_MARKS = 4


@dataclass(frozen=True)
class Style:
    size: float
    leading: float
    bold: bool = False
    gray: int = 0


@dataclass(frozen=True)
class Run:
    text: str
    face: Face
    shaped: bool
    level: int
    width: float


@dataclass(frozen=True)
class TextLine:
    #: From left to right.
    runs: tuple[Run, ...]
    style: Style
    indent: float = 0

    @property
    def width(self) -> float:
        return sum(run.width for run in self.runs)


class _Cluster(NamedTuple):
    """A character with its accents, which no line break may part."""

    text: str
    face: Face
    shaped: bool
    #: Its depth in the Unicode bidirectional algorithm. Odd levels read from right to left.
    level: int = 0


def typeset(text: str, style: Style, width: float) -> list[TextLine]:
    """At least one line. Line breaks are kept, and other white space becomes one space."""
    lines = []
    visible = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    for paragraph in visible.strip().splitlines() or [""]:
        clusters = _clusters(_BREAKING_SPACES.sub(" ", paragraph).strip(), style.bold)
        clusters, right_to_left = _with_levels(clusters)
        wrapped = list(_wrap(clusters, style, width))
        for part in wrapped:
            runs = _runs(part, style)
            slack = width - sum(run.width for run in runs)
            lines.append(TextLine(runs, style, slack if right_to_left and wrapped[1:] else 0))
    return lines


def _clusters(text: str, bold: bool) -> list[_Cluster]:
    pieces: list[str] = []
    marks = 0
    for character in text:
        if character in _JOINERS:
            # They steer Persian and Indic letters. Between emoji they have no use on paper.
            if pieces and pieces[-1][0].isalpha() and pieces[-1][-1] not in _JOINERS:
                pieces[-1] += character
        elif pieces and _is_mark(character):
            marks += 1
            if marks <= _MOST_MARKS:
                pieces[-1] += character
            else:
                pieces.extend(_code_point(character))
        else:
            marks = 0
            pieces.append(character)
    return [cluster for piece in pieces for cluster in _in_a_font(piece, bold)]


@lru_cache(maxsize=32_768)
def _in_a_font(piece: str, bold: bool) -> tuple[_Cluster, ...]:
    base = base_face(bold=bold)
    drawn = piece.translate(dict.fromkeys(map(ord, _JOINERS)))
    if unicodedata.category(piece[0]) not in _MEANINGLESS:
        if all(map(base.has, drawn)):
            return (_Cluster(drawn, base, shaped=len(drawn) > 1),)
        if face := fallback_face(drawn):
            return (_Cluster(piece, face, shaped=True),)
    parts = drawn if len(drawn) > 1 else _code_point(drawn)
    return tuple(cluster for part in parts for cluster in _in_a_font(part, bold))


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def _code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def _with_levels(clusters: list[_Cluster]) -> tuple[list[_Cluster], bool]:
    """Also says whether the paragraph as a whole reads from right to left."""
    letters = "".join(cluster.text[0] for cluster in clusters)
    kinds = list(map(unicodedata.bidirectional, letters))
    leftward = kinds.count("R") + kinds.count("AL")
    if not leftward:
        return clusters, False

    from fpdf.bidi import BidiParagraph
    from fpdf.enums import TextDirection

    # The majority decides, since an English sentence may well begin with an Arabic name.
    right_to_left = leftward > kinds.count("L")
    direction = TextDirection.RTL if right_to_left else TextDirection.LTR
    resolved = BidiParagraph(letters, direction, preserve_bn_chars=True).get_characters()
    # Shaping is also what turns a bracket around.
    return [
        _Cluster(text, face, shaped or each.embedding_level % 2 == 1, each.embedding_level)
        for (text, face, shaped, _), each in zip(clusters, resolved, strict=True)
    ], right_to_left


def _wrap(clusters: list[_Cluster], style: Style, width: float) -> Iterator[list[_Cluster]]:
    line: list[_Cluster] = []
    space: list[_Cluster] = []
    used = 0.0
    for is_space, word in _words_and_spaces(clusters):
        if is_space:
            space = word
            continue
        whole = _width(word, style)
        parts = [(word, whole)] if whole <= width else [([c], _width([c], style)) for c in word]
        for part, needed in parts:
            gap = _width(space, style)
            if line and used + gap + needed > width:
                yield line
                line, used = list(part), needed
            else:
                line += space + part
                used += gap + needed
            space = []
    yield line


def _words_and_spaces(clusters: list[_Cluster]) -> Iterator[tuple[bool, list[_Cluster]]]:
    """A section sign and its number are one word."""

    def is_break(at: int) -> bool:
        return clusters[at].text == " " and clusters[at - 1].text != "§"

    for is_space, places in groupby(range(len(clusters)), key=is_break):
        yield is_space, [clusters[at] for at in places]


def _width(clusters: list[_Cluster], style: Style) -> float:
    return sum(run.width for run in _runs(clusters, style))


def _runs(clusters: list[_Cluster], style: Style) -> tuple[Run, ...]:
    runs = []
    for (face, shaped, level), group in groupby(clusters, key=lambda cluster: cluster[1:]):
        text = "".join(cluster.text for cluster in group)
        runs.append(Run(text, face, shaped, level, face.width(text, shaped=shaped) * style.size))
    # Rule L2 of the bidirectional algorithm: from the deepest level up, reverse each stretch.
    for depth in range(max((run.level for run in runs), default=0), 0, -1):
        runs = list(_reversed_from(depth, runs))
    return tuple(runs)


def _reversed_from(depth: int, runs: list[Run]) -> Iterator[Run]:
    for is_deep, group in groupby(runs, key=lambda run: run.level >= depth):
        stretch = list(group)
        yield from reversed(stretch) if is_deep else stretch
