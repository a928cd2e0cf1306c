"""How each named style looks. Pages and PDFs both paint from this one table."""

from dataclasses import dataclass

_INK, _GRAY, _WHITE = "#212529", "#50575e", "#ffffff"
_SERIES_COLORS = ("#1d4f73", "#f0a848", "#8fc7bb", "#d9a3c7", "#c9ced3", "#b8cf6e", "#9fc0ee")


@dataclass(frozen=True)
class Paint:
    fill: str | None = None
    stroke: str | None = None
    line_width: float = 1
    #: The lengths of a dash and of a gap.
    dashes: tuple[float, float] | None = None
    #: Of the fill.
    opacity: float = 1
    font_size: float = 13
    bold: bool = False
    #: Lettering that clears the ground beneath it.
    halo: bool = False


SERIES = tuple(f"series-{number}" for number in range(len(_SERIES_COLORS)))

STYLES = {
    "black": Paint("#000000"),
    "paper": Paint(_WHITE),
    "ink": Paint(_INK),
    "target": Paint(_WHITE, opacity=0),
    "label": Paint(_INK),
    "amount": Paint(_INK, bold=True),
    "tick": Paint(_GRAY, font_size=12),
    "axis": Paint(stroke=_GRAY),
    "grid": Paint(stroke="#d5d9dd", line_width=0.6),
    "texture": Paint(stroke=_INK, line_width=0.6),
    **{name: Paint(color, _INK, 0.5) for name, color in zip(SERIES, _SERIES_COLORS, strict=True)},
    "ground": Paint("#fafaf7"),
    "frame": Paint(stroke="#868e96"),
    "address": Paint(stroke="#b9c0c7", line_width=2),
    "house": Paint(stroke="#98a1aa", line_width=4),
    "street": Paint("#343a40", font_size=12, bold=True, halo=True),
    "number": Paint(_GRAY, font_size=11),
    "name": Paint(_INK, font_size=12, halo=True),
    "count": Paint(_INK, font_size=12, bold=True, halo=True),
    "hazardous": Paint("#c1121f", _WHITE),
    "unknown": Paint("#f5b301", _INK),
    "nonhazardous": Paint("#1b7f5c", _WHITE),
    "other": Paint(_WHITE, _GRAY, 1.5),
    "focus": Paint("#0a50aa", _WHITE),
    "parcel": Paint(stroke="#868e96", line_width=0.5),
    "abutter": Paint("#f5b301", "#7a5800", 1, opacity=0.3),
    "subject": Paint("#c1121f", "#8c0d16", 2.5, opacity=0.3),
    "radius": Paint(stroke=_INK, line_width=1.5, dashes=(8, 4)),
    "resource": Paint("#2a9d8f", "#14625a", 1.4, opacity=0.45),
    "buffer": Paint("#2a9d8f", "#14625a", 1, dashes=(2, 3), opacity=0.1),
    "drain": Paint("#6f42c1", "#4b2a8a", 1.6, dashes=(5, 2), opacity=0.6),
    "isolation": Paint("#c1121f", "#c1121f", 2, opacity=0.12),
    "pipe": Paint(stroke="#b7a6d9", line_width=1.4),
    "flow": Paint(stroke="#4b2a8a", line_width=3.5),
    "unsure_flow": Paint(stroke="#4b2a8a", line_width=3, dashes=(5, 5)),
    "upstream": Paint(stroke="#4b2a8a", line_width=2),
    "arrow": Paint("#4b2a8a", _WHITE),
    "basin": Paint(_WHITE, "#4b2a8a", 2),
    "outfall": Paint("#4b2a8a", _WHITE, 1.5),
    "unsure_outfall": Paint(_WHITE, "#4b2a8a", 2.5),
    "facility": Paint("#f5b301", _INK),
    "landmark": Paint(_INK, font_size=14, bold=True, halo=True),
}
