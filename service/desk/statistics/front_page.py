"""The report's first page. It works nothing out: each of its figures is one of the appendix's."""

from collections import Counter
from dataclasses import dataclass, replace

from service.core.installation import Transaction
from service.desk.statistics.figures import Figure
from service.desk.statistics.report import PeriodReport, drawing_of
from service.drawings.shapes import Drawing

#: By the key of their words in the glossary's [front_tiles].
_TILES = {
    "releases": "releases.releases",
    "reached_water": "releases.water.reached.total",
    "told_at_once": "notices.told_at_once",
    "time_to_acknowledge": "acknowledgements.time_to_acknowledge",
}
#: In the order of the page. Each is worded in [front_lines], and one with no words is left out.
_LINES = ("spills", "imported", "alerts", "confirmations", "enforcement", "money")
_CHARTS, _MAP = ("months", "years", "materials"), "streets"
_MOST_MATERIALS = 5
_ON_STREET = "places.streets.releases.on-"


@dataclass(frozen=True)
class FrontPage:
    #: Each one's label, its figure's key, and the figure.
    tiles: list[tuple[str, str, Figure]]
    #: Each one's subject, and its sentences.
    lines: list[tuple[str, str]]
    #: Each with its title.
    charts: list[tuple[str, Drawing]]
    map: Drawing | None
    map_note: str


def front_page(tx: Transaction, report: PeriodReport) -> FrontPage:
    figures = {key: figure for each in report.sections for key, figure, _ in each.figures()}

    def value(key: str) -> object:
        return figures[key].value if key in figures else None

    def shown(key: str) -> str:
        return report.shown(figures[key])

    def words(line: str) -> str:
        said = tx.phrase("front_lines", line, n=value, shown=shown, street=_worst_street(figures))
        return " ".join(said.split())

    drawings = _drawings(tx, report)
    return FrontPage(
        [(tx.phrase("front_tiles", name), key, figures[key]) for name, key in _TILES.items()],
        [(tx.phrase("front_subjects", line), said) for line in _LINES if (said := words(line))],
        [
            (tx.phrase("front_charts", key), drawn)
            for key in _CHARTS
            if (drawn := drawings.get(key))
        ],
        drawings.get(_MAP),
        next(each.note for each in report.sections if each.key == "places"),
    )


def _worst_street(figures: dict[str, Figure]) -> str | None:
    """The one with more spills than any other. The map may have no room for its name."""
    counts = Counter(
        {
            key.removeprefix(_ON_STREET): int(figure.value or 0)
            for key, figure in figures.items()
            if key.startswith(_ON_STREET)
        }
    )
    (street, most), (_, next_most), *_ = [*counts.most_common(2), ("", 1), ("", 1)]
    return street if most > next_most else None


def _drawings(tx: Transaction, report: PeriodReport) -> dict[str, Drawing | None]:
    tables = {table.key: table for each in report.sections for table in each.shown_tables}
    if materials := tables.get("materials"):
        named = [row for row in materials.rows if row.key.startswith("of-")]
        tables["materials"] = replace(materials, rows=named[:_MOST_MATERIALS])
    return {key: drawing_of(tx, report, tables[key]) for key in (*_CHARTS, _MAP) if key in tables}
