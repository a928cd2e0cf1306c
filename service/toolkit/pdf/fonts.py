"""Which font prints a character: Source Sans, then Kurinto, then whatever the system has."""

import logging
import os
import re
import unicodedata
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from pathlib import Path

import uharfbuzz

# fontTools narrates each subset, and warns of every table that a PDF has no use for.
logging.getLogger("fontTools").setLevel(logging.ERROR)

_BUNDLED = Path(str(files("weblate_fonts"))) / "static" / "weblate_fonts"
_KURINTO = ("Sans", "SansSC", "SansTC", "SansJP", "SansKR")
_COLOR_TABLES = {"CBDT", "COLR", "sbix", "SVG "}
_STYLES = ("bold", "italic", "oblique", "light", "thin", "black", "condensed", "narrow", "mono")
#: Controls, surrogates, and private use, where each font draws something different.
_MEANINGLESS = ("Cc", "Cs", "Co")
#: fpdf2 refuses a character that is wider than its column.
_WIDEST_EMS = 3


class Face:
    """One font file, shared by every thread. HarfBuzz maps it, so opening one costs little."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.family = f"face{id(self)}"
        self._face = uharfbuzz.Face(uharfbuzz.Blob.from_file_path(str(path)))
        self._font = uharfbuzz.Font(self._face)
        self.is_color = not _COLOR_TABLES.isdisjoint(self._face.table_tags)

    def has(self, character: str) -> bool:
        glyph = self._font.get_nominal_glyph(ord(character))
        if not glyph:
            return False
        if self.is_color or character.isspace():
            return True
        # Some fonts claim a character and draw nothing for it.
        extents = self._font.get_glyph_extents(glyph)
        return bool(extents and 0 < abs(extents.width) <= _WIDEST_EMS * self._face.upem)

    @cached_property
    def embeds(self) -> bool:
        """Tried once on a scrap page, so that a damaged system font cannot spoil a record."""
        from fpdf import FPDF

        try:
            scrap = FPDF()
            scrap.add_page()
            scrap.add_font(self.family, fname=self.path)
            scrap.set_font(self.family)
            scrap.set_text_shaping(True)
            scrap.cell(text=chr(max(self._face.unicodes)))
            scrap.output()
        except Exception:  # fontTools raises whatever the damage happens to cause.
            return False
        return True


REGULAR = Face(_BUNDLED / "source-sans" / "ttf" / "SourceSans3-Regular.ttf")
BOLD = Face(_BUNDLED / "source-sans" / "ttf" / "SourceSans3-Semibold.ttf")


@lru_cache(maxsize=32_768)
def face_for(character: str) -> Face | None:
    if unicodedata.category(character) in _MEANINGLESS:
        return None
    for face in (REGULAR, *_kurinto_faces()):
        if face.has(character):
            return face
    return next((face for face in system_faces() if face.has(character) and face.embeds), None)


@cache
def system_faces() -> tuple[Face, ...]:
    """Plain sans-serif faces come first, and color ones, which print poorly, last."""

    def rank(face: Face) -> tuple[bool, bool, bool, str]:
        name = face.path.stem.lower()
        return face.is_color, any(style in name for style in _STYLES), "sans" not in name, name

    return tuple(sorted(_open_system_faces(), key=rank))


def font_folders() -> list[Path]:
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home raises if there is none)
    folders = [
        Path("/usr/share/fonts"),
        Path("/usr/local/share/fonts"),
        home / ".local/share/fonts",
        home / ".fonts",
        Path("/System/Library/Fonts"),
        Path("/Library/Fonts"),
        home / "Library/Fonts",
    ]
    for variable, folder in (("WINDIR", "Fonts"), ("LOCALAPPDATA", "Microsoft/Windows/Fonts")):
        if root := os.environ.get(variable):
            folders.append(Path(root, folder))
    return folders


@cache
def _kurinto_faces() -> tuple[Face, ...]:
    return tuple(Face(_BUNDLED / "kurinto" / "ttf" / f"Kurinto{name}-Rg.ttf") for name in _KURINTO)


def _open_system_faces() -> Iterator[Face]:
    for top in font_folders():
        for folder, _, names in os.walk(top):
            for name in names:
                # The Last Resort font answers for every character, with a placeholder.
                is_placeholder = "lastresort" in name.lower()
                if name.lower().endswith((".ttf", ".otf", ".ttc")) and not is_placeholder:
                    try:
                        yield Face(Path(folder, name))
                    except Exception:  # An unreadable file is only a font that is not there.
                        continue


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
