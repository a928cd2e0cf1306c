"""What was released: by class, month and material, how much, and whether it reached water."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from service.core.installation import Transaction
from service.desk.statistics.figures import (
    TOTAL,
    Figure,
    FigureTable,
    ReportSection,
    count,
    share,
    table,
)
from service.desk.statistics.shared_columns import by_amount, by_class, commonest, of_class
from service.desk.statistics.spills import CLASSES, CountedSpill, alone, spills_in
from service.drawings.charts import bar_chart, column_chart
from workflows.releases.statistics import Period

_MOST_MONTHS = 24
_MOST_MATERIALS = 12


def build(tx: Transaction, period: Period) -> ReportSection:
    spills = spills_in(tx, period).counted
    not_counted = count(alone(each.report) for each in spills_in(tx, period).not_counted)
    amounts, water = by_amount(spills), _water(spills)
    classes = [(str(each), of_class(spills, each)) for each in CLASSES] + [(TOTAL, spills)]
    return ReportSection(
        {
            "releases": count(spills),
            "gallons": amounts["gallons"],
            "amount_unknown": amounts["amount_unknown"],
            "reached_water": water["share_reached"],
        },
        [
            table(
                tx, "amounts", {key: by_amount(its) for key, its in classes}, left_out=not_counted
            ),
            table(tx, "water", {key: _water(its) for key, its in classes}),
            _by_time(tx, period, spills),
            _by_material(tx, spills),
        ],
        facts={"classes": by_class(spills), "amounts": amounts, "water": water},
    )


def _water(spills: Sequence[CountedSpill]) -> dict[str, Figure]:
    reached = [each for each in spills if each.reached_water]
    return {
        "releases": count(spills),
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
    labels = {f"{start:%Y-%m}": tx.phrase("report_rows", step, start=start) for start in found}
    cells = {f"{start:%Y-%m}": by_class(its) for start, its in found.items()}
    cells[TOTAL] = by_class(spills)
    return table(tx, f"{step}s", cells, labels, chart=column_chart, series=CLASSES)


def _by_material(tx: Transaction, spills: Sequence[CountedSpill]) -> FigureTable:
    found = defaultdict(list)
    for spill in spills:
        found[spill.material].append(spill)
    unnamed = found.pop("", [])
    names, others = commonest(found, _MOST_MATERIALS)
    labels = {f"of-{name}": name[:1].upper() + name[1:] for name in names}
    groups = {f"of-{name}": found[name] for name in names}
    groups |= {"other_materials": others, "no_material": unnamed, TOTAL: list(spills)}
    cells = {key: by_amount(its) for key, its in groups.items() if its}
    return table(tx, "materials", cells, labels, chart=bar_chart, series=["releases"])
