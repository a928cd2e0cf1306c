"""What was released: by class, month and material, how much, and whether it reached water."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from service.core.installation import Transaction
from service.desk.statistics.figures import (
    TOTAL,
    Chart,
    Figure,
    FigureRow,
    FigureTable,
    ReportSection,
    count,
    share,
)
from service.desk.statistics.shared_columns import by_amount, by_class, of_class
from service.desk.statistics.spills import CLASSES, CountedSpill, spills_in
from workflows.releases.statistics import Period

POSITION = 10
_MOST_MONTHS = 24
_MOST_MATERIALS = 12


def build(tx: Transaction, period: Period) -> ReportSection:
    spills = spills_in(tx, period).counted
    amounts, water = by_amount(spills), _water(spills)
    classes = [(str(each), of_class(spills, each)) for each in CLASSES] + [(TOTAL, spills)]
    materials = _by_material(tx, spills)
    return ReportSection(
        "releases",
        {
            "releases": count(spills),
            "gallons": amounts["gallons"],
            "amount_unknown": amounts["amount_unknown"],
            "reached_water": water["share_reached"],
        },
        [
            FigureTable(
                "amounts", [FigureRow(k, _word(tx, k), by_amount(its)) for k, its in classes]
            ),
            FigureTable("water", [FigureRow(k, _word(tx, k), _water(its)) for k, its in classes]),
            _by_time(tx, period, spills),
            FigureTable("materials", materials, Chart("bars", ["releases"])),
        ],
        facts={"classes": by_class(spills), "amounts": amounts, "water": water},
    )


def _word(tx: Transaction, key: str, **values: object) -> str:
    return tx.phrase("report_rows", key, **values)


def _water(spills: Sequence[CountedSpill]) -> dict[str, Figure]:
    reached = [each for each in spills if each.reached_water]
    return {
        "reached": count(reached),
        "not_reached": count(each for each in spills if each.reached_water is False),
        "water_unknown": count(each for each in spills if each.reached_water is None),
        "share_reached": share(reached, len(spills)),
    }


def _by_time(tx: Transaction, period: Period, spills: Sequence[CountedSpill]) -> FigureTable:
    """A month that has not begun gets no row, since a zero there would read as a clean month."""
    zone = tx.town.zone
    months = list(Period(period.first, min(period.last, tx.today)).months())
    step = "month" if len(months) <= _MOST_MONTHS else "year"

    def start_of(day: date) -> date:
        return date(day.year, day.month if step == "month" else 1, 1)

    found: dict[date, list[CountedSpill]] = {start_of(month): [] for month in months}
    for spill in spills:
        found.setdefault(start_of(spill.at.astimezone(zone)), []).append(spill)
    rows = [
        FigureRow(f"{start:%Y-%m}", _word(tx, step, start=start), by_class(its))
        for start, its in found.items()
    ]
    rows.append(FigureRow(TOTAL, _word(tx, TOTAL), by_class(spills)))
    return FigureTable(f"{step}s", rows, Chart("columns", CLASSES))


def _by_material(tx: Transaction, spills: Sequence[CountedSpill]) -> list[FigureRow]:
    found = defaultdict(list)
    for spill in spills:
        found[spill.material].append(spill)
    unnamed = found.pop("", [])
    names = sorted(found, key=lambda name: (-len(found[name]), name))
    others = [spill for name in names[_MOST_MATERIALS:] for spill in found[name]]
    rows = [
        FigureRow(f"of-{name}", name[:1].upper() + name[1:], by_amount(found[name]))
        for name in names[:_MOST_MATERIALS]
    ]
    rest = {"other_materials": others, "no_material": unnamed, TOTAL: spills}
    return rows + [
        FigureRow(key, _word(tx, key), by_amount(its)) for key, its in rest.items() if its
    ]
