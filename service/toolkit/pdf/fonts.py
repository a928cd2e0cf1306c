"""Which font prints a character: Source Sans, then Kurinto, then whatever the system has."""

import logging
import os
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fpdf import FPDF

# fontTools narrates each subset, and warns of every table that a PDF has no use for.
logging.getLogger("fontTools").setLevel(logging.ERROR)

_BUNDLED = Path(str(files("weblate_fonts"))) / "static" / "weblate_fonts"
_KURINTO = ("Sans", "SansSC", "SansTC", "SansJP", "SansKR")
_COLOR_TABLES = {"CBDT", "COLR", "sbix", "SVG "}
_STYLES = ("bold", "italic", "oblique", "light", "thin", "black", "condensed", "narrow", "mono")


class Face:
    """One font file, shared by every thread. HarfBuzz maps it, so opening one costs little."""

    def __init__(self, path: Path) -> None:
        self.path = path
        harfbuzz = _harfbuzz()
        face = harfbuzz.Face(harfbuzz.Blob.from_file_path(str(path)))
        self.is_color = not _COLOR_TABLES.isdisjoint(face.table_tags)
        self._font = harfbuzz.Font(face)
        self._em: int = face.upem

    def has(self, character: str) -> bool:
        glyph = self._font.get_nominal_glyph(ord(character))
        if not glyph:
            return False
        if character.isspace() or self.is_color:
            return True
        # Some fonts claim a character and draw nothing for it.
        extents = self._font.get_glyph_extents(glyph)
        return bool(extents and extents.width)

    def width(self, text: str, *, shaped: bool) -> float:
        """In ems."""
        font = self._font
        if not shaped:
            advances = [font.get_glyph_h_advance(font.get_nominal_glyph(ord(c))) for c in text]
        else:
            buffer = _harfbuzz().Buffer()
            buffer.add_str(text)
            buffer.guess_segment_properties()
            _harfbuzz().shape(font, buffer)
            advances = [position.x_advance for position in buffer.glyph_positions]
        return float(sum(advances) / self._em)

    def select(self, pdf: "FPDF", size: float) -> None:
        """Make this the PDF's current font, embedding it at first use."""
        family = f"face{id(self)}"
        if family not in pdf.fonts:
            pdf.add_font(family, fname=self.path)
            _drop_layout_tables(pdf.fonts[family])
        pdf.set_font(family, size=size)


def _drop_layout_tables(font: Any) -> None:
    """A PDF holds none, yet fontTools would spend a third of its making on reading them.

    Shaping does not miss them, since HarfBuzz reads the file for itself.
    """
    for tag in ("GDEF", "GPOS", "GSUB"):
        if tag in font.ttfont:
            del font.ttfont[tag]


@cache
def base_face(*, bold: bool) -> Face:
    weight = "Semibold" if bold else "Regular"
    return Face(_BUNDLED / "source-sans" / "ttf" / f"SourceSans3-{weight}.ttf")


@lru_cache(maxsize=32_768)
def fallback_face(characters: str) -> Face | None:
    """The first font with all of these, which are a letter and its accents."""
    for face in _kurinto_faces():
        if all(map(face.has, characters)):
            return face
    for face in system_faces():
        if all(map(face.has, characters)) and _embeds(face, characters[0]):
            return face
    return None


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


_embeddable: dict[Face, bool] = {}


def _embeds(face: Face, character: str) -> bool:
    """Try each system font once on a scrap page, so that a damaged one cannot spoil a record."""
    from fpdf import FPDF

    if face not in _embeddable:
        try:
            scrap = FPDF()
            scrap.add_page()
            face.select(scrap, 10)
            scrap.set_text_shaping(True)
            scrap.cell(text=character)
            scrap.output()
        except Exception:  # fontTools raises whatever the damage happens to cause.
            _embeddable[face] = False
        else:
            _embeddable[face] = True
    return _embeddable[face]


def _harfbuzz() -> Any:
    import uharfbuzz  # type: ignore[import-untyped]

    return uharfbuzz
