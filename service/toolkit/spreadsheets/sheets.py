"""A file's cells, before anything is known of what they mean."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from service import limits
from service.core.errors import Refusal
from service.toolkit.spreadsheets.writing import looks_like_formula
from workflows.common.text import one_line

# Joiners stay: some scripts spell with them.
_PASTED_MARKS = re.compile(
    "[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]|\x1b\\[[0-9;]{0,20}m"
)
# How exports keep a spreadsheet from taking text for a number or a formula.
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'(\d.*)""")
# How Excel writes a control character. It lives on in text that was exported from a workbook.
_ESCAPED = re.compile("_x00([01][0-9A-F]|5F)_", re.IGNORECASE)


@dataclass(frozen=True)
class SheetRow:
    #: As a spreadsheet shows it, counting titles and blank rows.
    number: int
    cells: list[str]
    #: Why it could not be read.
    fault: str = ""
    #: By hand, or by a filter.
    hidden: bool = False
    #: The positions that its only cell is merged across, as a subtitle is.
    banner: range = range(0)


@dataclass(frozen=True)
class Sheet:
    name: str
    lines: Iterator[SheetRow]
    #: A map's layer, whose rows nobody can retype in a spreadsheet.
    is_map: bool = False
    #: Of what was left out as it was read.
    warnings: Sequence[str] = ()


def within_limits(lines: Iterable[SheetRow]) -> Iterator[SheetRow]:
    """Refuses at the first line too many, before the rest has cost anything."""
    cells = 0
    for count, line in enumerate(lines, 1):
        if count > limits.TABLE_ROWS:
            raise too_large("rows", limits.TABLE_ROWS)
        if (cells := cells + len(line.cells)) > limits.TABLE_CELLS:
            raise too_large("cells", limits.TABLE_CELLS)
        yield line


def too_large(things: str, most: int) -> Refusal:
    return Refusal("tables.too_large", most=most, things=things)


def tidy(cell: str) -> str:
    """On one line, without what a spreadsheet or pasting has added."""
    return _tidy(_unescaped(cell)) if cell else ""


def tidy_lines(cell: str) -> str:
    lines = re.sub("\r+\n", "\n", _unescaped(cell)).splitlines()
    return re.sub("\n{3,}", "\n\n", "\n".join(map(_tidy, lines))).strip()


def _unescaped(cell: str) -> str:
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), cell)


def _tidy(cell: str) -> str:
    text = one_line(unicodedata.normalize("NFC", _PASTED_MARKS.sub("", " ".join(cell.split()))))
    if text.startswith("'") and looks_like_formula(text):
        return text[1:]
    kept = _KEPT_AS_TEXT.fullmatch(text)
    return (kept[1] or kept[2] or "").strip() if kept else text


def letter(at: int) -> str:
    """As a spreadsheet names the column at that position."""
    return (letter(at // 26 - 1) if at >= 26 else "") + chr(ord("A") + at % 26)


@cache
def position(letters: str) -> int:
    return (position(letters[:-1]) + 1 if letters[:-1] else 0) * 26 + ord(letters[-1]) - ord("A")
